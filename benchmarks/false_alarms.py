"""How often `compare` and `history check` cry wolf, and how often they find a real slowdown.

The simulations are seeded, so their figures are the same on any machine. The real runs are not.
"""

import argparse
import json
import random
import subprocess
from collections.abc import Callable
from tempfile import TemporaryDirectory

from measuring import EXAMPLES, PASSTIME, describe_machine

from passtime.analysis.decisions.comparison import compare
from passtime.analysis.decisions.samples import Sample
from passtime.analysis.decisions.trends import history
from passtime.model.names import Pass

Noise = Callable[[random.Random], Callable[[], float]]
"""Begins a run, and gives the relative errors of its passes."""

SLOWED = "0"


def normal(chooser: random.Random) -> Callable[[], float]:
    return lambda: chooser.gauss(0, 0.03)


def skewed_and_shared(chooser: random.Random) -> Callable[[], float]:
    shared = chooser.expovariate(1) - 1
    return lambda: 0.03 * (0.6 * shared + 0.8 * (chooser.expovariate(1) - 1))


def run_of(factors: list[float]) -> Sample:
    times = {Pass("cc", str(n)): round(1e6 * (n + 1) * factor) for n, factor in enumerate(factors)}
    return Sample(times=times, counts={}, resolutions={"cc": 1}, clocks=frozenset(["wall"]))


def simulate_comparisons(noise: Noise, rounds: int) -> None:
    """100 passes, 10 runs a side, 3% noise."""
    chooser, alarms, found = random.Random(1), 0, 0

    def runs(slowdown: float) -> list[Sample]:
        errors = [noise(chooser) for _ in range(10)]
        return [run_of([(1 + error()) * (1 if n else slowdown) for n in range(100)]) for error in errors]

    for _ in range(rounds):
        base = runs(1)
        alarms += any(row.has_changed for row in compare(base, runs(1)).passes)
        found += any(r.name == SLOWED and r.verdict == "slower" for r in compare(base, runs(1.1)).passes)
    print(f"compare, {noise.__name__}: false alarms {alarms / rounds:.1%}, found {found / rounds:.1%}")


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
            rows = json.loads(subprocess.check_output(words, cwd=folder, stderr=subprocess.DEVNULL))["passes"]
        alarms += any(row["verdict"] in ("slower", "faster") for row in rows)
    print(f"bench of {clang} against itself, {len(rows)} passes: {alarms} of {times} raise an alarm")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", default="clang-19")
    options = parser.parse_args()
    describe_machine()
    for noise in (normal, skewed_and_shared):
        simulate_comparisons(noise, 2000)
    simulate_histories(200)
    bench_against_itself(options.clang, 20)


if __name__ == "__main__":
    main()
