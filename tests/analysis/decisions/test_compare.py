import json
import random
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from passtime.analysis.decisions.comparison import compare
from passtime.analysis.decisions.gate import decide
from passtime.analysis.decisions.samples import Sample
from passtime.model.names import Pass
from passtime.reports.pages.comparison import page

from support.profiles import profile_of
from support.running import MS, by_name, passtime, write


def run_of(times, step=1, clock="wall", **counts):
    return Sample(
        times={Pass("cc", name): round(ms * MS) for name, ms in times.items()},
        counts={Pass("cc", name): count for name, count in counts.items()},
        resolutions={"cc": step},
        clocks=frozenset([clock]),
    )


def verdict(base, new, step=1):
    (row,) = compare([run_of({"p": ms}, step) for ms in base], [run_of({"p": ms}, step) for ms in new]).passes
    return row.verdict


def normal(chooser):
    return lambda: chooser.gauss(0, 0.03)


def skewed_and_shared(chooser):
    shared = chooser.expovariate(1) - 1
    return lambda: 0.03 * (0.6 * shared + 0.8 * (chooser.expovariate(1) - 1))


@pytest.mark.parametrize("noise", [normal, skewed_and_shared])
def test_false_alarms_over_the_whole_table_are_rare_and_a_slowdown_is_found(noise):
    """benchmarks/false_alarms.py makes 2,000 of these simulations."""
    chooser, rounds, alarms, found = random.Random(1), 150, 0, 0

    def runs(slowdown):
        errors = [noise(chooser) for _ in range(10)]
        return [
            run_of({str(n): (n + 1) * (1 + error()) * (1 if n else slowdown) for n in range(100)})
            for error in errors
        ]

    for _ in range(rounds):
        changed = {row.name: row.verdict for row in compare(runs(1), runs(1.1)).passes if row.has_changed}
        found += changed.pop("0", None) == "slower"
        alarms += bool(changed)
    assert alarms <= 0.08 * rounds
    assert found >= 0.9 * rounds


def test_too_few_runs_and_equal_means_are_not_a_change():
    assert verdict([100], [200]) == verdict([100], [200, 201, 199]) == "not enough data"
    assert verdict([99, 100, 101], [98, 99, 101, 102]) == "no change"
    assert verdict([50, 100, 150], [60, 130, 200]) == "not enough data"


def test_a_large_difference_that_noise_could_explain_is_not_called_no_change():
    assert verdict([92, 100, 108], [77, 85, 93]) == "not enough data"
    assert verdict([94, 100, 106], [82, 88, 94]) == "not enough data"


def test_a_warning_that_every_run_gives_is_shown_once():
    runs = [replace(run_of({"p": 1}), warnings=(f"Timers take {n}% of it.", f"f{n}.c died.")) for n in (2, 3)]
    assert compare(runs, runs).warnings == ["Timers take 3% of it.", "f2.c died.", "f3.c died."]


def test_a_difference_of_one_step_of_the_clock_is_not_a_change():
    assert verdict([10] * 10, [20] * 10, step=10 * MS) == "not enough data"
    assert verdict([10] * 10, [50] * 10, step=10 * MS) == "slower"


def test_rows_are_ordered_by_effect_and_show_new_and_vanished_passes_and_counts():
    base = [run_of({"old": 30 + n, "same": 500 + n, "opt": 100 + n}, opt=4) for n in range(5)]
    new = [
        run_of({"fresh": 2 + n / 10, "same": 500 + n, "opt": 200 + n}, clock="cpu", opt=8) for n in range(5)
    ]
    result = compare(base, new)
    assert [(row.name, row.verdict, row.presence) for row in result.passes] == [
        ("opt", "slower", "both"),
        ("old", "faster", "vanished"),
        ("fresh", "slower", "new"),
        ("same", "no change", "both"),
    ]
    assert (result.passes[0].base_count, result.passes[0].new_count) == (4, 8)
    assert [row.name for row in decide(result, 5).failing] == ["(all passes)", "opt"]
    assert "unlike clocks" in result.warnings[0]


def test_a_tiny_pass_that_comes_and_goes_does_not_push_a_large_difference_off_the_page():
    base = [run_of({"opt": 100, "old": 1, "flicker": 0.01}), run_of({"opt": 120, "old": 3})]
    new = [run_of({"opt": 130}), run_of({"opt": 170})]
    (table,) = page(compare(base, new), top=2).tables
    assert [row.name for row in table.rows] == ["old", "opt"]


def test_bench_interleaves_keeps_its_runs_and_gates_as_compare_does(folder):
    write(
        "cc.py",
        """
        import sys, time, passtime
        print(sys.argv[1], file=open("order", "a"))
        print("noise on stdout")
        with passtime.timer("a|b"):
            time.sleep(float(sys.argv[1]))
        """,
    )
    commands = [f"{sys.executable} cc.py {seconds}" for seconds in (0.01, 0.3)]
    options = ["--fail-above", "500", "--format", "json"]
    bench = passtime("bench", *commands, "--runs", "5", "--prepare", "echo clean >>order", *options)
    assert (bench.returncode, by_name(json.loads(bench.stdout)["passes"])["a|b"]["verdict"]) == (1, "slower")
    order = Path("order").read_text().split()
    assert order[::2] == ["clean"] * 12
    assert all({order[at], order[at + 2]} == {"0.01", "0.3"} for at in range(1, 24, 4))

    sides = ["passtime-bench/*/base-*", "passtime-bench/*/new-*"]
    again = passtime("compare", *sides, *options)
    assert (again.returncode, json.loads(again.stdout)["passes"]) == (1, json.loads(bench.stdout)["passes"])
    assert passtime("compare", *reversed(sides), "--fail-above", "500%").returncode == 0
    assert "a\\|b" in passtime("compare", *sides, "--format", "markdown").stdout


def test_bench_of_one_command_gives_means(folder):
    result = passtime("bench", "true", "--runs", "2", "--format", "json")
    assert {row["new_ns"] for row in json.loads(result.stdout)["passes"]} == {None}
    assert "mean flat" in passtime("bench", "true", "--runs", "2").stdout


def test_a_build_that_fails_or_a_glob_without_matches_is_an_error(folder):
    failed = passtime("bench", "echo broken; exit 3")
    assert (failed.returncode, failed.stderr.endswith("failed with status 3.\nbroken\n")) == (2, True)
    assert passtime("compare", "none-*", "none-*").returncode == 2


def test_compare_pairs_the_runs_that_bench_kept_and_no_others(folder):
    for turn, ms in enumerate(range(100, 200, 20), start=1):
        for names, cost in ((["base", "a"], ms * MS), (["new", "b"], (ms + 5) * MS + turn)):
            for name in names:
                profile_of({"p": cost}).save(f"{name}-{turn:02}.passtime")
    assert passtime("compare", "base-*", "new-*", "--fail-above", 1).returncode == 1
    assert passtime("compare", "a-*", "b-*", "--fail-above", 1).returncode == 0
