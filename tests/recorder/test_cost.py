"""The timers' cost in a report, against the CPU time that they add to the same code without them."""

import sys
import time
from statistics import median

import pytest

import passtime
from passtime.adapters import wrapping
from passtime.recorder import native
from passtime.recorder.wrapper import wrap_in_place

from support.running import run, write

CALLS = 20_000
TASK = passtime.Task("optimize")


def leaf(value):
    return value


def few(count):
    yield from range(count)


class Node:
    def __init__(self, size):
        self.size = size

    def __str__(self):
        return " ".join(map(str, range(self.size)))


def in_place(function):
    copy = type(function)(function.__code__, function.__globals__)
    wrap_in_place(copy, passtime.timer("rule"))
    return copy


def calling(function, argument=1):
    def loop():
        for _ in range(CALLS):
            function(argument)

    return loop


def draining(generator, length):
    def loop():
        for _ in range(CALLS // length):
            for _ in generator(length):
                pass

    return loop


def block(statement, calls=CALLS, consume=None):
    """A loop with and without `with statement:`."""
    loops = []
    for body in ("pass", f"with {statement}: pass"):
        scope = {"passtime": passtime, "TASK": TASK, "NODE": Node(200), "NAMES": list(map(str, range(calls)))}
        end = "yield" if consume else ""
        exec(f"def loop():\n for name in NAMES:\n  {body}\n {end}", scope)
        loops.append((lambda loop=scope["loop"]: consume(loop())) if consume else scope["loop"])
    return loops


CASES = {
    "bare": lambda: block("passtime.timer('a')"),
    "bare, in a generator": lambda: block("passtime.timer('a')", consume=list),
    "one subject": lambda: block("passtime.timer('a', subject='f')"),
    "new subjects": lambda: block("passtime.timer('a', subject=name)"),
    "a subject that is slow to name": lambda: block("passtime.timer('a', subject=NODE)", 500),
    "task": lambda: block("TASK"),
    "subtask": lambda: block("TASK.subtask('inline')"),
    "decorator": lambda: (calling(leaf), calling(passtime.timed(leaf))),
    "rule": lambda: (calling(leaf), calling(in_place(leaf))),
    "rule on a built-in": lambda: (calling(abs), calling(native.Hook(abs, passtime.timer("abs"), None))),
    "adapter": lambda: (calling(leaf), calling(wrapping.timed(leaf, lambda _: passtime.timer("a")))),
    "short generators": lambda: (draining(few, 1), draining(passtime.timed(few), 1)),
    "long generators": lambda: (draining(few, 100), draining(passtime.timed(few), 100)),
    "decorating": lambda: (lambda: None, lambda: [passtime.timed(leaf) for _ in range(500)]),
}


def cpu_ns(loop):
    start = time.thread_time_ns()
    loop()
    return time.thread_time_ns() - start


def shown_over_added(plain, timed):
    with passtime.record() as recording:
        added_ns = cpu_ns(timed) - cpu_ns(plain)
    return recording.profile.processes[0].timer_cost_ns / added_ns


@pytest.mark.slow_after_first
@pytest.mark.parametrize("case", CASES)
def test_each_kind_of_timer_is_priced_within_a_factor_of_two(case):
    plain, timed = CASES[case]()
    assert 0.5 < median(shown_over_added(plain, timed) for _ in range(9)) < 2


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("where", ["in a module", "in the main script"])
def test_wrapping_many_functions_is_part_of_the_cost(where):
    count = 3000 if where == "in a module" else 150
    functions = "".join(f"def pass_{n}(tree_{n}): pass\n" for n in range(count))
    write("passes.py", functions)
    write("mycc.py", "import passes" if where == "in a module" else functions)

    def figures(*flags):
        data = run(sys.executable, "mycc.py", flags=flags).json
        return data["cpu_ns"], data["timer_cost_ns"]

    plain_ns, _ = figures()
    timed_ns, shown_ns = figures("--timer", "passes:*" if where == "in a module" else "mycc:*")
    assert 0.5 < shown_ns / (timed_ns - plain_ns) < 2
