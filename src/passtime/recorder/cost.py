"""Measures what the timers cost in this process. binding/cost.h adds it up."""

import time

from passtime.recorder import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

SCOPE = "timer cost"
"""Of the note whose value is the cost beyond that of bare regions, in nanoseconds."""

# What the recorder's Python code costs, in calls of an empty function. binding/cost.h has the other prices.
GENERATOR_CALLS, SUBTASK_CALLS, TASK_CALLS, TRACED_CALL_CALLS, ADAPTER_CALLS = 20, 7, 6, 12, 16

_ROUNDS, _REPEATS = 5, 100


def calibrate(timer: "native.Timer") -> None:
    """`timer` is entered some hundred times, so it must be one that no report shows."""

    def enter_regions() -> None:
        for _ in range(_REPEATS):
            native.is_on()  # in place of the call that looks a timer up by its name
            with timer:
                pass

    def call() -> None:
        for number in range(_REPEATS):
            _nothing(number)

    native.set_unit_costs(_least_ns(enter_regions), _least_ns(call))


def charged(action: "Callable[..., T]", *arguments: object) -> "T":
    """Do something for the timers' sake, and add its CPU time to their cost."""
    start = time.thread_time_ns()
    try:
        return action(*arguments)
    finally:
        native.add_cost(time.thread_time_ns() - start)


def _nothing(value: int) -> int:
    return value


def _least_ns(loop: "Callable[[], None]") -> int:
    rounds = []
    for _ in range(_ROUNDS):
        start = time.perf_counter_ns()
        loop()
        rounds.append(time.perf_counter_ns() - start)
    return min(rounds) // _REPEATS
