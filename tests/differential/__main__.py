"""The long form: `PYTHONPATH=tests python -m differential --count 2000 --seed 1`."""

import argparse
import shutil
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, repeat
from pathlib import Path

from differential.batches import INSTRUMENT, RUN, SAMPLE
from differential.cases import generate
from differential.comparing import LEAST_PROFILED, compare, explain, is_for_instrument

BATCH_SIZE = 50


def main():
    parser = argparse.ArgumentParser(description="Look for a command line whose result passtime changes.")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--case", type=int, nargs="+", help="run only the cases with these numbers")
    parser.add_argument("--only", choices=[RUN, SAMPLE, INSTRUMENT])
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--passtime", type=Path, default=Path(sys.executable).with_name("passtime"))
    options = parser.parse_args()

    drawn = list(islice(generate(options.seed), max(options.case) + 1 if options.case else options.count))
    drawn = [drawn[number] for number in options.case] if options.case else drawn
    cases = [case for case in drawn if all(map(shutil.which, case.programs))]
    if absent := sorted({name for case in drawn for name in case.programs if not shutil.which(name)}):
        print(f"{len(drawn) - len(cases):,} cases are left out. They need {', '.join(absent)}.")
    chosen = {RUN: cases, SAMPLE: cases, INSTRUMENT: list(filter(is_for_instrument, cases))}
    results = [try_all(chosen[way], way, options) for way in chosen if options.only in (None, way)]
    return 0 if all(results) else 1


def try_all(cases, way, options):
    batches = [cases[start : start + BATCH_SIZE] for start in range(0, len(cases), BATCH_SIZE)]
    totals = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for verdicts in pool.map(compare, batches, repeat(way), repeat(options.passtime.absolute())):
            for verdict in verdicts:
                totals.update(
                    profiled=verdict.is_profiled,
                    different=bool(verdict.differences),
                    unstable=bool(verdict.unstable),
                )
                if verdict.differences:
                    print(explain(verdict, way, options.seed), flush=True)
                if verdict.unstable:
                    print(
                        f"Case {verdict.case.number}: plain runs disagree on {verdict.unstable}.\n",
                        flush=True,
                    )
    outcome = "got counters" if way == INSTRUMENT else "were timed"
    print(
        f"{way}: {len(cases):,} cases ran, {totals['profiled']:,} {outcome}, "
        f"{totals['different']:,} differ, and {totals['unstable']:,} vary even without passtime.",
        flush=True,
    )
    is_enough = options.case or totals["profiled"] > len(cases) * LEAST_PROFILED[way]
    return is_enough and not totals["different"]


if __name__ == "__main__":
    sys.exit(main())
