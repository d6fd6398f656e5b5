"""How often `compare` and `history check` cry wolf, and how often they find a real slowdown.

The simulations are seeded, so their figures are the same on any machine. The real runs are not.
"""

import argparse
import json
import random
import subprocess
from collections import Counter
from collections.abc import Callable
from tempfile import TemporaryDirectory

import numpy as np
from measuring import EXAMPLES, PASSTIME, describe_machine
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import lfilter

from passtime.analysis.decisions.comparison import Comparison, compare
from passtime.analysis.decisions.gate import decide
from passtime.analysis.decisions.samples import WORK, Sample
from passtime.analysis.decisions.trends import history
from passtime.model.names import Pass

Noise = Callable[[Generator, int], NDArray[np.float64]]
"""Gives the factors by which each pass is off in each of some runs, in the order of their making."""

SLOWED = "0"
PASSES = 100
COSTS = 1e8 / (np.arange(PASSES) + 4)
"""The first pass, which is the one to be slowed, is 7.4% of the work. Those after the 26th are under 1%."""


def normal(chooser: Generator, runs: int) -> NDArray[np.float64]:
    """3% in each pass, on its own."""
    return chooser.normal(1, 0.03, (runs, PASSES))


def skewed_and_shared(chooser: Generator, runs: int) -> NDArray[np.float64]:
    """3% in each pass, a part of it shared with the others."""
    shared, own = chooser.exponential(1, (runs, 1)) - 1, chooser.exponential(1, (runs, PASSES)) - 1
    return 1 + 0.03 * (0.6 * shared + 0.8 * own)


def busy_machine(chooser: Generator, runs: int) -> NDArray[np.float64]:
    """20% in the machine's speed, which drifts and which passes feel unequally, and 2% in each pass."""
    drift = lfilter([0.6], [1, -0.8], chooser.normal(0, 0.2, runs + 20))[20:]
    return np.exp(
        np.outer(drift, 1 + 0.2 * np.sin(np.arange(PASSES))) + chooser.normal(0, 0.02, (runs, PASSES))
    )


def run_of(factors: list[float]) -> Sample:
    times = {Pass("cc", str(n)): round(1e6 * (n + 1) * factor) for n, factor in enumerate(factors)}
    return Sample(times=times, counts={}, resolutions={"cc": 1}, clocks=frozenset(["wall"]))


def simulate_bench(chooser: Generator, noise: Noise, runs: int, new_costs: NDArray[np.float64]) -> Comparison:
    """Each round has both sides, in a random order."""
    rounds = noise(chooser, 2 * runs).reshape(runs, 2, PASSES)
    first, keys = chooser.integers(0, 2, runs), [Pass("cc", str(n)) for n in range(PASSES)]

    def side(costs: NDArray[np.float64], places: NDArray[np.int64]) -> list[Sample]:
        rows = (costs * rounds[np.arange(runs), places]).astype(int).tolist()
        times = (dict(zip(keys, row, strict=True)) | {WORK: sum(row)} for row in rows)
        return [Sample(times=t, counts={}, resolutions={"cc": 1}, clocks=frozenset(["wall"])) for t in times]

    return compare(side(COSTS, first), side(new_costs, 1 - first), paired=True)


def simulate_comparisons(noise: Noise, runs: int, rounds: int) -> None:
    """A false alarm is any verdict of a change, for the whole or a pass. The gate is at 2%."""
    chooser, seen = np.random.default_rng(1), Counter[str]()
    for _ in range(rounds):
        same = simulate_bench(chooser, noise, runs, COSTS)
        seen["false alarms"] += any(row.has_changed for row in (same.whole, *same.passes))
        seen["false failures"] += decide(same, 2).outcome == "fail"
        for percent in (3.6, 10):
            costs = np.append(COSTS[0] * (1 + percent / 100), COSTS[1:])
            rows = simulate_bench(chooser, noise, runs, costs).passes
            seen[f"{percent}% in a pass found"] += any(
                r.name == SLOWED and r.verdict == "slower" for r in rows
            )
        uniform = decide(simulate_bench(chooser, noise, runs, 1.036 * COSTS), 2).outcome
        seen["3.6% in all fails"] += uniform == "fail"
        seen["3.6% in all passes the gate"] += uniform == "pass"
    figures = ", ".join(f"{label} {count / rounds:.1%}" for label, count in seen.items())
    print(f"compare, {noise.__name__}, {runs} runs a side: {figures}")


def simulate_histories(rounds: int) -> None:
    """200 commits of 50 passes, 2% noise, three commits that are slow all over, and 12 odd figures."""
    chooser, placed, others = random.Random(1), 0, 0
    for _ in range(rounds):
        first = chooser.randrange(10, 190)
        factors = [[chooser.gauss(1, 0.02) for _ in range(50)] for _ in range(200)]
        for commit in range(first, 200):
            factors[commit][0] *= 1.1
        for commit in chooser.sample(range(200), 3):
            factors[commit] = [1.4 * factor for factor in factors[commit]]
        for _ in range(12):
            chooser.choice(factors)[chooser.randrange(50)] *= 2
        changes = history("s", [(str(n), run_of(row)) for n, row in enumerate(factors)]).changes
        right = any(each.name == SLOWED and abs(int(each.commit) - first) <= 1 for each in changes)
        placed += right
        others += len(changes) > any(each.name == SLOWED for each in changes)
    print(f"history check: placed within one commit {placed}, anything else reported {others}, of {rounds}")


def bench_against_itself(clang: str, times: int) -> None:
    compile_ = f"{clang} -O2 -c {EXAMPLES / 'blocks/interp.c'} -o interp.o"
    alarms = 0
    for _ in range(times):
        with TemporaryDirectory() as folder:
            words = [*PASSTIME, "bench", compile_, compile_, "--format", "json"]
            data = json.loads(subprocess.check_output(words, cwd=folder, stderr=subprocess.DEVNULL))
        rows = data["passes"]
        alarms += any(row["verdict"] in ("slower", "faster") for row in (data["work"], *rows))
    print(f"bench of {clang} against itself, {len(rows)} passes: {alarms} of {times} raise an alarm")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--rounds", type=int, default=1000, help="Of each simulated comparison.")
    options = parser.parse_args()
    describe_machine()
    for noise in (normal, skewed_and_shared):
        simulate_comparisons(noise, 10, options.rounds)
    for runs in (5, 10, 30):
        simulate_comparisons(busy_machine, runs, options.rounds)
    simulate_histories(200)
    bench_against_itself(options.clang, 20)


if __name__ == "__main__":
    main()
