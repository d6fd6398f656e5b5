"""LLVM, MLIR, rustc, tsc and ninja against figures that were worked out from the samples without passtime."""

import json
import re
from decimal import Decimal

import pytest

import passtime

from support.logs import text_of
from support.reading import MS, SAMPLES, US, reported

pytestmark = pytest.mark.usefixtures("folder")

FOLDERS = ("llvm-time-passes", "mlir-timing", "rustc-time-passes", "tsc", "ninja-log")
FILES = {
    f"{folder}/{name}": entry["facts"]
    for folder in FOLDERS
    for name, entry in json.loads((SAMPLES / folder / "facts.json").read_text()).items()
}
S = 1000 * MS
WRAPPERS_OF_14 = ("ModuleInlinerWrapperPass", "DevirtSCCRepeatedPass")
CLANG_GROUP = re.compile(r"(clang|frontend)\.")


def files(folder):
    return pytest.mark.parametrize("name", [name for name in FILES if name.startswith(folder)])


def read(name, *options):
    return reported(text_of(name), *options), FILES[name]


def ns(seconds):
    return int(Decimal(str(seconds)) * S)


def in_passes(data):
    return sum(row["flat_ns"] or 0 for row in data["passes"].values())


@pytest.mark.parametrize("name", [name for name in FILES if "groups" in FILES[name]])
def test_llvm_s_text(name):
    data, facts = read(name)
    rows = data["passes"]
    groups = sum(map(ns, facts["Pass execution group totals.wall_s"]))
    wrappers = [rows[wrapper] for wrapper in WRAPPERS_OF_14 if "clang14" in name]
    if "clang14" in name:  # It lists the optimiser's analyses among the passes that include them.
        table = text_of(name).split("Pass execution timing report")[1].partition("  Total\n")[0]
        wrappers += [rows[found] for found in re.findall(r"%\)  (\w+(?:Analysis|AA|AAManager))\n", table)]
    assert all(row["flat_ns"] is None for row in wrappers)
    # Hundreds of rows round to 0.0000, and more with a row for each run.
    assert in_passes(data) + sum(row["cumulative_ns"] for row in wrappers) == pytest.approx(
        groups, rel=0.1 if "per-pass-run" in name else 0.03
    )
    one = "X86 DAG->DAG Instruction Selection" if "llc" in name else "InstCombinePass"
    assert rows[one]["flat_ns"] == ns(facts[f"{one}.wall_s"])
    if "compile.wall_s" in facts:
        assert data["work_ns"] == ns(facts["compile.wall_s"])
    else:
        assert data["work_ns"] == in_passes(data) + rows["Parse IR"]["cumulative_ns"]
    assert data["process_count"] == 1
    assert not [row for row in rows if "#" in row or row == "Total"]


@pytest.mark.parametrize("name", [name for name in FILES if "time.pass.*.wall_sum_s" in FILES[name]])
def test_llvm_s_json_keeps_the_time_of_repeated_keys(name):
    data, facts = read(name)
    total = facts.get("time.clang.*.wall_sum_s") or facts["time.frontend.*.wall_sum_s"]
    assert data["work_ns"] == pytest.approx(ns(total), abs=US)
    assert in_passes(data) == pytest.approx(ns(facts["time.pass.*.wall_sum_s"]), abs=US)
    assert all(row["flat_ns"] is None for key, row in data["passes"].items() if CLANG_GROUP.match(key))


@files("mlir-timing/mlir")
def test_mlir(name):
    data, facts = read(name, "--view", "tree")
    assert not {"root", "Rest", "Total"} & set(data["passes"])
    if "threads" in name:
        assert data["wall_ns"] == ns(facts["Total.wall_s"])
        # The facts are of the wall column, which is the longest thread's and not work.
        users = re.findall(r"(\d\.\d{4}).* \"?Canonicalizer", text_of(name))
        assert data["passes"]["Canonicalizer"]["cumulative_ns"] == sum(map(ns, users))
        assert sum(map(ns, users)) > ns(facts["Canonicalizer.wall_s"])
    else:
        assert data["work_ns"] == ns(facts["Total.wall_s"])
        assert data["passes"]["Canonicalizer"]["cumulative_ns"] == ns(facts["Canonicalizer.wall_s"])
    if "list" in name:
        assert {row["flat_ns"] for row in data["passes"].values()} == {None}
    elif "1thread" in name:
        (first,) = (r for r in data["tree"] if r["parent"] is None and r["name"].endswith("Pipeline"))
        assert first["cumulative_ns"] == ns(facts["first_pipeline.wall_s"])
        assert first["cumulative_ns"] - first["flat_ns"] == ns(facts["first_pipeline.children_wall_s"])


