"""The JSON formats that are decoded in one piece."""

from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, TypeVar

import msgspec

from passtime.errors import InputError
from passtime.model import limits
from passtime.readers.unzipping import count_parsed

_PART_BYTES = 1 << 20

_T = TypeVar("_T")


def read(
    stream: BinaryIO, name: str, kind: type[_T], complaint: str, repair: Callable[[str], str] | None = None
) -> _T:
    """`complaint` has `{}` for the cause of an error. `repair` is tried on text that does not decode."""
    text = _text_of(stream)
    try:
        if repair:
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(text, type=kind)
            text = repair(text)
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise InputError(f"{name}: {complaint.format(error)}") from error
    except RecursionError:  # The depth at which msgspec gives up varies, but is past the limit.
        raise limits.DOCUMENT_DEPTH.error() from None


def _text_of(stream: BinaryIO) -> str:
    """Compilers copy their command line into it as it is, in whatever encoding."""
    data = bytearray()
    while part := stream.read(_PART_BYTES):
        count_parsed(stream, len(part))
        limits.DOCUMENT_BYTES.check(len(data) + len(part))
        data += part
    return data.decode(errors="replace")
