import io
import random
from pathlib import Path

import pytest

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.errors import InputError
from passtime.model import soundness
from passtime.model.names import Names
from passtime.model.profile import Profile
from passtime.readers import logs
from passtime.readers.formats import gcc, gcc_sarif

SAMPLES = Path(__file__).parents[2] / "samples" / "gcc-time-report"
CS = 10_000_000

# Reports; then in hundredths of a second TOTAL, its usr + sys, the phases, the plain rows and one pass.
FACTS = {
    "gcc12-Q.txt": (2, 58, 23, 58, 55, "preprocessing", 7),
    "gcc12-failed-compile.txt": (1, 15, 5, 14, 15, "preprocessing", 5),
    "gcc12-lto.txt": (5, 235, 73, 231, 227, "lexical analysis", 31),
    "gcc12-make-j1.log": (4, 223, 72, 220, 220, "lexical analysis", 30),
    "gcc12-make-j4.log": (4, 495, 82, 487, 483, "lexical analysis", 82),
    "gcc12-ninja.log": (3, 96, 33, 94, 90, "lexical analysis", 15),
    "gcc12-tiny.txt": (1, 2, 0, 2, 2, "initialize rtl", 1),
    "gcc12-words-O2.txt": (1, 416, 145, 416, 412, "template instantiation", 75),
    "gcc12-words-details.txt": (1, 448, 151, 447, 446, "template instantiation", 90),
    "gcc16-mat-details.txt": (1, 87, None, 87, 83, "integrated RA", 6),
    "gcc16-words-O2.txt": (1, 641, None, 640, 633, "template instantiation", 55),
}


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def read(text):
    profile = logs.read(io.BytesIO(text.encode()), "build.log", [gcc.Scanner])
    soundness.check(profile)
    return profile


def passes(profile):
    return {row.name: row for row in budget(profile, Query()).passes}


def flat(profile):
    return {name: row.flat_ns / CS for name, row in passes(profile).items() if row.flat_ns is not None}


def report(total, **rows):
    """The lines of a report in GCC 16's layout, with times in hundredths of a second."""
    named = {"phase parsing": total} | {name.replace("_", " "): cs for name, cs in rows.items()}
    return [
        "\nTime variable                                  wall           GGC\n",
        *(f" {name:35}:{cs / 100:7.2f} ( 10%)    12k (  1%)\n" for name, cs in named.items()),
        f" {'TOTAL':35}:{total / 100:7.2f}         1523k\n",
    ]


@pytest.mark.parametrize("name", FACTS)
def test_a_real_log_gives_its_known_sums(name):
    reports, total, cpu, phases, plain, one, its_time = FACTS[name]
    profile = read(sample(name))
    rows = passes(profile)
    assert (len(profile.processes), profile.work_ns) == (reports, total * CS)
    assert profile.cpu_ns == (None if cpu is None else cpu * CS)
    assert sum(row.cumulative_ns for row in rows.values() if row.name.startswith("phase ")) == phases * CS
    assert (sum(flat(profile).values()), profile.unattributed_ns) == (plain, (total - plain) * CS)
    assert (rows[one].tool, rows[one].flat_ns, rows[one].count) == ("gcc", its_time * CS, None)
    assert not profile.general_warnings


def test_overlapping_rows_are_stated_totals_and_those_that_run_passes_are_hidden():
    profile = read(sample("gcc16-words-O2.txt"))
    rows = passes(profile)
    for name, cs in {"|name lookup": 15, "callgraph ipa passes": 37, "phase parsing": 131}.items():
        assert (rows[name].flat_ns, rows[name].cumulative_ns) == (None, cs * CS)
    shown = budget(profile, Query(hide_wrappers=True))
    assert {row.name for row in shown.passes if row.flat_ns is None} == {
        "|name lookup",
        "|overload resolution",
    }
    assert shown.front_and_back == ((131 + 43) * CS, 464 * CS)


def test_the_ggc_column_is_allocation():
    rows = passes(read(sample("gcc12-words-details.txt")))
    sizes = [
        rows[name].extras["allocated_bytes"] for name in ("df scan insns", "preprocessing", "parser (global)")
    ]
    assert sizes == [528, 1553 << 10, 14 << 20]


def test_detail_rows_name_a_pass_s_callers():
    callers = budget(read(sample("gcc16-mat-details.txt")), Query(callers="df live regs")).callers
    assert {row.caller_name: row.cumulative_ns / CS for row in callers} == {
        None: 1,
        "loop invariant motion": 1,
        "CPROP": 1,
        "PRE": 1,
    }


def test_timers_that_make_system_calls_are_warned_of_once():
    assert sum("distorts" in warning for warning in read(sample("gcc12-lto.txt")).warnings) == 1
    assert read(sample("gcc16-words-O2.txt")).warnings == []


def test_rows_that_exceed_the_total_are_scaled_down_with_a_warning():
    profile = read("".join(report(60, new_timer=60, parser=30, module_export=50)))
    assert (flat(profile), profile.work_ns) == ({"new timer": 40, "parser": 20}, 60 * CS)
    assert "scaled down" in profile.warnings[0]


def test_a_report_without_plain_rows_is_all_unattributed():
    assert read("".join(report(3))).unattributed_ns == 3 * CS


