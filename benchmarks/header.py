"""What a scope of passtime.h costs, against two bare calls of clock_gettime."""

import argparse
import subprocess
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import PASSTIME, describe_machine, interleave, ratio

PEER = "two clock_gettime calls"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    describe_machine()
    include = subprocess.check_output([*PASSTIME, "--include-dir"], text=True).strip()
    with TemporaryDirectory() as folder:
        source = Path(__file__).with_name("scope.c").absolute()
        subprocess.run([options.cc, "-O2", "-I", include, source, "-o", "scope"], cwd=folder, check=True)

        def ns(*words: str) -> float:
            return float(subprocess.check_output(words, cwd=folder, stderr=subprocess.DEVNULL))

        run = [*PASSTIME, "run", "--"]
        contenders = {
            PEER: partial(ns, "./scope", "clocks"),
            "a scope": partial(ns, *run, "./scope", "scope"),
            "a scope with a subject": partial(ns, *run, "./scope", "subject"),
            "a scope, off": partial(ns, "./scope", "scope"),
        }
        results = interleave(contenders, options.rounds)
    for name, values in results.items():
        print(f"{name}: {median(values):.1f} ns, times {ratio(values, results[PEER])}")


if __name__ == "__main__":
    main()
