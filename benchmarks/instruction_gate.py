"""Whether a gate of 0.25%, with one counted run a side, catches 0.5% in one pass and nothing else.

    python benchmarks/instruction_gate.py [--tries N] [--rivals N]

The compiler is examples/calculator. Each side is a program of its own, under a name of its own. One has
a loop added to its emitter.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from instruction_clock import CALCULATOR, INCLUDE, by_pass, counted, spinning
from measuring import PASSTIME, describe_machine

FUNCTIONS, PLANTED_SHARE = 50, 0.005
EMIT = 'PASSTIME_SCOPE_ON("emit", "function", name);'


def build(name: str, extra_instructions: int) -> str:
    loop = f'long left = {extra_instructions}; asm volatile("1: sub $2, %0; jg 1b" : "+r"(left));'
    Path(f"{name}.cpp").write_text(
        CALCULATOR.read_text().replace(EMIT, EMIT + loop * bool(extra_instructions))
    )
    subprocess.run(["g++", "-O2", "-std=c++17", f"-I{INCLUDE}", f"{name}.cpp", "-o", name], check=True)
    return f"./{name} {FUNCTIONS}"


def gate(base: str, new: str) -> str:
    bench = [*PASSTIME, "bench", "--clock=instructions", "--fail-above=0.25", "--format=json", base, new]
    return str(json.loads(subprocess.run(bench, capture_output=True).stdout)["gate"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=20)
    parser.add_argument("--rivals", type=int, default=os.cpu_count())
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(tempfile.mkdtemp(dir=temporary))
        base, same = build("cc-old", 0), build("cc-same", 0)
        profile = counted(base)
        emit = by_pass(profile)["emit"]
        slower = build("cc-new", round(PLANTED_SHARE * emit / FUNCTIONS))
        print(f"emit is {emit / (profile.work_ns or 0):.1%} of work, and grows by", end=" ")
        print(f"{by_pass(counted(slower))['emit'] / emit - 1:.3%}")
        with spinning(options.rivals):
            for name, new in (("planted", slower), ("unchanged", same)):
                print(f"{name}: {dict(Counter(gate(base, new) for _ in range(options.tries)))}")


if __name__ == "__main__":
    main()