def test_a_row_torn_by_parallel_make_is_mended_and_its_line_named():
    text = sample("gcc12-make-j12-interleaved.log")
    profile = read(text)
    assert (len(profile.processes), profile.work_ns, profile.cpu_ns) == (12, 1861 * CS, 92 * CS)
    [notice] = profile.general_warnings
    assert notice.startswith("build.log:243: ")
    lines = text.splitlines(keepends=True)
    mended = [*lines[:242], lines[242].rstrip("\n"), *lines[272:], *lines[243:272]]
    assert passes(profile) == passes(read("".join(mended)))


def test_reports_that_alternate_row_by_row_keep_every_sum():
    first, second = report(100, lex=60, expand=30), report(10, lex=4, final=5)
    profile = read("".join(line for pair in zip(first, second, strict=True) for line in pair))
    assert flat(profile) == {"lex": 64, "expand": 30, "final": 5}
    assert sorted(process.work_ns for process in profile.processes) == [10 * CS, 100 * CS]
    assert "torn" in profile.warnings[0]


@pytest.mark.parametrize("row", [2, 3], ids=["a pass", "the total"])
def test_a_row_that_a_command_was_echoed_into_is_mended(row):
    lines = report(100, lex=60)
    lines[row] = lines[row].replace(":", ":gcc -c b.c\n")
    profile = read("".join(lines))
    assert (flat(profile), profile.work_ns, len(profile.processes)) == ({"lex": 60}, 100 * CS, 1)


def test_a_figure_that_either_of_two_rows_could_own_is_unattributed():
    lines = report(100, lex=60, expand=30)
    (lex, lex_end), (expand, expand_end) = (line.split(":") for line in lines[2:4])
    lines[2:4] = [f"{lex}:\n", f"{expand}:\n", lex_end, expand_end]
    profile = read("".join(lines))
    assert (flat(profile), profile.unattributed_ns) == ({}, 100 * CS)


def test_the_end_of_a_torn_row_never_becomes_part_of_a_name():
    lines = report(100, lex=60, expand=30)
    lines[3] = f"   0.01 (  1%){lines[3]}"
    assert flat(read("".join(lines))) == {"lex": 60}


def test_a_report_that_is_cut_off_is_used_and_spoils_no_later_one():
    profile = read("".join([*report(100, lex=60)[:-1], "Killed\n" * 5000, *report(10, lex=4)]))
    assert [process.work_ns / CS for process in profile.processes] == [10, 100]
    assert flat(profile) == {"lex": 64}
    assert profile.warnings[0].startswith("build.log:2: a GCC time report has no TOTAL")


def test_a_report_whose_start_is_lost_still_counts_as_work():
    profile = read("".join(report(100, lex=60)[2:]))
    assert (profile.work_ns, len(profile.general_warnings)) == (100 * CS, 1)


def test_a_fast_clock_s_overflowing_figures_are_read_and_slowed_down():
    text = (
        " main {GC 5M -> 3M}\n"
        "Time variable                                   usr           sys          wall           GGC\n"
        " tree PRE                           :   0.00 (  0%)   0.00 (  0%)123456.78 ( 12%)  1335k ( 46%)\n"
        " TOTAL                              :   0.00          0.00      1000000.01         2924k\n"
    )
    process = gcc.read_one(text, Names(), speedup=1000)
    assert (process.passes_ns, process.work_ns) == (123_456_780_000, 1_000_000_010_000)
    assert (process.cpu_ns, process.warnings, process.source.resolution_ns) == (None, [], 10_000)


def test_one_compiler_s_own_output_reads_as_a_log_does():
    text, profile = sample("gcc12-words-details.txt"), Profile()
    profile.processes.append(gcc.read_one(text, profile.names))
    assert (passes(profile), profile.warnings) == (passes(read(text)), read(text).warnings)
    assert gcc.read_one(text[:-100], Names()) is None


def test_sarif_gives_unrounded_times_and_the_file():
    data = (SAMPLES / "gcc16-mat.sarif").read_bytes()
    assert gcc_sarif.recognises(data[:1000])
    profile = gcc_sarif.read(io.BytesIO(data), "mat.sarif")
    [process] = profile.processes
    assert (process.file, process.work_ns, profile.versions) == ("mat.c", 835_461_000, {("gcc", "16.2.0")})
    assert process.passes_ns == pytest.approx(750_700_000, abs=50_000)
    assert passes(profile)["integrated RA"].flat_ns == 55_814_900


def test_sarif_without_a_report_has_no_timing_and_a_cut_one_is_an_error():
    data = (SAMPLES / "gcc16-mat.sarif").read_bytes()
    assert not gcc_sarif.read(io.BytesIO(data.replace(b"gcc/timeReport", b"other")), "a.sarif").processes
    with pytest.raises(InputError, match=r"a\.sarif: the SARIF file is damaged or cut off"):
        gcc_sarif.read(io.BytesIO(data[:5000]), "a.sarif")


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_a_damaged_file_gives_a_sound_profile_or_a_clear_error(name):
    chance, whole = random.Random(name), (SAMPLES / name).read_bytes()
    for _ in range(30):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 8)):
            at, source = chance.randrange(len(data)), chance.randrange(len(whole))
            splice = chance.choice([chance.randbytes(2), whole[source : source + chance.randrange(300)]])
            data[at : at + chance.randrange(40)] = splice
        try:
            stream = io.BytesIO(data)
            profile = (
                gcc_sarif.read(stream, name)
                if name.endswith("sarif")
                else logs.read(stream, name, [gcc.Scanner])
            )
        except InputError as error:
            assert str(error).startswith(name)
        else:
            soundness.check(profile)
