"""A sample that loses, joins or repeats a line, or is cut short, gives the clean times or a warning.

Some damage leaves a report that the compiler could have printed. BLIND lists each such case with its reason,
and ROUNDING_NS how much a total can hide. Counters have no totals, so they are not compared.
"""

import random
import re
from pathlib import Path

import pytest

import passtime
from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query

from support.logs import EVERY_SAMPLE, bytes_of
from support.reading import MS

pytestmark = pytest.mark.usefixtures("folder")

TRIES = 3
DAMAGE = {
    "drop": lambda lines, at: lines[:at] + lines[at + 1 :],
    "join": lambda lines, at: [*lines[:at], lines[at].rstrip(b"\n"), *lines[at + 1 :]],
    "repeat": lambda lines, at: lines[: at + 1] + lines[at:],
    "cut": lambda lines, at: lines[:at],
}

BLIND = [
    # The sample, the damage, the line that it hits, and why nothing can show it.
    (
        "folded-stacks",
        "drop join repeat cut",
        "",
        "There is no total, lines may repeat, and names have digits.",
    ),
    ("nim-icprof", "drop repeat cut", "", "Each line is a whole report."),
    ("ninja-log", "drop cut", "", "There is no total and no end."),
    ("chrome-trace", "drop repeat", '"ph":"X"', "Each event is whole, and there is no total."),
    ("v8-block-counts", "drop", "block B", "There is no total, and blocks that never ran are not listed."),
    ("v8-block-counts/.*verbose", "drop join repeat", "^(?!block)", "A schedule is free text."),
    (
        "v8-turbo-stats",
        "drop",
        r"V8\.",
        "`totals` includes waiting, and a group has time outside its phases.",
    ),
    ("ghc-timings", "drop cut", "", "There is no total. Only a cut inside a module shows."),
    ("rustc-time-passes", "drop", r"time: (?!.*total)", "`total` is no sum: much time has no row."),
    ("rustc-time-passes/.*parallel", "repeat", r" 0\.00\d;", "Two crates can print the same brief row."),
    ("mlir-timing/.*list", "repeat", r" 0\.000\d", "A brief pass can come twice, and the rows overlap."),
    ("llvm-time-passes/.*json", "drop", r'\.wall"', "No group has a total."),
    ("tsc/tsc7", "drop", " time:", "Its total is measured, and is no sum."),
    ("tsc/tsc59", "drop", "I/O|Parse|Resolve|Time time", "A parent has time outside its rows."),
    ("mlir-timing/.*list", "drop", "", "The rows of the list overlap."),
    ("mlir-timing/.*tree", "drop", r"%\)   +[A-Z(]|^ +\{", "A parent has time outside its rows."),
    ("dart2js", "drop", " > ", "A task has time outside its subtasks."),
    ("gcc-time-report", "drop", r"^ (\||`-|callgraph (func|ipa))", "These rows overlap the others."),
    (
        "ghc-prof",
        "drop cut",
        r"\d +0\.0 +\d+\.\d +\d+\.\d +\d+\.\d|\"ticks\": 0",
        "It has no ticks of its own.",
    ),
]
ROUNDING_NS = {
    # GCC omits rows of under 5 ms.
    "gcc-time-report": lambda work_ns, lines: 300 * MS + work_ns // 50,
    # Each of a group's rows is rounded to 0.1 ms, and a group has up to 250.
    "llvm-time-passes": lambda work_ns, lines: min(lines, 250) * MS // 20,
    # Each is cut to whole milliseconds.
    "dart2js-verbose": lambda work_ns, lines: lines * MS,
    # `Rest` leaves out the timers that MLIR hides.
    "mlir-timing": lambda work_ns, lines: work_ns // 10,
    "tsc": lambda work_ns, lines: 30 * MS,
}
LAST_LINE_OF_A_REPORT = re.compile(rb"TOTAL|\bTotal\b|\btotals?\b|totals_|Aggregate")


def outcome(lines):
    Path("log").write_bytes(b"".join(lines))
    profile = passtime.load("log")
    result = budget(profile, Query())
    times = {row.name: row.cumulative_ns for row in result.passes} | {None: result.work_ns or 0}
    blocks = [process.blocks for process in profile.processes if process.blocks]
    return times, blocks, {warning.partition(": ")[2] or warning for warning in profile.warnings}


def is_blind(name, damage, line):
    return any(
        re.match(sample, name) and damage in kinds.split() and re.search(pattern.encode(), line)
        for sample, kinds, pattern, _ in BLIND
    )


def is_between_reports(lines, at):
    """A log that is cut there is a whole log of fewer reports."""
    figures = (line for line in reversed(lines[:at]) if re.search(rb"\d\.\d\d.*(%|MB|s$)|\"=|ns/op", line))
    return LAST_LINE_OF_A_REPORT.search(next(figures, b"Total")) is not None


def is_silently_wrong(name, damaged, clean, line_count):
    try:
        times, blocks, warnings = outcome(damaged)
    except passtime.PasstimeError:
        return False
    clean_times, clean_blocks, clean_warnings = clean
    if warnings - clean_warnings:
        return False
    rounding = ROUNDING_NS.get(name.partition("/")[0])
    slack_ns = rounding(clean_times[None], line_count) if rounding else 0
    is_close = all(abs(times.get(key, 0) - ns) <= slack_ns for key, ns in clean_times.items())
    return not (is_close and times.keys() <= clean_times.keys() and blocks == clean_blocks)


@pytest.mark.parametrize("name", [name for name in EVERY_SAMPLE if not name.endswith(".mm_profdata")])
def test_a_damaged_line_gives_the_clean_result_or_a_warning(name):
    """A self-profile is binary, and has no lines."""
    lines, chance = bytes_of(name).splitlines(keepends=True), random.Random(name)
    clean, silent = outcome(lines), []
    for damage, apply in DAMAGE.items():
        places = [at for at, line in enumerate(lines) if not is_blind(name, damage, line)]
        chance.shuffle(places)
        if damage == "cut":
            places = [at for at in places[: 10 * TRIES] if not is_between_reports(lines, at)]
        for at in places[:TRIES]:
            if is_silently_wrong(name, apply(lines, at), clean, len(lines)):
                silent.append((damage, at + 1, lines[at][:200]))
    assert silent == []
