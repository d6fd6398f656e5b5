"""The cost of one region, against codetiming's in the same run.

python benchmarks/timers.py
"""

import time
from collections.abc import Callable
from contextlib import nullcontext
from statistics import median

import codetiming
from measuring import describe_machine, interleave, ratio

import passtime

REGIONS, ROUNDS = 100_000, 30

REUSED = passtime.timer("pass")
PEER = codetiming.Timer("pass", logger=None)


def plain() -> None:
    pass


timed = passtime.timed(plain)
SCOPE = {"REUSED": REUSED, "PEER": PEER, "timer": passtime.timer, "plain": plain, "timed": timed}


def contender(statement: str, on: bool = False) -> Callable[[], float]:
    scope = dict(SCOPE)
    exec(f"def loop():\n for _ in range({REGIONS}):\n  {statement}", scope)

    def measure() -> float:
        codetiming.Timer.timers.clear()
        with passtime.record() if on else nullcontext():
            start = time.perf_counter_ns()
            scope["loop"]()
            return (time.perf_counter_ns() - start) / REGIONS

    return measure


def main() -> None:
    describe_machine()
    results = interleave(
        {
            "loop": contender("pass"),
            "call": contender("plain()"),
            "codetiming, reused": contender("with PEER: pass"),
            "reused timer": contender("with REUSED: pass", on=True),
            'timer("name")': contender("with timer('pass'): pass", on=True),
            "with a subject": contender("with timer('pass', subject='f'): pass", on=True),
            "@timed": contender("timed()", on=True),
            "reused timer, off": contender("with REUSED: pass"),
            'timer("name"), off': contender("with timer('pass'): pass"),
            "@timed, off": contender("timed()"),
        },
        ROUNDS,
    )
    loop, call = min(results.pop("loop")), min(results.pop("call"))
    costs = {name: [ns - (call if "@" in name else loop) for ns in each] for name, each in results.items()}
    print(f"{'':20} {'ns':>6}  times cheaper than codetiming (95% interval)")
    for name, each in costs.items():
        print(f"{name:20} {median(each):6.0f}  {ratio(costs['codetiming, reused'], each)}")


if __name__ == "__main__":
    main()
