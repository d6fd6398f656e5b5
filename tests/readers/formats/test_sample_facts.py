"""Each folder's facts.json holds figures that were worked out from its samples without passtime."""

import json
from decimal import Decimal

import pytest

import passtime

from support.reading import MS, SAMPLES, US, flat, reported, sample

pytestmark = pytest.mark.usefixtures("folder")

# The clock, its resolution, whether nesting is told, and which of a pass's figures are unknown.
FOLDERS = {
    "ghc-prof": ("sampled", MS, True, set()),
    "ghc-timings": ("cpu", US, False, set()),
    "dart2js-verbose": ("wall", MS, False, {"count", "allocated_bytes"}),
    "subzero-timing": ("wall", US, True, {"allocated_bytes"}),
    "nim-icprof": ("wall", MS, False, {"flat_ns", "count", "allocated_bytes"}),
    "v8-turbo-stats": ("wall", US, True, {"count"}),
    "go-bench": ("wall", 1, True, {"allocated_bytes"}),
}
EXCEPTIONS = {
    "ghc-timings/ghc90-v2.txt": ("cpu", 10 * US, False, set()),
    "subzero-timing/constructed-2014.txt": ("wall", US, True, {"count", "allocated_bytes"}),
    "v8-turbo-stats/node20-turbo-stats-nvp.txt": ("wall", US, False, {"count"}),
}
FILES = {
    f"{folder}/{name}": entry["facts"]
    for folder in FOLDERS
    for name, entry in json.loads(sample(f"{folder}/facts.json")).items()
}
UNITS = {"ns": 1, "us": US, "ms": MS, "ticks": MS, "s": 1000 * MS}
NOT_WORK = "totals_ms"
"""V8's own total, which is no compile time."""


def figure(name, data, key):
    """What passtime says for a fact's key, in the key's unit."""
    owner, _, field = key.rpartition(".")
    kind, _, unit = field.rpartition("_")
    row = data["passes"].get(owner)
    match field:
        case "processes" | "packages":
            return data["process_count"]
        case "rows":
            return sum(row["count"] for row in data["passes"].values())
        case "count":
            return row["count"]
        case "count (not a time)":
            return None if row else data["counters"][owner]
    if row:
        ns = row[f"{kind or 'cumulative'}_ns"]
    elif kind == "tick":
        ns = passtime.load(SAMPLES / name).sources()[0].resolution_ns
    elif kind == "sum_of_tasks":
        ns = sum(task["task_ns"] for task in data["tasks"])
    else:
        assert kind in ("total", "sum_of_rows", "sum_of_groups")
        ns = data["work_ns"]
    return round(Decimal(100 * ns) / data["work_ns"], 1) if unit == "pct" else Decimal(ns) / UNITS[unit]


@pytest.mark.parametrize(("name", "key"), [(n, key) for n in FILES for key in FILES[n] if key != NOT_WORK])
def test_a_sample_gives_its_known_figure(name, key):
    data = reported(sample(name), "--view", "tasks")
    assert figure(name, data, key) == Decimal(str(FILES[name][key]))


@pytest.mark.parametrize("name", [name for name in FILES if NOT_WORK in FILES[name]])
def test_v8s_own_total_is_nowhere_in_the_report(name):
    assert str(round(FILES[name][NOT_WORK] * MS)) not in json.dumps(reported(sample(name)))


@pytest.mark.parametrize("name", FILES)
def test_a_sample_says_what_its_figures_mean_and_what_it_does_not_know(name):
    *meaning, unknown = EXCEPTIONS.get(name) or FOLDERS[name.partition("/")[0]]
    (source,) = passtime.load(SAMPLES / name).sources()
    assert [source.clock, source.resolution_ns, source.nested] == meaning
    data = reported(sample(name))
    assert (data["clocks"], data["warnings"]) == ([source.clock], [])
    assert data["wall_ns"] is data["cpu_ns"] is data["waiting_ns"] is None
    for row in data["passes"].values():
        assert {key for key, value in row.items() if value is None} == unknown


TEXTS = [name for name in FILES if not name.endswith("-pj.prof")]
MARGINS = {"timestamp": "2026-01-02T03:04:05.6789012Z {}", "colour": "\x1b[1m{}\x1b[0m", "padding": "{}   "}


@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize("name", TEXTS)
def test_what_a_log_adds_to_each_line_changes_nothing(name, margin):
    text = "\n".join(map(MARGINS[margin].format, sample(name).splitlines()))
    assert reported(text) == reported(sample(name))


@pytest.mark.parametrize("name", TEXTS)
def test_reports_amid_other_output_are_summed(name):
    once = reported(sample(name))
    thrice = reported(f"make: Entering directory\n{sample(name)}cc -c a.c\n" * 3)
    assert thrice["warnings"] == []
    assert flat(thrice) == {row: ns and 3 * ns for row, ns in flat(once).items()}
    assert thrice["counters"] == {counter: 3 * n for counter, n in once["counters"].items()}
    for row in once["passes"].values():
        assert thrice["passes"][row["name"]]["cumulative_ns"] == 3 * row["cumulative_ns"]


@pytest.mark.parametrize(
    ("name", "last_text", "line"),
    [
        ("ghc-prof/mini-p.prof", "total alloc", 1),
        ("ghc-prof/mini-p.prof", "\n Main.parse", 1),
        ("ghc-prof/mini-detailed.prof", "\n Main.parse", 1),
        ("ghc-timings/ghc90-ddump-timings.txt", "alloc=48226968 time=11", 11),
        ("ghc-timings/ghc90-v2.txt", "Desugar [Main]: finished in 1", None),
        ("dart2js-verbose/dart312-app.txt", "Code emitter:   ", "Info: Timings:"),
        ("subzero-timing/constructed-late.txt", "szmain.translate.gen", 1),
        ("subzero-timing/constructed-2014.txt", "Flat function times:\n", 1),
        ("nim-icprof/constructed-first-version.txt", "LoadClosurems=2", 3),
        ("v8-turbo-stats/node20-turbo-stats.txt", "V8.TFTyper ", 2),
        ("v8-turbo-stats/node20-turbo-stats-nvp.txt", 'V8.TFLowering_time"=1.0', 1),
        ("go-bench/go126-two-packages.txt", "demo/lex:be:dumpobj", 4),
        ("go-bench/go126-two-packages.txt", "BenchmarkCompile:m", None),
    ],
)
def test_a_cut_off_report_is_used_with_a_warning_that_gives_its_line(name, last_text, line):
    start, found, _ = sample(name).partition(last_text)
    assert found
    if not isinstance(line, int):
        line = start.partition(line or last_text)[0].count("\n") + 1
    data, whole = reported(start + found), reported(sample(name))
    assert all(warning.startswith("build.log:") for warning in data["warnings"])
    places = " ".join(warning.split(": ")[0] for warning in data["warnings"])
    assert str(line) in places.replace(":", " ").replace(")", " ").split()
    assert (data["work_ns"] or 0) <= (whole["work_ns"] or 0)
    for row in data["passes"].values():
        assert row["cumulative_ns"] <= whole["passes"][row["name"]]["cumulative_ns"]
