"""But for one sample, the lines are constructed in the order in which Nim's icprof.nim writes its fields."""

import pytest

from support.reading import MS, reported, sample

pytestmark = pytest.mark.usefixtures("folder")

FIRST = sample("nim-icprof/constructed-first-version.txt")
LATER = (
    "BNODEPROF stage=cg tag=a,b Son=7 Sym=120 Origin=3 ExportSyms=4100 Symms=2 Stagems=30 SemBodyms=25 "
    "SymdKB=-3 StagedKB=900 SemBodydKB=0 SemBodyn=4 SemBodymaxus=9000 Processms=40 AtExitMB=12 PeakRssMB=64\n"
)


def test_the_first_version_has_no_work_and_tells_a_counter_from_the_timer_of_its_name():
    data = reported(FIRST)
    assert data["work_ns"] is data["unattributed_ns"] is None
    assert (data["counters"]["Sym"], data["passes"]["Sym"]["cumulative_ns"]) == (920, MS)
    assert not {"ExportSy", "ExportSyms"} & set(data["passes"])


def test_what_the_real_module_prints_has_the_times_that_its_driver_spent():
    data = reported(sample("nim-icprof/nim22-icprof.txt"), "--by", "stage")
    spent = {name: row["cumulative_ns"] // MS for name, row in data["passes"].items() if row["cumulative_ns"]}
    assert spent == {"Stage": 250, "CgGen": 150, "LoadClosure": 100, "BifLoad": 60}
    assert (len(data["passes"]), data["work_ns"], data["warnings"]) == (33, 251 * MS, [])
    assert {name: count for name, count in data["counters"].items() if count} == {
        "Sym": 360,
        "ExportSyms": 12300,
        "SemBufLoads": 9,
    }
    assert set(data["subjects"]) == {"frontend", "cg", "link"}


def test_overlapping_timers_never_add_to_work():
    data = reported(LATER * 2)
    totals = {
        name: (row["flat_ns"], row["cumulative_ns"], row["count"]) for name, row in data["passes"].items()
    }
    assert totals == {
        "Sym": (None, 4 * MS, None),
        "Stage": (None, 60 * MS, None),
        "SemBody": (None, 50 * MS, 8),
    }
    assert (data["work_ns"], data["unattributed_ns"], data["warnings"]) == (80 * MS, 80 * MS, [])
    assert data["counters"] == {"Son": 14, "Sym": 240, "Origin": 6, "ExportSyms": 8200}


def test_a_later_line_tells_its_stage_modules_and_memory():
    data = reported(LATER, "--view", "processes", "--by", "stage")
    assert (data["processes"][0]["file"], data["processes"][0]["peak_bytes"]) == ("a,b", 64 << 20)
    assert data["subjects"]["cg"]["cumulative_ns"] == 40 * MS


def test_a_cut_off_line_loses_its_last_figure_and_leaves_work_known():
    data = reported(LATER + LATER.partition("5 SymdKB")[0])
    assert (data["work_ns"], data["passes"]["SemBody"]["cumulative_ns"]) == (70 * MS, 25 * MS)
    assert data["warnings"][0].startswith("build.log:2: ")


def test_lines_that_ran_together_are_both_read():
    assert reported(LATER.rstrip() + LATER)["work_ns"] == 80 * MS


def test_many_brief_processes_get_a_warning_about_whole_milliseconds():
    data = reported("BNODEPROF Kind=1 LoadClosurems=1\n" * 300)
    assert (data["counters"], data["passes"]["LoadClosure"]["cumulative_ns"]) == ({"Kind": 300}, 300 * MS)
    assert "whole milliseconds" in data["warnings"][0]
