"""The traps of LLVM's, MLIR's, rustc's and tsc's reports."""

import json
import re
import subprocess

import pytest

from support.logs import text_of
from support.reading import MS, US, flat, paths, reported
from support.running import need

pytestmark = pytest.mark.usefixtures("folder")

BANNER = f"==={'-' * 73}===\n"
PASSES, TIMERS, CLANG = "Pass execution timing report", "Miscellaneous Ungrouped Timers", "Clang time report"


def group(title, rows, more=("", "")):
    cells = [f"  {ms / 1000:7.4f} ( 50.0%){more[1]}  {name}\n" for name, ms in rows.items()]
    total = f"  {sum(rows.values()) / 1000:7.4f} (100.0%){more[1]}  Total\n"
    return (
        f"{BANNER}{title:^80}\n{BANNER}\n   ---Wall Time---{more[0]}  --- Name ---\n{''.join(cells)}{total}\n"
    )


def mlir(*rows):
    lines = "".join(f"  {ms / 1000:8.4f} ( 10.0%)  {name}\n" for name, ms in rows)
    return f"{BANNER}   ... Execution time report ...\n{BANNER}\n  ----Wall Time----  ----Name----\n{lines}"


def rustc(**rows):
    return "".join(
        f"time: {ms / 1000:7.3f}; rss:   35MB ->   36MB (   +1MB)\t{n}\n" for n, ms in rows.items()
    )


def seconds_in(text, pattern):
    return sum(round(float(figure) * 1e9) for figure in re.findall(pattern, text))


@pytest.mark.parametrize(
    "name", ["NeverSeenPass", "a;b", "f[abi:cxx11](int[i])", "C# lowering", "x" * 100_000]
)
def test_any_name_is_a_row_like_another(name):
    for log in (group(PASSES, {name: 5}), mlir((name, 5), ("Total", 5))):
        data = reported(log)
        assert (flat(data), data["warnings"]) == ({name: 5 * MS}, [])


def test_columns_of_memory_and_instructions_are_no_part_of_a_name():
    log = group(
        PASSES, {"GVNPass #2": 5, "GVNPass": 1}, ("  ---Mem---  ---Instr---", "      -1200    9100456")
    )
    assert flat(reported(log)) == {"GVNPass": 6 * MS}


def test_compiles_that_mix_their_groups_keep_every_pass_s_sum():
    start = [group(PASSES, {"GVNPass": ms}) + group(TIMERS, {"Code Generation Time": ms}) for ms in (2, 90)]
    data = reported("".join([*start, *(group(CLANG, {"Clang front-end timer": ms}) for ms in (3, 100))]))
    assert (data["passes"]["GVNPass"]["flat_ns"], data["work_ns"]) == (92 * MS, 103 * MS)
    assert (data["process_count"], data["warnings"]) == (2, [])


def test_clang_s_reports_torn_by_parallel_make_keep_their_totals():
    log = text_of("llvm-time-passes/clang19-make-j6-torn.log.gz")
    data = reported(log)
    assert data["work_ns"] == seconds_in(log, r"(\S+) \(100.0%\)  Clang front-end timer")
    assert data["process_count"] == 7
    assert any(re.match(r"build.log:566\b.*: in .* of LLVM's timers, the rows", w) for w in data["warnings"])


def test_passes_that_exceed_clang_s_total_are_scaled_down_with_a_warning():
    data = reported(group(PASSES, {"APass": 30, "BPass": 10}) + group(CLANG, {"Optimizer": 20}))
    assert (flat(data)["APass"], data["work_ns"]) == (15 * MS, 20 * MS)
    assert "scaled down" in data["warnings"][0]


@pytest.mark.parametrize("clang", ["clang-14", "clang-19"])
def test_a_real_clang_gives_a_process_for_each_file(clang, folder):
    need(clang)
    for name in "ab":
        (folder / f"{name}.c").write_text(f"int {name}(int n) {{ return n ? n * {name}(n - 1) : 1; }}")
    log = subprocess.run([clang, "-O2", "-ftime-report", "-c", "a.c", "b.c"], capture_output=True, text=True)
    data = reported(log.stderr)
    assert data["work_ns"] == seconds_in(log.stderr, r"(\S+) \(100.0%\)  Clang front-end timer")
    assert (data["process_count"], data["passes"]["InstCombinePass"]["tool"]) == (2, "clang")


