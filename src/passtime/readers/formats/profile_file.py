"""passtime's own profile file."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, TypeVar

from passtime.errors import InputError
from passtime.model import file, limits, soundness
from passtime.model.frames import FormatError
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.stored import stored
from passtime.model.tables import SubjectSums, Tags, Times
from passtime.readers.unzipping import count_parsed

_Table = TypeVar("_Table", Times, Tags)
_PROCESS_BYTES = 512
"""What even an empty process takes in memory."""


def recognises(head: bytes) -> bool:
    return head.startswith(file.MAGIC)


def read(stream: BinaryIO, name: str = "-", inside: BinaryIO | None = None) -> Profile:
    """`inside` is the file that the stream comes out of. If that is gzip, both layers count as one."""
    with _naming(name):
        header, processes, frames = file.read(
            stream, lambda size: count_parsed(inside or stream, max(size, _PROCESS_BYTES))
        )
        names, meter = header.names(), limits.Meter(limits.PROFILE)
        profile = Profile(names, processes, header.runs, set(header.versions), set(header.notices))
        profile.stored_sums = SubjectSums(Times(), Tags()) if frames else None
        soundness.check(profile)

    def table(frame: memoryview, kind: type[_Table]) -> _Table:
        with _naming(name):
            found = file.table_in(frame, kind, meter)
            soundness.check_subjects([found], names)
            return found

    owners: list[SubjectSums | Process] = [profile.stored_sums, *processes] if profile.stored_sums else []
    for owner, subjects, tags in zip(owners, frames[::2], frames[1::2], strict=True):
        owner.subjects = stored(Times, partial(table, subjects, Times))
        owner.tags = stored(Tags, partial(table, tags, Tags))
    return profile


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except OverflowError as error:
        raise InputError(f"{name}: the profile is damaged (an index points nowhere)") from error
    except (FormatError, limits.LimitError) as error:
        raise InputError(f"{name}: {error}") from error
