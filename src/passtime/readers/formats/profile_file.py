"""passtime's own profile file."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, TypeVar

from passtime.errors import InputError
from passtime.model import file, limits, soundness
from passtime.model.frames import FormatError, StoredFrames
from passtime.model.names import Names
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
        header, processes, tables = file.read(
            stream, lambda size: count_parsed(inside or stream, max(size, _PROCESS_BYTES))
        )
        profile = Profile(header.names(), processes, header.runs, set(header.versions), set(header.notices))
        if tables:
            profile.stored_sums = SubjectSums(Times(), Tags())
            table = partial(_table, tables, profile.names, name)
            for at, owner in enumerate[SubjectSums | Process]([profile.stored_sums, *processes]):
                owner.subjects = stored(Times, partial(table, 2 * at, Times))
                owner.tags = stored(Tags, partial(table, 2 * at + 1, Tags))
        soundness.check(profile)
    return profile


def _table(tables: StoredFrames, names: Names, name: str, number: int, kind: type[_Table]) -> _Table:
    with _naming(name):
        found = file.decode_frame(tables.reader(number), kind)
        soundness.check_subjects([found], names)
        return found


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except OverflowError as error:
        raise InputError(f"{name}: the profile is damaged (an index points nowhere)") from error
    except (FormatError, limits.LimitError) as error:
        raise InputError(f"{name}: {error}") from error
