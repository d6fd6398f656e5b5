"""Front end and back end in each format, against the figures that the compilers print themselves."""

import gzip
import json
import re
import subprocess
from pathlib import Path

import pytest

from support.running import need, report, write

SAMPLES = Path(__file__).parents[2] / "samples"


def ends(path):
    data = report(path)
    return data["frontend_ns"], data["backend_ns"]


def test_gos_ends_are_its_own_subtotals():
    log = SAMPLES / "go-bench/go126-two-packages.txt"
    subtotals = [re.findall(rf":{end}:subtotal\s+1\s+(\d+)", log.read_text()) for end in ("fe", "be")]
    assert ends(log) == tuple(sum(map(int, rows)) for rows in subtotals)


def test_rustcs_log_splits_where_code_generation_begins_and_leaves_out_the_linker():
    log = SAMPLES / "rustc-time-passes/rustc195-words-O.jsonl"
    rows = [json.loads(line[6:]) for line in log.read_text().splitlines() if line.startswith("time: ")]
    ns = {row["pass"]: row["time"] * 1e9 for row in rows}
    front, back = ends(log)
    assert back == pytest.approx(ns["codegen_crate"] + ns["finish_ongoing_codegen"])
    assert front > ns["macro_expand_crate"] + ns["type_check_crate"] + ns["MIR_borrow_checking"]
    assert front + back + ns["link"] + report(log)["unattributed_ns"] == pytest.approx(ns["total"], rel=0.001)


def test_a_check_by_rustc_has_no_back_end():
    front, back = ends(SAMPLES / "rustc-time-passes/rustc195-check.txt")
    assert front > 10 * back


def test_a_self_profile_is_front_end_back_end_and_linking():
    data = report(SAMPLES / "rustc-self-profile/small.mm_profdata")
    ns = {row["name"]: row["cumulative_ns"] for row in data["passes"]}
    rest = ns["link"] + ns["self_profile_alloc_query_strings"]
    assert data["frontend_ns"] > ns["analysis"]
    assert data["frontend_ns"] + data["backend_ns"] + rest == pytest.approx(data["work_ns"], rel=0.02)


def test_clang_22s_report_has_its_own_rows_for_both_ends():
    text = SAMPLES / "llvm-time-passes/clang22-ftime-report.txt.gz"
    assert ends(text) == (24_800_000 + 1_800_000, 144_200_000 + 223_400_000)
    stats = SAMPLES / "llvm-time-passes/clang22-ftime-report-json.txt.gz"
    rows = re.findall(r'"time\.clang\.(\w+)\.wall": ([^,\s]+)', gzip.decompress(stats.read_bytes()).decode())
    ns = {name: float(seconds) * 1e9 for name, seconds in rows}
    assert ends(stats) == pytest.approx((ns["frontend"] + ns["irgen"], ns["optimizer"] + ns["codegen"]))


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("clang", ["clang++-14", "clang++-19"])
def test_an_older_clangs_report_agrees_with_its_trace_of_the_same_compile(clang):
    write("a.cpp", "#include <map>\n#include <string>\nint f(std::map<std::string, int> m) { return m[{}]; }")
    command = [need(clang), "-O2", "-c", "-ftime-report", "-ftime-trace", "a.cpp"]
    write("a.log", subprocess.run(command, capture_output=True, text=True, check=True).stderr)
    logged, traced = ends("a.log"), ends("a.json")
    assert logged == pytest.approx(traced, abs=0.2 * sum(traced))
