"""The trace events of `passtime export`, which carry their profile."""

import binascii
import io
from typing import TYPE_CHECKING, BinaryIO

from passtime.errors import InputError
from passtime.model.profile import Profile
from passtime.model.trace_file import BEFORE_PROFILE, FIRST_LINE
from passtime.readers.formats import profile_file

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_PART_BYTES = 64 << 10
_MARK = b"\n" + BEFORE_PROFILE


def recognises(head: bytes) -> bool:
    """A copy that another program has written anew has other line breaks, and is read as any trace is."""
    return head.startswith((FIRST_LINE, FIRST_LINE.replace(b"\n", b"\r\n")))


def read(stream: BinaryIO, name: str) -> Profile:
    try:
        return profile_file.read(io.BufferedReader(_Carried(stream, name)), name, inside=stream)
    except binascii.Error as error:
        raise InputError(f"{name}: the profile in the exported trace is damaged ({error}).") from error


class _Carried(io.RawIOBase):
    """The profile file, decoded as it is read."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name = stream, name
        seen = b""
        while _MARK not in seen:
            seen = seen[-len(_MARK) :] + self._more()
        self._text = seen.partition(_MARK)[2]
        self._decoded = io.BytesIO()

    def readinto(self, buffer: "WriteableBuffer") -> int:
        while not (size := self._decoded.readinto(buffer)) and not self._text.startswith(b'"'):
            if (end := self._text.find(b'"')) < 0:
                end = len(self._text) // 4 * 4
            self._decoded = io.BytesIO(binascii.a2b_base64(self._text[:end], strict_mode=True))
            self._text = self._text[end:]
            if not self._text.startswith(b'"'):
                self._text += self._more()
        return size

    def readable(self) -> bool:
        return True

    def _more(self) -> bytes:
        if part := self._stream.read(_PART_BYTES):
            return part
        raise InputError(f"{self._name}: the exported trace is cut off. Was it copied whole?")
