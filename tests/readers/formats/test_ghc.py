import json
import re
from collections import Counter

import pytest

import passtime

from support.reading import MS, US, flat, invoke, paths, reported, sample

pytestmark = pytest.mark.usefixtures("folder")


def profile(ticks, *rows):
    """A `-p` profile. Each row is an indented label, its share of time, and its inherited share."""
    width = max(len("COST CENTRE"), *(len(label) for label, _, _ in rows))
    return "".join(
        [
            "\tMon Jan  5 10:00 2026 Time and Allocation Profiling Report  (Final)\n\n\t   cc +RTS -p -RTS\n",
            f"\ttotal time  = 1.00 secs   ({ticks} ticks @ 1000 us, 1 processor)\n",
            "\ttotal alloc = 1,000 bytes  (excludes profiling overheads)\n\n",
            f"{'COST CENTRE':{width}} MODULE SRC      no. entries  %time %alloc   %time %alloc\n\n",
            *(
                f"{label:{width}} Main   M.hs:1:1 7   1 {own} {own} {all_} {all_}\n"
                for label, own, all_ in rows
            ),
        ]
    )


def test_json_in_a_file_called_prof_is_known_by_its_content(folder):
    (folder / "mini.prof").write_text(sample("ghc-prof/mini-pj.prof"), encoding="utf-8")
    assert passtime.load(folder).work_ns == 2598 * MS


@pytest.mark.parametrize("name", ["odd-names-P.prof", "odd-names-pj.prof"])
def test_empty_labels_quotes_and_spaces_in_the_source_column_are_read(name):
    data = reported(sample(f"ghc-prof/{name}"), "--view", "tree")
    rows = paths(data)
    sizes = {"<unnamed>": 51_199_960, "\\\\\\": 384_000_168, 'a"b': 256_000_120, "größe": 310_675_440}
    for label, size in sizes.items():
        assert rows[f"MAIN/CAF/main/{label}"]["cumulative_bytes"] == pytest.approx(size, rel=0.001)
    assert rows["MAIN/CAF/main/ev/od"]["count"] == 2_500_000
    assert data["warnings"] == []


def test_one_label_at_two_places_is_one_pass_with_the_entries_of_both():
    assert reported(sample("ghc-prof/mini-p.prof"))["passes"]["Simplify"]["count"] == 12


@pytest.mark.parametrize(
    "label", ["x" * 100_000, "f[abi:cxx11](int[i])", "</script>", "=1+1", "a;b"], ids=len
)
def test_a_label_is_kept_as_it_is(label):
    data = reported(profile(100, ("MAIN", 0.0, 100.0), (f" {label}", 100.0, 100.0)))
    assert flat(data) == {"MAIN": 0, label: 100 * MS}


def test_what_rounding_loses_is_unattributed_and_inherited_shares_still_count():
    small = [(f"  f{n}", 0.0, 0.0) for n in range(100)]
    rows = [("MAIN", 0.0, 100.0), (" parse", 96.0, 96.0), (" check", 0.0, 4.0), *small]
    data = reported(profile(100_000, *rows))
    assert (data["work_ns"], data["unattributed_ns"]) == (100_000 * MS, 4000 * MS)
    assert (flat(data)["check"], data["passes"]["check"]["cumulative_ns"]) == (0, 4000 * MS)
    assert "`+RTS -P` is exact" in data["warnings"][0]


def test_a_profile_without_ticks_says_so_and_keeps_its_allocation():
    data = reported(profile(0, ("MAIN", 100.0, 100.0)))
    assert (data["work_ns"], data["passes"]["MAIN"]["allocated_bytes"]) == (0, 1000)
    assert "has no ticks" in data["warnings"][0]


@pytest.mark.parametrize(("name", "has_collector"), [("p", False), ("pa", True), ("pj", True)])
def test_the_report_says_when_garbage_collection_is_left_out(name, has_collector):
    shown = invoke(sample(f"ghc-prof/mini-{name}.prof")).stdout
    assert ("without garbage collection" not in shown) == has_collector


def test_a_cut_off_json_profile_is_an_error_that_names_the_file():
    result = invoke(sample("ghc-prof/mini-pj.prof")[:-300])
    assert result.exit_code == 2
    assert "build.log: the GHC profile is cut off" in result.stderr


