"""passtime's own profile file."""

from typing import BinaryIO

from passtime.errors import InputError
from passtime.model import file, soundness
from passtime.model.profile import Profile


def recognises(head: bytes) -> bool:
    return head.startswith(file.MAGIC)


def read(stream: BinaryIO, name: str = "-") -> Profile:
    try:
        header, processes = file.read(stream)
        profile = Profile(header.names(), processes, header.runs, set(header.versions), set(header.notices))
        soundness.check(profile)
    except OverflowError as error:
        raise InputError(f"{name}: the profile is damaged (an index points nowhere)") from error
    except file.FormatError as error:
        raise InputError(f"{name}: {error}") from error
    return profile
