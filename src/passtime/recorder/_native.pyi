from collections.abc import Callable
from mmap import mmap
from types import FrameType
from typing import Any, Self

class Timer:
    """Times a pass for the length of a `with` block. Reusable, re-entrant and thread-safe."""

    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...
    def _on(self, subject: object, kind: str, /) -> Timer: ...
    def _for_wrappers(self) -> Timer:
        """The same timer, whose entries also add a wrapper's frame to the timers' cost."""

class Hook:
    """Calls `function` inside `timer`, then `after` with its result and arguments. It adds no frame."""

    def __init__(
        self,
        function: object,
        timer: Timer | None,
        after: Callable[[Any, Any], None] | None,
        kind: str | None = None,
        /,
    ) -> None: ...

def timer(name: str, subject: object = None, *, kind: str = "function", tool: str | None = None) -> Timer:
    """A context manager that charges its block to the pass `name`, and to `subject` if one is given."""

def count(name: str, amount: int = 1) -> None:
    """Add a whole number to a counter. Reports sum it over threads and processes."""

def make_timer(name: str, tool: str | None, role: int, task: Timer | None, /) -> Timer:
    """The one timer for these arguments."""

def note(scope: str, text: str, /) -> None:
    """Leave a warning or a fact for the reader of the spool."""

def report_times(
    tool: str, kind: str, subject: str | None, elapsed_ns: int, passes: list[tuple[object, ...]], /
) -> None:
    """Write a `pt_report_record` of include/passtime/spool.h, for this thread's open pass."""

def start(folder: bytes, program: str, check: Callable[[FrameType, str], None], /) -> None:
    """Record into `folder`. `check` is given the frames in which a region may have been suspended."""

def stop() -> None: ...
def is_on() -> bool: ...
def flush(final: bool, /) -> None:
    """Bring the file up to date for this thread. `final` says that the process is about to end."""

def instructions() -> int | None:
    """This thread's so far, under the instruction clock."""

def spool_path() -> str | None:
    """This process's file, which it keeps if the recording has failed since."""

def set_unit_costs(region_ns: int, call_ns: int, /) -> None:
    """What a bare region and a call of an empty function cost in this process and its forks."""

def add_cost(ns: int, /) -> None:
    """Add to what the timers have cost."""

def add_calls(calls: int, /) -> None:
    """The same, in calls of an empty function."""

def count_allocations() -> None:
    """From now on, charge what Python allocates to the innermost pass."""

def resume(saved: bytes, /) -> int:
    """Open the regions that `suspend` returned, without counting them. Returns the depth before that."""

def suspend(depth: int, /) -> bytes:
    """Close the regions beyond `depth`, and return them."""

def open_passes() -> list[str]:
    """This thread's, outermost first."""

def lend_frame(lends: bool, /) -> None:
    """Let this thread recurse one level deeper, or take that back. It works in Python 3.11 only."""

def on_collection(phase: str, info: dict[str, int], /) -> None:
    """For `gc.callbacks`."""

def address_of(memory: mmap, /) -> int: ...
def map_counters(memory: mmap, folder: bytes, name: str, description: bytes, keeps_values: bool, /) -> int:
    """As `pt_map_counters` in include/passtime/counters.h."""
