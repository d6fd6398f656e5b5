"""The trace events of `passtime export`, which carry their profile."""

import binascii
import io
from typing import BinaryIO

from passtime.errors import InputError
from passtime.model.profile import Profile
from passtime.model.trace_file import BEFORE_PROFILE, FIRST_LINE
from passtime.readers import profile_file


def recognises(head: bytes) -> bool:
    """A copy that another program has written anew has other line breaks, and is read as any trace is."""
    return head.startswith((FIRST_LINE, FIRST_LINE.replace(b"\n", b"\r\n")))


def read(stream: BinaryIO, name: str) -> Profile:
    line = next((line for line in stream if line.startswith(BEFORE_PROFILE)), b"")
    encoded, closing, _ = line.removeprefix(BEFORE_PROFILE).partition(b'"')
    if not closing:
        raise InputError(f"{name}: the exported trace is cut off. Was it copied whole?")
    try:
        data = binascii.a2b_base64(encoded, strict_mode=True)
    except binascii.Error as error:
        raise InputError(f"{name}: the profile in the exported trace is damaged ({error}).") from error
    return profile_file.read(io.BytesIO(data), name)
