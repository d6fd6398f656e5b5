"""The intervals of a comparison agree with scipy's and with least squares, and use what runs share."""

import numpy as np
import pytest
from scipy import stats

from passtime.analysis.decisions import estimates
from passtime.analysis.decisions.comparison import compare
from passtime.analysis.decisions.gate import decide

from support.runs import run_with

COSTS = 1e8 / np.arange(4, 34)


def interval(found):
    margin = found.margins(0.05)
    return pytest.approx(np.array([found.change - margin, found.change + margin]))


@pytest.mark.parametrize("seed", range(5))
def test_intervals_are_welchs_and_students(seed):
    chance = np.random.default_rng(seed)
    base, new, fewer = (chance.normal(100, spread, (4, runs)) for spread, runs in ((1, 7), (3, 7), (9, 3)))
    welch = stats.ttest_ind(fewer, base, axis=1, equal_var=False)
    assert np.array(welch.confidence_interval()) == interval(estimates.independent(base, fewer))
    student = stats.ttest_rel(new, base, axis=1)
    assert np.array(student.confidence_interval()) == interval(estimates.paired(base, new))
    pooled = stats.ttest_ind(new[:, :1], base, axis=1)
    assert np.array(pooled.confidence_interval()) == interval(estimates.independent(base, new[:, :1]))


@pytest.mark.parametrize("seed", range(5))
def test_the_change_at_equal_speed_is_that_of_least_squares(seed):
    chance, side = np.random.default_rng(seed), np.repeat([0, 1], 8)
    slowness = chance.normal(1, 0.2, 16)
    costs = 100 * slowness + 5 * side + chance.normal(0, 1, 16)
    design = np.column_stack([side, slowness, np.ones(16)])
    (change, *_), (squares,), *_ = np.linalg.lstsq(design, costs, rcond=None)
    error = np.sqrt(squares / 13 * np.linalg.inv(design.T @ design)[0, 0])
    found = estimates.at_equal_speed(costs[None, :8], costs[None, 8:], slowness[None])
    assert (found.change[0], found.error[0]) == pytest.approx((change, error))


def on_a_busy_machine(chance, base_costs, new_costs, runs=12, shared=0.1):
    """Each run has a speed of its own, and each pass 1% of noise beside that."""
    sides = [
        [
            run_with(costs * chance.lognormal(0, shared) * chance.normal(1, 0.01, len(costs)))
            for _ in range(runs)
        ]
        for costs in (base_costs, new_costs)
    ]
    return compare(*sides, paired=True)


def changed(result):
    return {row.name: row.verdict for row in result.passes if row.has_changed}


def test_a_small_slowdown_of_one_pass_is_found_under_much_larger_noise_that_all_share():
    chance, slower = np.random.default_rng(1), np.append(1.036 * COSTS[0], COSTS[1:])
    results = [on_a_busy_machine(chance, COSTS, slower) for _ in range(40)]
    found = [row for result in results for row in result.passes if row.name == "0" and row.has_changed]
    assert len(found) >= 34
    assert np.median([row.change_ns / row.base_ns for row in found]) == pytest.approx(0.036, abs=0.004)
    assert all(np.mean(row.interval_ns) == pytest.approx(row.change_ns, abs=2) for row in found)


@pytest.mark.parametrize("passes", [3, 5, 30])
def test_one_large_pass_that_changes_does_not_smear_on_to_the_others(passes):
    chance = np.random.default_rng(2)
    base, new = (np.append(factor * 1e9, COSTS[1:passes]) for factor in (1, 1.5))
    tables = [changed(on_a_busy_machine(chance, base, new, runs=30)) for _ in range(30)]
    assert all(table["0"] == "slower" for table in tables)
    assert sum(len(table) > 1 for table in tables) <= 3


def test_a_pass_that_stays_as_it_was_is_not_slower_because_all_others_got_faster():
    chance, faster = np.random.default_rng(3), np.append(COSTS[0], 0.7 * COSTS[1:])
    results = [on_a_busy_machine(chance, COSTS, faster) for _ in range(30)]
    assert sum(decide(result, 2).outcome == "fail" for result in results) <= 1


@pytest.mark.parametrize(("factor", "outcomes"), [(1.1, {"fail", "inconclusive"}), (1.4, {"fail"})])
def test_a_slowdown_of_all_passes_is_not_taken_for_noise(factor, outcomes):
    chance = np.random.default_rng(4)
    results = [on_a_busy_machine(chance, COSTS, factor * COSTS) for _ in range(30)]
    assert {decide(result, 2).outcome for result in results} == outcomes


def test_false_alarms_are_rare_on_a_busy_machine():
    chance = np.random.default_rng(5)
    results = [on_a_busy_machine(chance, COSTS, COSTS, runs=6) for _ in range(300)]
    alarms = sum(result.whole.has_changed or bool(changed(result)) for result in results)
    assert stats.binomtest(alarms, 300, 0.05, alternative="greater").pvalue > 0.1


def test_pairing_cancels_drift():
    chance = np.random.default_rng(6)
    base, new = (
        [run_with([factor * speed * chance.normal(1, 0.003)]) for speed in np.linspace(1e9, 2e9, 8)]
        for factor in (1, 1.03)
    )
    assert compare(base, new, paired=True).whole.verdict == "slower"
    assert compare(base, new).whole.verdict == "not enough data"
