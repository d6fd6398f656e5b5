"""Finds `with` blocks that are suspended behind the recorder's back, and warns of them.

A block that spans a `yield` or an `await` stays on its thread's stack while other code runs, unless what
drives it takes it off. `stepping` does that; a `for` loop or another event loop does not.
"""

from passtime.recorder import standard_library, warn
from passtime.recorder.wrapper import SUSPENDABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

_CAREFUL_DRIVERS = {"passtime.recorder.stepping", "asyncio.events", "asyncio.tasks"}
_EXITS = {"__exit__", "__aexit__"}


class _Lines:
    """Where a function can be suspended, by line number."""

    def __init__(self, code: "CodeType") -> None:
        dis, pairwise = standard_library.load("dis"), standard_library.load("itertools").pairwise
        self.code = code  # keeps its id from being reused
        self.delegating: set[int | None] = set()
        """Lines with an `await` or a `yield from`."""
        self.suspending: set[int | None] = set()
        """Lines of `with` statements that hold any kind of suspension."""
        self.yielding: set[int | None] = set()
        """Those of them that hold a plain `yield`."""
        instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
        handlers = dis.Bytecode(code).exception_entries
        with_lines = {
            first.offset: second.positions and second.positions.lineno
            for first, second in pairwise(instructions)
            if second.opname == "WITH_EXCEPT_START"
        }
        for previous, instruction in pairwise(instructions):
            if instruction.opname != "YIELD_VALUE":
                continue
            if previous.opname == "SEND":
                self.delegating.add(previous.positions and previous.positions.lineno)
            # Each handler lies in the range of the next one out.
            offset, enclosing = instruction.offset, set()
            while targets := [h.target for h in handlers if h.start <= offset < h.end]:
                if (offset := targets[0]) in enclosing:
                    break
                enclosing.add(offset)
            lines = {with_lines[handler] for handler in enclosing if handler in with_lines}
            self.suspending |= lines
            if previous.opname != "SEND":
                self.yielding |= lines


_known: dict[int, _Lines] = {}


def check(frame: "FrameType", name: str) -> None:
    """Called with the frame that has just left the pass `name`."""
    site = _unsafe_site(frame)
    if site is not None:
        place = f"{site.f_code.co_filename.rpartition('/')[2]}:{site.f_lineno}"
        warn(
            f"The pass {name!r} spans a yield or an await at {place}, so it is also charged for what ran "
            "while it was suspended. Put @passtime.timed on that function, or narrow the `with` block."
        )


def _unsafe_site(frame: "FrameType | None") -> "FrameType | None":
    while frame is not None:
        caller = frame.f_back
        # Inside another context manager, it is that one's `with` block that counts.
        if frame.f_code.co_name in _EXITS or (
            frame.f_code.co_flags & SUSPENDABLE and caller and _is_contextlib_exit(caller)
        ):
            frame = caller
        elif frame.f_lineno in _lines(frame, "suspending") and not _is_driven_carefully(frame):
            return frame
        else:
            break
    return None


def _is_contextlib_exit(frame: "FrameType") -> bool:
    return frame.f_code.co_name in _EXITS and frame.f_globals.get("__name__") == "contextlib"


def _is_driven_carefully(frame: "FrameType") -> bool:
    driver = frame.f_back
    # `async for` delegates its waits to the event loop, but handles the values itself.
    yields_to_consumer = frame.f_code.co_flags & 0x200 and frame.f_lineno in _lines(frame, "yielding")
    while driver is not None and not yields_to_consumer and driver.f_lineno in _lines(driver, "delegating"):
        driver = driver.f_back
    return driver is not None and driver.f_globals.get("__name__") in _CAREFUL_DRIVERS


def _lines(frame: "FrameType", which: str) -> "set[int | None]":
    code = frame.f_code
    if not code.co_flags & SUSPENDABLE:
        return set()
    if id(code) not in _known:
        _known[id(code)] = _Lines(code)
    lines: set[int | None] = getattr(_known[id(code)], which)
    return lines
