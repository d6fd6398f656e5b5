"""What a run on the instruction clock has counted, and what it has not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from signal import SIGILL

from msgspec.structs import replace

from passtime import procfs
from passtime.model.measures import INSTRUCTIONS
from passtime.model.process import Process, Source
from passtime.model.wording import some
from passtime.readers.spool.calls_file import Spool
from passtime.readers.spool.family import Member

CLOCK = "instructions"
_WHOLE = Source("Valgrind", CLOCK, resolution_ns=1, nested=True)
"""For a program without passes."""

_REASONS = {
    "sanitized": "a program with a sanitizer cannot run under Valgrind",
    "renamed": "it was started under a name that is not its own, which Valgrind cannot do",
    "native": "with target-cpu=native it would have compiled for the processor that Valgrind shows",
    "memory limit": "its memory is limited, as by `ulimit -v`, and Valgrind needs much more",
    "no temporary files": "Valgrind could not have written to its TMPDIR",
    "no start": "the Valgrind tool did not start",
}
_MOST_COUNTED = 1 << 56


def cost_of(member: Member) -> int:
    """The few instructions between a fork and the exec of a program that is not counted are left out."""
    return min(sum(member.instructions), _MOST_COUNTED) if member.is_counted or member.process.source else 0


def put_on_instruction_clock(process: Process) -> None:
    """Call this once it has all its rows. Its CPU time stays, and is that under Valgrind."""
    if process.source or process.calls.node:
        source = process.source or _WHOLE
        process.source, process.peak_bytes = replace(source, clock=CLOCK), None
    process.waiting_ns = process.queued_ns = process.blocked_ns = process.timer_cost_ns = None


def instruction_warnings(members: Sequence[Member], processes: Sequence[Process]) -> Iterator[str]:
    counted = {id(member.process) for member in members if member.is_counted}
    cpu_ns: Counter[str] = Counter()
    for process in processes:
        if id(process) not in counted:
            cpu_ns[process.program] += process.cpu_ns or 0
    refused = {(m.process.program, m.not_counted) for m in members if m.not_counted}
    for program, reason in refused:
        del cpu_ns[program]
        yield f"{program} was not counted: {_REASONS.get(reason, reason)}."
    if cpu_ns:
        yield (
            f"Not counted, and so not in work: {', '.join(sorted(cpu_ns))}. "
            "To count such a program, name it with --count."
        )
    died = [m.process for m in members if m.is_counted and (m.process.status is None or m.process.status < 0)]
    if programs := sorted({process.program for process in died if process.status == -SIGILL}):
        yield (
            f"{some(programs)} met an illegal instruction under Valgrind, which lacks some, such as AVX-512. "
            "Build it for a plainer processor, or use another clock."
        )
    elif died:
        yield f"{some(sorted({p.program for p in died}))} did not end normally, so its count falls short."


def timed_only(spools: Sequence[Spool]) -> Iterator[str]:
    """A library's recorder starts once before its program starts again under Valgrind, which is no loss."""
    counted = {(spool.pid, spool.birth) for spool in spools if spool.counts_instructions}
    timed = [spool for spool in spools if (spool.pid, spool.birth) not in counted]
    if programs := sorted({next(spool.notes("program"), "python") for spool in timed}):
        yield (
            f"The passes of {some(programs)} are left out, since its timers did not count instructions. "
            "It must run under Valgrind, and so cannot be static, and must have this release of passtime.h."
        )


def progress(members: Sequence[Member]) -> str:
    running = [m for m in members if m.is_counted and m.process.status is None]
    so_far = sum(map(cost_of, members)) + sum(map(_unlogged, running))
    names = [" ".join(filter(None, [m.process.program, m.process.file])) for m in running]
    return f"{INSTRUCTIONS.show(so_far)} so far" + (f", now in {some(names)}." if names else ".")


def _unlogged(member: Member) -> int:
    """include/passtime/instructions.h has the layout."""
    own, frozen, others = procfs.numbers_at(member.process.pid or 0, member.counts_address, 3) or (0, 0, 0)
    return max(min(own, frozen) + others - member.instructions[-1], 0)
