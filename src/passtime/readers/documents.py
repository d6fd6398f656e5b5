"""The JSON formats that are decoded in one piece."""

from typing import BinaryIO, TypeVar

import msgspec

from passtime.model import limits
from passtime.readers.unzipping import count_parsed

_PART_BYTES = 1 << 20

_T = TypeVar("_T")


def text_of(stream: BinaryIO) -> str:
    """Compilers copy their command line into it as it is, in whatever encoding."""
    data = bytearray()
    while part := stream.read(_PART_BYTES):
        count_parsed(stream, len(part))
        limits.DOCUMENT_BYTES.check(len(data) + len(part))
        data += part
    return data.decode(errors="replace")


def decode(text: str, kind: type[_T]) -> _T:
    """Raises msgspec.DecodeError. The depth at which msgspec gives up varies, but is past the limit."""
    try:
        return msgspec.json.decode(text, type=kind)
    except RecursionError:
        raise limits.DOCUMENT_DEPTH.error() from None