def test_a_negative_rest_gives_no_negative_row_and_work_is_the_total():
    data = reported(mlir(("A", 60), ("B", 60), ("Rest", -20), ("Total", 100)))
    assert (flat(data), data["work_ns"]) == ({"A": 50 * MS, "B": 50 * MS}, 100 * MS)
    assert "scaled down" in data["warnings"][0]


def test_the_inliner_s_pipeline_is_counted_once_and_a_later_one_stays_outside():
    pipeline = "'func.func' Pipeline"
    rows = [("Inliner", 60), (pipeline, 20), ("  CSE", 20), (pipeline, 30), ("Rest", -10), ("Total", 100)]
    tree = paths(reported(mlir(*rows), "--view", "tree"))
    assert {path: row["flat_ns"] // MS for path, row in tree.items()} == {
        "Inliner": 40,
        f"Inliner/{pipeline}": 0,
        f"Inliner/{pipeline}/CSE": 20,
        pipeline: 30,
    }


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["19-tree-threads", "19-list-threads", "22-tree-1thread"])
def test_mlir_s_json_can_be_laid_out_anew(name, indent):
    text = text_of(f"mlir-timing/mlir{name}.json")
    again = json.dumps(json.loads(text), indent=indent)
    assert reported(again, "--view", "tree") | {"warnings": []} == reported(text, "--view", "tree") | {
        "warnings": []
    }


def test_monomorphization_is_under_the_metadata_in_a_library_and_under_codegen_in_a_program():
    walk = "monomorphization_collector_graph_walk"
    library = rustc(**{walk: 7}, generate_crate_metadata=9, codegen_crate=20, novelty=1, total=40)
    program = rustc(**{walk: 5}, codegen_crate=20, total=40)
    tree = paths(reported(library + program, "--view", "tree"))
    assert tree[f"generate_crate_metadata/{walk}"]["flat_ns"] == 7 * MS
    assert tree[f"codegen_crate/{walk}"]["flat_ns"] == 5 * MS
    assert tree["novelty"]["flat_ns"] == MS


def test_crates_that_compile_at_once_keep_every_pass_s_sum():
    log = text_of("rustc-time-passes/cargo195-parallel.log")
    data = reported(log)
    assert (data["process_count"], data["warnings"]) == (3, [])
    assert data["work_ns"] == seconds_in(log, r"(\S+); rss.*\ttotal")
    expected = seconds_in(log, r"(\S+); rss.*\tcodegen_crate")
    assert data["passes"]["codegen_crate"]["cumulative_ns"] == pytest.approx(expected, abs=US)


def test_the_aggregate_of_a_tsc_build_is_not_counted_again():
    data = reported(text_of("tsc/tsc59-build.txt"))
    assert (data["work_ns"], data["counters"]["Files"], data["warnings"]) == (1610 * MS, 46, [])


def test_tsc_s_short_diagnostics_nest_reading_in_parsing():
    data = reported(text_of("tsc/tsc59-diagnostics.txt"), "--view", "tree")
    assert set(paths(data)) == {"Parse", "Parse/I/O read", "Bind", "Check", "Emit", "Emit/I/O write"}
    assert (data["work_ns"], data["unattributed_ns"], data["warnings"]) == (1380 * MS, 0, [])


@pytest.mark.parametrize(
    ("name", "last_text", "line"),
    [
        ("llvm-time-passes/opt19-track-memory.txt", "SROAP", 2),
        ("llvm-time-passes/clang22-ftime-report-json.txt.gz", '"time.regalloc.spill.wall": 1.6450', 2),
        ("mlir-timing/mlir19-tree-1thread.txt", "AffineLoop", 2),
        ("mlir-timing/mlir22-tree-1thread.json", '"name": "Canonic', 2),
        ("rustc-time-passes/rustc195-words-O.txt", "\tcodegen_cr", 1),
        ("rustc-time-passes/rustc195-exit.jsonl", '"link_crate","time":0.0', 1),
        ("tsc/tsc59-extendedDiagnostics.txt", "Check time:                 0.8", 1),
    ],
)
def test_a_cut_off_report_is_used_with_a_warning_that_gives_its_line(name, last_text, line):
    start, found, _ = text_of(name).partition(last_text)
    data, whole = reported(start + found), reported(text_of(name))
    assert any(warning.startswith(f"build.log:{line}: ") for warning in data["warnings"])
    assert 0 < data["work_ns"] <= whole["work_ns"]
    for row in data["passes"].values():
        assert row["cumulative_ns"] <= whole["passes"][row["name"]]["cumulative_ns"]
