import json

import numpy as np
import pytest

from passtime.analysis.decisions.comparison import compare
from passtime.analysis.decisions.gate import decide
from passtime.analysis.decisions.repeatability import REPEATABILITY
from passtime.analysis.decisions.samples import WORK
from passtime.analysis.query import Query
from passtime.model.measures import INSTRUCTIONS
from passtime.model.names import Pass

from support.profiles import MS, profile_of
from support.running import by_name, passtime
from support.runs import COUNTED, run_with, saved_side

pytestmark = pytest.mark.usefixtures("folder")

WITHIN = REPEATABILITY[INSTRUCTIONS]
COSTS = np.concatenate([[3e7], 1e8 / np.arange(1, 41), np.geomspace(1e3, 1e5, 400)])
"""The first pass is 6% of the work, and 400 are tiny."""


def gated(base, new, *options):
    result = passtime("compare", saved_side("a", base), saved_side("b", new), *options, "--format", "json")
    return result.returncode, json.loads(result.stdout)


@pytest.mark.parametrize("slowest", [3.4, 30])
def test_a_compiler_that_is_slower_in_every_run_fails_however_many_passes_it_has(slowest):
    chance = np.random.default_rng(0)
    base, new = (
        [
            profile_of(
                {f"p{n}": round(s * 1e9 * share) for n, share in enumerate(chance.dirichlet([3] * 52))}
            )
            for s in side
        ]
        for side in ([1.1, 1.9, 1.2, 1.5, 2.0, 1.3], [2.2, 2.1, 2.9, 2.4, slowest, 4.4])
    )
    status, data = gated(base, new, "--fail-above", 2)
    assert (status, data["gate"], data["work"]["verdict"], data["runs_needed"]) == (1, "fail", "slower", None)


def test_a_pass_that_goes_from_3_to_4_microseconds_does_not_fail_a_faster_build():
    base, new = (
        [profile_of({"main": (ms + turn % 2) * MS, "tiny": tiny + turn}) for turn in range(6)]
        for ms, tiny in ((100, 3000), (70, 4000))
    )
    status, data = gated(base, new, "--fail-above", 2, "--require-verdict")
    assert (status, data["gate"], by_name(data["passes"])["tiny"]["verdict"]) == (0, "pass", "slower")


def test_a_pass_that_matters_fails_even_if_the_whole_is_faster():
    base, new = (
        [profile_of({"main": (ms + turn % 2) * MS, "small": small * MS + turn}) for turn in range(6)]
        for ms, small in ((100, 3), (70, 4))
    )
    status, data = gated(base, new, "--fail-above", 2)
    assert (status, {row["name"]: row["gate"] for row in data["passes"]}) == (
        1,
        {"main": "pass", "small": "fail"},
    )


def test_an_undecided_gate_says_so_and_exits_with_3_only_on_request():
    sides = [saved_side(side, (profile_of({"p": ms * MS}) for ms in (90, 100, 115))) for side in "ab"]
    lenient = passtime("compare", *sides, "--fail-above", 2)
    assert (lenient.returncode, lenient.stdout.startswith("Inconclusive")) == (0, True)
    assert "--clock instructions" in lenient.stdout
    strict = passtime("compare", *sides, "--fail-above", 2, "--require-verdict", "--format", "json")
    data = json.loads(strict.stdout)
    assert (strict.returncode, data["gate"]) == (3, "inconclusive")
    assert f"About {data['runs_needed']:,} runs a side" in strict.stderr
    ungated = json.loads(passtime("compare", *sides, "--format", "json").stdout)
    assert (ungated["gate"], ungated["runs_needed"]) == (None, None)
    misused = passtime("compare", *sides, "--require-verdict")
    assert (misused.returncode, "--fail-above" in misused.stderr) == (2, True)


def test_one_timed_run_a_side_decides_nothing():
    status, data = gated([profile_of({"p": MS})], [profile_of({"p": 9 * MS})], "--fail-above", 2)
    assert (status, data["gate"], data["runs_needed"]) == (0, "inconclusive", 10)


def test_a_build_in_which_nothing_was_measured_does_not_pass():
    assert (
        decide(compare([run_with([], "instructions")], [run_with([], "instructions")]), 5).outcome
        == "inconclusive"
    )


