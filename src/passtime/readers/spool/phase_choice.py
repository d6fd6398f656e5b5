"""Finds a program's phases in its stacks: the calls below its driver that together hold the time.

    main > compile > parse > ...        `main` and `compile` hold nearly all the time: they are drivers.
    main > compile > check > ...        The functions that drivers call are the phases.
    main > compile > check > compile > parse      This is `parse`: the innermost driver decides.

A large phase becomes a driver in its turn if it splits into several and is not recursive. A recursive
function walks a tree, and what it calls are cases, not phases.
"""

from collections import Counter
from collections.abc import Callable, Mapping

Stack = tuple[int, ...]
"""Functions, outermost first."""

_DRIVER_SHARE = 0.95
_SPLIT_SHARE = 0.3
_BESIDE_LARGEST, _IN_CALLEES = 0.08, 0.92
"""Of a phase that is split, so much must be in other parts than the largest, and so much in all its parts."""
_RECURSIVE_SHARE = 0.5
"""A driver is entered again too, for each module that is imported. But most stacks show it only once."""
_LEAST_SHARE = 0.015
_CALLED_BY_DRIVERS = 0.5
"""A function that has less of its time straight below a driver is a helper of other phases."""
_MOST_PHASES = 16


def choose_phases(
    stacks: Mapping[Stack, int], can_be_phase: Callable[[int], bool], least_ns: int
) -> set[int]:
    """`stacks` has the time of each."""
    total, cumulative, recursive = sum(stacks.values()), Counter[int](), Counter[int]()
    named = Counter[Stack]()
    for stack, ns in stacks.items():
        named[tuple(filter(can_be_phase, stack))] += ns
    for stack, ns in named.items():
        for function, times in Counter(stack).items():
            cumulative[function] += ns
            recursive[function] += ns * (times > 1)
    walkers = {function for function, ns in recursive.items() if ns > _RECURSIVE_SHARE * cumulative[function]}
    drivers = _down_to_fork(named, set(), total)
    kept: set[int] = set()
    while large := [
        f for f, ns in _callees(named, drivers).most_common() if ns > _SPLIT_SHARE * total and f not in kept
    ]:
        inside = {stack: ns for stack, ns in named.items() if _callee(stack, drivers) == large[0]}
        more = _down_to_fork(inside, drivers | {large[0]}, sum(inside.values()))
        parts, whole = _callees(inside, more), sum(inside.values())
        beside_largest = parts.total() - max(parts.values(), default=0)
        is_telling = beside_largest >= _BESIDE_LARGEST * whole and parts.total() >= _IN_CALLEES * whole
        if is_telling and walkers.isdisjoint(more - drivers):
            drivers = more
        else:
            kept.add(large[0])
    return {
        function
        for function, ns in _callees(named, drivers).most_common(_MOST_PHASES)
        if ns
        >= max(
            least_ns,
            _LEAST_SHARE * total,
            0 if function in walkers else _CALLED_BY_DRIVERS * cumulative[function],
        )
    }


def _down_to_fork(stacks: Mapping[Stack, int], drivers: set[int], total: int) -> set[int]:
    """With each further function that holds nearly all of the time, unless it spends most of that itself."""
    callees = _callees(stacks, drivers)
    while callees and (largest := callees.most_common(1)[0])[1] >= _DRIVER_SHARE * total:
        callees = _callees(stacks, drivers | {largest[0]})
        if callees.total() < total / 2:
            break
        drivers = drivers | {largest[0]}
    return drivers


def _callees(stacks: Mapping[Stack, int], drivers: set[int]) -> Counter[int]:
    found = Counter[int]()
    for stack, ns in stacks.items():
        if (function := _callee(stack, drivers)) is not None:
            found[function] += ns
    return found


def _callee(stack: Stack, drivers: set[int]) -> int | None:
    """What the innermost driver has called."""
    callee = None
    for function in reversed(stack):
        if function in drivers:
            break
        callee = function
    return callee
