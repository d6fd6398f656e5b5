"""passtime's own profile file."""

from typing import BinaryIO

from passtime.errors import InputError
from passtime.model import file, soundness
from passtime.model.frames import FormatError
from passtime.model.profile import Profile
from passtime.readers.unzipping import count_parsed

_PROCESS_BYTES = 512
"""What even an empty process takes in memory."""


def recognises(head: bytes) -> bool:
    return head.startswith(file.MAGIC)


def read(stream: BinaryIO, name: str = "-", inside: BinaryIO | None = None) -> Profile:
    """`inside` is the file that the stream comes out of. If that is gzip, both layers count as one."""
    try:
        header, processes = file.read(
            stream, lambda size: count_parsed(inside or stream, max(size, _PROCESS_BYTES))
        )
        profile = Profile(header.names(), processes, header.runs, set(header.versions), set(header.notices))
        soundness.check(profile)
    except OverflowError as error:
        raise InputError(f"{name}: the profile is damaged (an index points nowhere)") from error
    except FormatError as error:
        raise InputError(f"{name}: {error}") from error
    return profile
