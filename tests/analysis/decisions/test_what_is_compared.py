"""Subjects, selections, counters, other measures and executed code, through `compare` and `bench`."""

import csv
import io
import json
import subprocess
import sys

import pytest

from passtime.model.blocks import BlockCounts, CountedBlock, CountedFunction
from passtime.model.profile import Profile

from support.profiles import MS, Row, add_process, add_rows, profile_of
from support.running import by_name, need, passtime, write
from support.runs import COUNTED

pytestmark = pytest.mark.usefixtures("folder")


def counted(rows, **details):
    return profile_of(rows, source=COUNTED, **details)


def compared(base, new, *options):
    base.save("a.passtime")
    new.save("b.passtime")
    return passtime("compare", "a.passtime", "b.passtime", *options)


def data_of(base, new, *options):
    return json.loads(compared(base, new, *options, "--format", "json").stdout)


def costs(rows, unit="instructions"):
    return {row["name"]: (row[f"base_{unit}"], row[f"new_{unit}"]) for row in rows}


def test_the_subject_that_got_slower_is_named():
    sides = [counted({"Opt @function:f": cost * MS, "Opt @function:g": 90 * MS}) for cost in (10, 12)]
    first, second = data_of(*sides, "--by", "function")["subjects"]
    assert (first["kind"], first["verdict"], second["verdict"]) == ("function", "slower", "no change")
    assert costs([first]) == {"f": (10 * MS, 12 * MS)}
    failed = compared(*sides, "--by", "function", "--fail-above", 5)
    assert (failed.returncode, failed.stdout.splitlines()[0]) == (
        1,
        "Failed: slower by more than 5%: f (+20.0%).",
    )
    table = csv.DictReader(io.StringIO(compared(*sides, "--by", "function", "--format", "csv").stdout))
    assert [(row["kind"], row["name"]) for row in table] == [("function", "f"), ("function", "g")]


def test_a_header_is_charged_with_what_it_includes():
    base = profile_of({"Parse": 20 * MS}, headers={"a.h": MS, "b.h": 5 * MS})
    new = profile_of({"Parse": 29 * MS}, headers={"a.h": 2 * MS, "a.h/regex": 8 * MS, "b.h": 5 * MS})
    rows = costs(data_of(base, new, "--by", "header")["subjects"], "ns")
    assert list(rows.items()) == [("a.h", (MS, 10 * MS)), ("regex", (0, 8 * MS)), ("b.h", (5 * MS, 5 * MS))]


def test_a_renamed_file_does_not_fail_the_gate():
    sides = [counted({"Parse": 100 * MS}, file=name) for name in ("old.c", "new.c")]
    assert data_of(*sides, "--by", "file", "--fail-above", 1)["gate"] == "pass"


def test_focus_hide_and_rename_apply_to_both_sides():
    base = counted({"Parse": 50 * MS, "Opt": MS, "Opt/GVN": 4 * MS, "Opt/Verify": 2 * MS})
    new = counted({"Parse": 90 * MS, "Opt": 2 * MS, "Opt/NewGVN": 4 * MS, "Opt/Verify": MS})
    data = data_of(base, new, "--focus", "Opt", "--hide", "Verify", "--rename", "*GVN=GVN", "--fail-above", 1)
    assert costs(data["passes"]) == {"Opt": (3 * MS, 3 * MS), "GVN": (4 * MS, 4 * MS)}
    assert (data["work"]["new_instructions"], data["gate"]) == (7 * MS, "pass")


def test_a_focus_may_be_missing_on_one_side_but_not_on_both():
    sides = counted({"Parse": MS}), counted({"Parse": MS, "Lint": 2 * MS})
    assert costs(data_of(*sides, "--focus", "Lint")["passes"]) == {"Lint": (0, 2 * MS)}
    assert "Lint (new, +2.00 M instr)" in compared(*sides, "--focus", "Lint").stdout
    mistyped = compared(*sides, "--focus", "Lnit")
    assert (mistyped.returncode, "Did you mean 'Lint'" in mistyped.stderr) == (2, True)


