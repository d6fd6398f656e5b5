"""How much block counters slow four programs, beside LLVM's own two kinds of counter.

    python benchmarks/blocks.py [--clang clang-19] [--rounds 15]

passtime's counters are in their mapped files, as under `run`. Increments are counted, not timed.
"""

import argparse
import os
import tempfile
from math import prod
from pathlib import Path

from measuring import EXAMPLES, PASSTIME, describe_machine, ratio, side_by_side, usage_of

import passtime

PROGRAMS = ["interp", "sort", "matmul", "recurse"]


def builds(clang: str) -> dict[str, list[str]]:
    counted = [*PASSTIME, "instrument", "--counters"]
    return {
        "plain": [clang],
        "tree": [*counted, "tree", "--", clang],
        "fast": [*counted, "fast", "--", clang],
        "every-block": [*counted, "every-block", "--", clang],
        "-fprofile-generate": [clang, "-fprofile-generate"],
        "-fprofile-instr-generate": [clang, "-fprofile-instr-generate"],
    }


def increments(program: Path) -> int:
    usage_of([*PASSTIME, "run", "--blocks", "--", program], program.parent)
    blocks = passtime.load(program.parent / "profile.passtime").processes[0].blocks
    return sum(function.increments for function in blocks.functions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        folder, kinds = Path(temporary), builds(options.clang)
        paths = {(name, kind): folder / f"{name}.{kind}" for name in PROGRAMS for kind in kinds}
        for (name, kind), path in paths.items():
            usage_of([*kinds[kind], "-O2", EXAMPLES / f"blocks/{name}.c", "-o", path])
        for name in PROGRAMS:
            tree, every = increments(paths[name, "tree"]), increments(paths[name, "every-block"])
            print(f"{name}: {tree:,} increments, {tree / every:.2f} of a counter in every block")
        os.environ["PASSTIME_BLOCKS"] = temporary
        times = {}
        for name in PROGRAMS:
            own = side_by_side([[paths[name, kind]] for kind in kinds], [folder] * len(kinds), options.rounds)
            times |= {(name, kind): each for kind, each in zip(kinds, own, strict=True)}

    def mean_of_programs(kind: str) -> list[float]:
        rounds = zip(*(times[name, kind] for name in PROGRAMS), strict=True)
        return [prod(each) ** (1 / len(PROGRAMS)) for each in rounds]

    print("CPU time against the plain program (95% interval)")
    for kind in list(kinds)[1:]:
        each = "  ".join(f"{name} {ratio(times[name, kind], times[name, 'plain'])[:4]}" for name in PROGRAMS)
        print(f"{kind:25} {ratio(mean_of_programs(kind), mean_of_programs('plain'))}  {each}")


if __name__ == "__main__":
    main()
