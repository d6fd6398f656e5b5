"""Timing in the shapes in which people post it. The files in shapes/ are constructed, with round figures."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import passtime

from support.logs import EVERY_SAMPLE, text_of
from support.reading import MS, flat, invoke, reported
from support.running import need

pytestmark = pytest.mark.usefixtures("folder")

TEXTS = [
    name for name in EVERY_SAMPLE if not re.search(r"trace|profdata|sarif|-pj\.prof|torn|interleaved", name)
]
ONE_OF_EACH = {(name.partition("/")[0], "json" in name): name for name in TEXTS}.values()


def shape(name):
    return (Path(__file__).parent / "shapes" / name).read_text(encoding="utf-8")


def cumulative_ms(data):
    return {name: row["cumulative_ns"] / MS for name, row in data["passes"].items()}


def doubts(data):
    return " ".join(warning for warning in data["warnings"] if warning.startswith("build.log"))


def message(text):
    """The error, or else the warnings about the file."""
    result = invoke(text, "--format", "json")
    return " ".join(result.output.split()) if result.exit_code else doubts(json.loads(result.stdout))


@pytest.mark.parametrize(
    ("name", "work_ms", "passes_ms", "warning"),
    [
        ("mlir-2021.log", 10_000, {"Unroll": 8000, "Tidy": 2000}, "^$"),
        ("rustdoc.log", 3000, {"run_global_ctxt": 2400, "render_html": 500}, "^$"),
        ("gcc-old.log", 4000, {"template instantiation": 3000, "integrated RA": 1000}, "^$"),
        ("gcc-no-heading.log", 4000, {"template instantiation": 3000, "integrated RA": 1000}, "^$"),
        ("llvm-top-rows.log", 10_000, {"GVNPass": 3000}, "no Total row"),
        ("ghc-torn.log", 900, {"Simplifier": 900}, "torn"),
        ("ghc-joined-columns.prof", 10_000, {"step": 7000}, "^$"),
        ("ninja-restat.log", 317 + 319 + 332 + 2028 + 324, {"build *.h": 2028}, "^$"),
        ("ninja-rewritten.log", 500, {"build *.o": 500}, "2 builds"),
        ("tsc-no-emit.log", 1860, {"transformTime": 840, "Check": 1130}, "^$"),
        ("end-before-begin.json", 9, {"outer": 9, "blip": 0}, "^$"),
        ("bazel.json", 5000, {"Compiling a.c": 5000}, "^$"),
    ],
)
def test_a_shape_gives_its_figures(name, work_ms, passes_ms, warning):
    data = reported(shape(name))
    assert data["work_ns"] == work_ms * MS
    assert passes_ms.items() <= cumulative_ms(data).items()
    assert re.search(warning, doubts(data))


def test_entries_that_touch_their_row_s_number_are_told_from_it():
    assert reported(shape("ghc-joined-columns.prof"))["passes"]["step"]["count"] == 12_345_678_901


def test_a_ghc_profile_without_its_tree_gives_its_largest_cost_centres():
    data = reported(shape("ghc-joined-columns.prof").partition("individual")[0])
    assert flat(data) == {"step": 7000 * MS, "walk": 3000 * MS}
    assert "cut off" in doubts(data)


def test_a_build_after_ninja_rewrote_its_log_is_the_last():
    log = shape("ninja-rewritten.log") + "0\t300\t1700007200300000000\tb.o\ta4\n"
    assert list(reported(log, "--by", "file")["subjects"]) == ["b.o"]
    assert list(reported(shape("ninja-rewritten.log"), "--by", "file")["subjects"]) == ["e.o"]


@pytest.mark.parametrize("has_memory", [True, False])
def test_rustc_s_layout_of_2019_is_refused_by_name(has_memory):
    log = shape("rustc-2019.log")
    result = invoke(log if has_memory else re.sub(r"; rss: \d+MB", "", log))
    assert result.exit_code == 2
    assert re.search("lines of rustc's timings .* 2019", " ".join(result.output.split()))


@pytest.mark.parametrize("memory", ["", "; rss: 90MB", "; rss:   90MB ->   95MB"])
def test_rustc_s_layouts_of_2020_are_read(memory):
    rows = {"parse_crate": 1, "macro_expand_crate": 2, "configure_and_expand": 3, "total": 5}
    data = reported("".join(f"time: {seconds}.000{memory}\t{name}\n" for name, seconds in rows.items()))
    assert (data["work_ns"], data["unattributed_ns"], data["warnings"]) == (5000 * MS, 1000 * MS, [])


def test_each_crate_that_rustdoc_documents_is_a_process():
    data = reported(shape("rustdoc.log") * 2)
    assert (data["process_count"], data["work_ns"], data["warnings"]) == (2, 6000 * MS, [])


def test_a_span_that_begins_before_its_sibling_ends_at_one_instant_follows_it():
    marks = [("B", "a", 0), ("B", "b", 5000), ("E", "a", 5000), ("E", "b", 9000)]
    data = reported(json.dumps([{"ph": ph, "name": name, "ts": ts} for ph, name, ts in marks]))
    assert flat(data) == {"a": 5 * MS, "b": 4 * MS}


def test_gcc_s_rows_without_a_heading_lose_a_tool_s_margin():
    log = "".join(f"[cc] {line}" for line in shape("gcc-no-heading.log").splitlines(keepends=True))
    assert flat(reported(log)) == {"template instantiation": 3000 * MS, "integrated RA": 1000 * MS}


def test_rows_that_were_left_out_of_a_report_are_told_by_its_total():
    data = reported(re.sub(" template.*\n", "...\n", shape("gcc-old.log")))
    assert "3 s less than the total" in doubts(data)
    data = reported(shape("llvm-top-rows.log") + "...\n" + "  10.0000 (100.0%)" * 3 + "  Total\n")
    assert (data["work_ns"], data["unattributed_ns"]) == (10_000 * MS, 6000 * MS)
    assert "6 s less than the total" in doubts(data)


def test_rows_without_their_heading_are_counted_also_beside_a_report_and_in_a_folder():
    rows = shape("llvm-top-rows.log").partition("Name ---\n")[2]
    cause = "2 lines of LLVM's timers were left out, because the report's heading is missing"
    assert cause in message(rows)
    assert cause in message(shape("gcc-old.log") + rows)
    Path("build.log").write_text(rows)
    Path("other.log").write_text(shape("gcc-old.log"))
    assert any(cause in warning for warning in passtime.load(".").warnings)


def test_llvm_14_s_analyses_count_once():
    need("opt-14")
    blocks = "".join(f"store i32 {n}, i32* %p\nbr label %b{n}\nb{n}:\n" for n in range(5000))
    log = subprocess.run(
        ["opt-14", "-passes=function(require<memoryssa>)", "-time-passes", "-disable-output"],
        input=f"define void @f(i32* %p) {{\n{blocks}ret void\n}}",
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    outermost = re.findall(r"(\S+) \([ \d.]+%\)  (?:RequireAnalysisPass|VerifierPass|Parse IR)", log)
    assert reported(log)["work_ns"] == sum(round(float(seconds) * 1e9) for seconds in outermost)


def test_a_failed_rustc_s_self_profile_says_why_its_passes_have_no_names(monkeypatch):
    need("rustc")
    monkeypatch.setenv("RUSTC_BOOTSTRAP", "1")
    Path("a.rs").write_text('fn main() { let _: u8 = "a"; }')
    subprocess.run(["rustc", "-Zself-profile=out", "a.rs"], capture_output=True, check=False)
    assert any("Did it fail?" in warning for warning in passtime.load("out").warnings)


def is_clean(text, name):
    return invoke(text, "--format", "json").stdout == invoke(text_of(name), "--format", "json").stdout


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_decimal_commas_give_the_clean_result_or_are_named(name):
    text = re.sub(r"(?<![\w.])(\d+)\.(\d+)(?![\d.])", r"\1,\2", text_of(name))
    assert is_clean(text, name) or "decimal commas" in message(text)


@pytest.mark.parametrize("name", [name for name in TEXTS if re.search(".{121}", text_of(name))])
def test_wrapped_lines_give_the_clean_result_or_are_named(name):
    text = re.sub(r"(.{120})(?=.)", "\\1\n", text_of(name))
    assert is_clean(text, name) or "wrapped at 120 columns" in message(text)


@pytest.mark.parametrize(
    "prefix",
    [
        "[12:00:00]W:\t [Step 1/2] ",
        "[12:00:00] :\t\t [make] ",
        "[12:00:00][Step 1/2] ",
        "Mar 01 12:00:00 builder make[4242]: ",
        "2026-03-01T12:00:00+0000 builder make[4242]: ",
        "[  123.456789] builder make[4242]: ",
    ],
)
def test_the_prefixes_of_teamcity_and_journald_make_no_difference(prefix):
    def prefixed(name):
        return "".join(prefix + line for line in text_of(name).splitlines(keepends=True))

    assert [name for name in ONE_OF_EACH if not is_clean(prefixed(name), name)] == []


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize("order", [sorted, reversed], ids=["sorted", "reversed"])
@pytest.mark.parametrize("name", ["mlir19-tree-threads.json", "mlir22-tree-1thread.json"])
def test_mlir_s_json_may_have_its_keys_in_any_order(name, order, indent):
    text = text_of(f"mlir-timing/{name}")
    rows = json.loads(text, object_pairs_hook=lambda pairs: dict(order(pairs)))
    assert reported(json.dumps(rows, indent=indent))["passes"] == reported(text)["passes"]