def test_a_counter_and_a_count_that_jump_stand_out_in_one_timed_run():
    steady = {f"p{n}": 50 * MS + n for n in range(30)}
    base, new = (
        profile_of(steady | {"Retry": (1000, entries)}, counters={"spills": spills, "files": 3})
        for entries, spills in ((94, 1000), (7809, 5000))
    )
    lines = [line.split() for line in compared(base, new).stdout.splitlines()]
    assert ["spills", "1,000", "5,000", "+400.0%"] in lines
    assert ["Retry", "94", "7,809", "+8,207%"] in lines
    assert data_of(base, new)["counters"] == [
        {"name": "spills", "base": 1000, "new": 5000},
        {"name": "files", "base": 3, "new": 3},
    ]
    data = data_of(base, new, "--measure", "count", "--fail-above", 10)
    retry = data["passes"][0]
    assert (costs([retry], "count"), retry["base_ns"]) == ({"Retry": (94, 7809)}, None)
    assert (retry["verdict"], data["gate"]) == ("slower", "fail")
    assert data_of(base, base, "--measure", "count", "--fail-above", 0)["gate"] == "pass"


def test_allocation_can_be_the_measure():
    base, new = (add_rows(Profile(), [Row(["Opt"], MS, allocated_bytes=mib << 20)]) for mib in (2, 3))
    assert costs(data_of(base, new, "--measure", "allocation")["passes"], "bytes") == {
        "Opt": (2 << 20, 3 << 20)
    }
    text = compared(base, new, "--measure", "allocation", "--fail-above", 5).stdout
    assert (text.startswith("Failed: larger"), "2.00 MiB" in text) == (True, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--measure", "allocation"], "a.passtime: The profile does not know the allocation of any pass."),
        (["--by", "header"], "a.passtime: The profile has no subject of the kind 'header'."),
        (["--fail-above", "9" * 400], "is not a percentage"),
        ([], "count instructions and time"),
    ],
)
def test_what_cannot_be_compared_is_an_error(options, message):
    result = compared(profile_of({"p": MS}), counted({"p": MS}), *options)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_executed_code_is_compared_by_function():
    def ran(trips):
        blocks = [
            CountedBlock("entry", 1, listing=["br"]),
            CountedBlock("loop", trips, listing=["add", "br"]),
        ]
        function = CountedFunction(tool="cc", name="_Z4spinv", entries=1, blocks=blocks)
        return profile_of({"p": MS}, blocks=BlockCounts(functions=[function]))

    assert data_of(ran(10), ran(50))["functions"] == [
        {"name": "spin()", "base_executed": 21, "new_executed": 101}
    ]
    assert "spin()" in compared(ran(10), ran(50)).stdout


def test_only_tools_that_are_alike_are_taken_as_one():
    def build(compiler, passes, helper):
        profile = counted(dict.fromkeys(passes, MS), tool=compiler)
        return add_process(profile, {helper: MS}, tool=helper, source=COUNTED)

    base = build("cc-old", "ABC", "ld-1")
    assert data_of(base, build("cc-new", "ABD", "ld-2"))["aliases"] == {"cc-old": "cc-new", "ld-1": "ld-2"}
    assert data_of(base, build("cc-new", "AYZ", "awk"))["aliases"] == {}


def test_names_in_the_verdict_stay_text():
    sides = [counted({"\x1b[31m<b>*x*": cost * MS}) for cost in (1, 2)]
    for form in ("text", "markdown", "csv"):
        result = compared(*sides, "--fail-above", 5, "--format", form)
        assert "\x1b" not in (result.stderr if form == "csv" else result.stdout)
    assert "<b>" not in compared(*sides, "--fail-above", 5, "--format", "markdown").stdout


def test_one_binary_under_two_names_is_one_tool():
    write(
        "cc.c",
        """
        #define PASSTIME_IMPLEMENTATION
        #include <passtime.h>
        int main(void) { PASSTIME_SCOPE("parse"); { PASSTIME_SCOPE("emit"); } }
        """,
    )
    include = passtime("--include-dir").stdout.strip()
    for name in ("cc-old", "cc-new"):
        subprocess.run([need("gcc"), "-I", include, "cc.c", "-o", name], check=True)
    options = ["--runs", 2, "--measure", "count", "--fail-above", 2, "--require-verdict"]
    result = passtime("bench", "./cc-old", "./cc-new", *options)
    assert (result.returncode, "cc-old and cc-new are compared as one tool." in result.stdout) == (0, True)
    again = passtime("compare", "passtime-bench/*/base-*", "passtime-bench/*/new-*", "--format", "json")
    rows = by_name(json.loads(again.stdout)["passes"])
    assert {(rows[name]["tool"], rows[name]["presence"]) for name in ("parse", "emit")} == {
        ("cc-new", "both")
    }


def test_bench_tells_of_a_mistyped_focus_after_one_round():
    result = passtime("bench", f"{sys.executable} -c pass", "true", "--runs", 50, "--focus", "absent")
    assert (result.returncode, result.stderr.count("Build ")) == (2, 4)
    assert "No pass matches 'absent'" in result.stderr
