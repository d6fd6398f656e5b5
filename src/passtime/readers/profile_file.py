"""passtime's own profile file."""

from typing import BinaryIO

from passtime.model import file, soundness
from passtime.model.profile import Profile


def recognises(head: bytes) -> bool:
    return head.startswith(file.MAGIC)


def read(stream: BinaryIO) -> Profile:
    header, processes = file.read(stream)
    try:
        names = header.names()
    except OverflowError as error:
        raise file.FormatError("the profile is damaged (an index points nowhere)") from error
    profile = Profile(names, processes, header.runs, set(header.versions), set(header.notices))
    soundness.check(profile)
    return profile