def test_mlir_s_work_with_threads_is_the_outermost_user_rows_or_unknown():
    assert read("mlir-timing/mlir19-tree-threads.txt")[0]["work_ns"] == ns(0.5917)
    assert read("mlir-timing/mlir19-list-threads.txt")[0]["work_ns"] is None


@files("rustc-time-passes")
def test_rustc(name):
    data, facts = read(name)
    rows = data["passes"]
    assert data["process_count"] == facts["compilations"]
    assert data["work_ns"] == pytest.approx(ns(facts["total_s"]), abs=US)
    for field in ("cumulative", "flat"):
        expected = ns(facts[f"type_check_crate.{field}_s"])
        assert rows["type_check_crate"][f"{field}_ns"] == pytest.approx(expected, abs=US)
    assert all((row["flat_ns"] is None) == key.startswith("LLVM_") for key, row in rows.items())
    assert "total" not in rows
    assert ["replayed" in warning for warning in data["warnings"]] == [True] * ("replayed" in name)


@files("tsc")
def test_tsc(name):
    data, facts = read(name)
    assert data["work_ns"] == ns(facts["Total_s"])
    assert data["passes"]["Check"]["flat_ns"] == ns(facts["Check_s"])
    assert (data["counters"]["Files"], data["warnings"]) == (46, [])


@files("ninja-log")
def test_ninja(name):
    data, facts = read(name)
    assert data["process_count"] == facts["last_build.commands"]
    assert data["wall_ns"] == facts["last_build.wall_ms"] * MS
    assert data["work_ns"] == facts["last_build.summed_ms"] * MS
    assert [f"holds {facts['builds']} builds" in w for w in data["warnings"]] == [True] * (
        facts["builds"] > 1
    )


@pytest.mark.parametrize("name", FILES)
def test_no_figure_is_one_that_adding_up_rows_gives(name):
    data, facts = read(name)
    figures = [data["work_ns"] or 0, in_passes(data), *(r["cumulative_ns"] for r in data["passes"].values())]
    for key in (key for key in facts if key.endswith(("(wrong)", "(not the total)"))):
        # Where no rows overlap, their sum is rightly the time in passes.
        overlap = facts[key] > data["work_ns"] / S
        assert all(abs(figure - ns(facts[key])) > US for figure in (figures if overlap else figures[:1]))


@pytest.mark.parametrize(
    ("name", "resolution_ns", "nested"),
    [
        ("llvm-time-passes/opt19-O2.txt.gz", 100 * US, False),
        ("llvm-time-passes/clang19-save-stats.json.gz", US, False),
        ("mlir-timing/mlir22-tree-1thread.json", 100 * US, True),
        ("mlir-timing/mlir19-list-1thread.txt", 100 * US, False),
        ("rustc-time-passes/rustc195-words-O.txt", MS, True),
        ("rustc-time-passes/rustc195-words-O.jsonl", 1, True),
        ("tsc/tsc59-extendedDiagnostics.txt", 10 * MS, True),
        ("tsc/tsc7-extendedDiagnostics.txt", MS, True),
        ("ninja-log/ninja111-clean.ninja_log", MS, False),
    ],
)
def test_a_format_says_what_its_figures_mean(name, resolution_ns, nested):
    (source,) = passtime.load(SAMPLES / name).sources()
    assert (source.clock, source.resolution_ns, source.nested) == ("wall", resolution_ns, nested)


@pytest.mark.parametrize("name", [name for name in FILES if "ninja" not in name])
def test_what_a_report_does_not_tell_is_null(name):
    data, _ = read(name)
    assert {(row["count"], row["allocated_bytes"]) for row in data["passes"].values()} == {(None, None)}
    assert data["waiting_ns"] is None
    assert (data["wall_ns"] is None) == ("threads" not in name)
    assert (data["cpu_ns"] is None) == ("/clang" not in name)