def test_allocation_adds_up_to_the_profiles_total():
    text = sample("ghc-prof/mini-pj.prof")
    root = reported(text, "--view", "tree")["tree"][0]
    assert root["cumulative_bytes"] == pytest.approx(json.loads(text)["total_alloc"], rel=0.0001)


def test_sorted_by_allocation_the_percentages_are_those_of_ghcs_alloc_column():
    lines = invoke(sample("ghc-prof/mini-detailed.prof"), "--sort", "allocation", "--top", "3").stdout
    header, *rows = lines.splitlines()[2:7]
    assert header.endswith("allocated  % bytes")
    shares = [word for row in rows for word in row.split() if word.endswith("%")]
    assert shares == ["56.6%", "24.8%", "10.0%", "8.6%"]


def test_the_tree_can_be_ordered_and_cut_by_allocation():
    options = ["--view", "tree", "--sort", "allocation", "--top", "2", "--format", "json"]
    data = json.loads(invoke(sample("ghc-prof/mini-pj.prof"), *options).stdout)
    assert list(paths(data)) == ["MAIN", "MAIN/Main.optimize"]


def test_sorted_by_count_the_entries_show_on_a_narrow_terminal():
    header, first = invoke(sample("ghc-prof/mini-p.prof"), "--sort", "count").stdout.splitlines()[2:4]
    assert "count" in header.split()
    assert "12" in first.split()


def test_a_name_that_v2_wraps_is_the_same_as_in_a_dump():
    name = "Float out(FOS {Lam = Just 0, Consts = True, OverSatApps = True})"
    for file in ("ghc90-v2.txt", "ghc90-ddump-timings.txt"):
        assert reported(sample(f"ghc-timings/{file}"))["passes"][name]["count"] == 1


def test_a_row_printed_in_both_forms_counts_once():
    data = reported(
        "!!! Parser [A]: finished in 2.81 milliseconds, allocated 2.455 megabytes\n"
        "Parser [A]: alloc=2574088 time=2.813\n"
    )
    row = data["passes"]["Parser"]
    assert (row["flat_ns"], row["count"], row["allocated_bytes"]) == (2813 * US, 1, 2574088)


def test_only_modules_are_subjects_and_a_splice_gets_a_warning():
    titles = [
        "Desugar [A.B]",
        "Simplify [expr]",
        "ByteCodeGen [Ghci1]",
        "WriteIface [o/A/B.hi]",
        "systool:as",
    ]
    data = reported("".join(f"{title}: alloc=1 time=1.000\n" for title in titles), "--by", "module")
    assert {name: row["flat_ns"] for name, row in data["subjects"].items()} == {"A.B": MS}
    assert set(data["passes"]) == {"Desugar", "Simplify", "ByteCodeGen", "WriteIface", "systool:as"}
    assert "Template Haskell" in data["warnings"][0]


def test_a_splice_is_taken_out_of_the_type_checker_around_it():
    rows = [("Simplify [expr]", 2), ("ByteCodeGen [Ghci1]", 3), ("Renamer/typechecker [A]", 9)]
    data = reported("".join(f"{title}: alloc={ms} time={ms}.000\n" for title, ms in rows))
    checker = data["passes"]["Renamer/typechecker"]
    assert (checker["flat_ns"], checker["allocated_bytes"]) == (4 * MS, 4)
    assert (data["work_ns"], data["warnings"]) == (9 * MS, [])


@pytest.mark.parametrize("margin", ["my-lib  > ", "web-1  | ", "[build] "])
def test_what_a_build_tool_puts_before_each_line_is_no_part_of_a_name(margin):
    text = sample("ghc-timings/ghc90-v2.txt")
    assert reported("".join(margin + line for line in text.splitlines(True))) == reported(text)


def test_a_module_has_its_own_allocation():
    text = sample("ghc-timings/ghc90-ddump-timings.txt")
    allocated = Counter()
    for name, size in re.findall(r"^(.*) \[Main\]: alloc=(\d+)", text, re.MULTILINE):
        allocated[name] += int(size)
    data = json.loads(invoke(text, "--subject=module=Main", "--sort=allocation", "--format=json").stdout)
    assert [(row["name"], row["allocated_bytes"]) for row in data["passes"]] == allocated.most_common()
    assert sum(allocated.values()) < sum(row["allocated_bytes"] for row in reported(text)["passes"].values())
    assert not any("allocation" in warning for warning in data["warnings"])
