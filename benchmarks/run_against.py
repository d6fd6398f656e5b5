"""The CPU time of native compiles under this passtime, against the same under another installation.

    python benchmarks/run_against.py path/to/other/passtime [--rounds N]

The two run at once on one core, so that whatever slows the machine slows both. passtime's own process counts.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from measuring import EXAMPLES, PASSTIME, describe_machine, ratio, usage_of

RUST = "pub fn f(s: &str) -> usize { s.split(' ').collect::<std::collections::BTreeSet<_>>().len() }"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--rounds", type=int, default=6)
    options = parser.parse_args()
    describe_machine()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    include = subprocess.check_output([*PASSTIME, "--include-dir"], text=True).strip()
    large = f"-std=c++17 -O2 -I{include} -c {EXAMPLES}/calculator/calculator.cpp"
    small = f"-O2 -c {EXAMPLES}/blocks/sort.c"
    builds = {
        "clang, C++": (2, f"clang++-19 {large}"),
        "clang, small C files": (20, f"clang-19 {small}"),
        "GCC, C++": (2, f"g++ {large}"),
        "GCC, small C files": (20, f"gcc {small}"),
        "rustc": (3, "rustc -O --crate-type=lib words.rs"),
        "trivial processes": (1000, "/bin/true"),
    }
    programs = [Path(sys.executable).with_name("passtime"), options.other.absolute()]
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(len(programs)) as pool:
        folders = [Path(temporary, name) for name in ("this", "other")]
        for folder in folders:
            folder.mkdir()
            (folder / "words.rs").write_text(RUST)
        for name, (count, command) in builds.items():
            loop = ["run", "--", "sh", "-c", f"for _ in $(seq {count}); do {command}; done"]
            once = partial(pool.map, usage_of, [[program, *loop] for program in programs], folders)
            _, *rounds = [[usage.cpu for usage in once()] for _ in range(options.rounds + 1)]
            this, other = zip(*rounds, strict=True)
            print(f"{name:22} {median(other):5.1f} s under the other, times {ratio(this, other)} under this")


if __name__ == "__main__":
    main()