def test_no_number_of_runs_makes_up_for_a_coarse_clock_or_too_fine_a_threshold():
    coarse = [run_with([100 * MS], step=10 * MS)] * 5
    counted = [run_with(COSTS, "instructions")]
    for runs, percent in ((coarse, 2), (counted, 50 * WITHIN.whole)):
        decision = decide(compare(runs, runs), percent)
        assert (decision.outcome, decision.runs_needed) == ("inconclusive", None)


@pytest.mark.parametrize(("factor", "outcome"), [(1, "pass"), (1.15, "fail")])
def test_the_runs_that_are_said_to_be_needed_mostly_decide(factor, outcome):
    chance = np.random.default_rng(1)

    def gate(runs):
        sides = ([run_with([chance.normal(mean, 0.1) * 1e9]) for _ in range(runs)] for mean in (1, factor))
        return decide(compare(*sides), 5)

    needed = [first.runs_needed for first in (gate(5) for _ in range(60)) if first.outcome == "inconclusive"]
    assert len(needed) > 30
    assert np.median(needed) < 150
    assert sum(gate(runs).outcome == outcome for runs in needed) >= 0.7 * len(needed)


def counted_run(chance, costs, by_subject):
    """Two such runs can differ by nearly all that is allowed. Instructions only move between passes."""
    allowed = np.minimum(WITHIN.of_parts(costs, costs.sum()), costs)
    shares = chance.uniform(-1, 1, len(costs))
    shares -= np.average(shares, weights=allowed)
    costs = costs + 0.49 * allowed * shares / np.abs(shares).max()
    if not by_subject:
        return run_with(costs, "instructions")
    subjects = {str(n): round(cost) for n, cost in enumerate(costs)}
    return run_with({"all": costs.sum()}, "instructions", query=Query(by="function"), subjects=subjects)


@pytest.mark.parametrize("by_subject", [False, True])
@pytest.mark.parametrize("runs", [1, 2])
def test_counted_runs_pass_if_unchanged_and_fail_on_half_a_percent_in_one_row(runs, by_subject):
    chance, planted = np.random.default_rng(2), np.append(1.005 * COSTS[0], COSTS[1:])
    for _ in range(20):
        base, same, slower = (
            [counted_run(chance, c, by_subject) for _ in range(runs)] for c in (COSTS, COSTS, planted)
        )
        assert decide(compare(base, same), 0.25).outcome == "pass"
        assert [row.name for row in decide(compare(base, slower), 0.25).failing] == ["0"]


def test_a_counted_pass_that_does_not_repeat_is_judged_by_its_spread():
    base, new = (
        [run_with([1e9, cost], "instructions") for cost in side] for side in ([1e8, 1.2e8], [1.1e8, 1.3e8])
    )
    decision = decide(compare(base, new), 1)
    assert (decision.outcome, "1" in [row.name for row in decision.undecided]) == ("inconclusive", True)
    assert decision.runs_needed > 2


def test_one_row_can_be_judged_alone_however_small_it_is():
    result = compare(*([run_with({"big": 1e9, "small": cost}, "instructions")] for cost in (1e6, 2e6)))
    rows = (Pass("cc", "small"), Pass("cc", "big"), WORK, Pass("cc", "absent"), None)
    outcomes = [decide(result, 5, only=row).outcome for row in rows]
    assert outcomes == ["fail", "pass", "pass", "inconclusive", "pass"]


def test_instructions_are_shown_as_instructions_in_every_format():
    base, new = (
        profile_of({"Parse": 10**9, "Emit": cost}, source=COUNTED) for cost in (40_000_000, 40_200_000)
    )
    status, data = gated([base], [new], "--fail-above", 0.25)
    emit = data["passes"][0]
    assert (status, emit["base_ns"], emit["base_instructions"], emit["new_instructions"]) == (
        1,
        None,
        40_000_000,
        40_200_000,
    )
    assert data["warnings"] == []
    text, markdown, table = (
        passtime("compare", "a00.passtime", "b00.passtime", "--fail-above", 0.25, "--format", form)
        for form in ("text", "markdown", "csv")
    )
    verdict = "Failed: slower by more than 0.25%: Emit (+0.50%)."
    assert (text.stdout.splitlines()[0], markdown.stdout.splitlines()[0]) == (verdict, f"**{verdict}**")
    assert "40.0 M instr" in text.stdout
    heading, first, _ = table.stdout.splitlines()
    assert heading.startswith("tool,name,base_instructions,new_instructions,")
    assert (first.endswith(",fail"), table.stderr.startswith(verdict)) == (True, True)
