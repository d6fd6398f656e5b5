"""The estimate of what a process's timers cost."""

from passtime.readers.spool.calls_file import Spool
from passtime.recorder import NOTE
from passtime.recorder.cost import SCOPE


def timer_cost_ns(spool: Spool, entries: int) -> int:
    """The bare regions, and what the recorder noted for wrappers, subjects and the like."""
    noted_ns = sum(name.value for name in spool.names if name.role == NOTE and name.scope == SCOPE)
    # A compiler with a stray pointer can write anything in a note.
    return entries * spool.region_cost_ns + min(max(noted_ns, 0), spool.cpu_ns, 1 << 56)
