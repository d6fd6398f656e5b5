"""The samples of one program's stacks. launch/preload/stack_file.c has their layout."""

import os
import struct
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from passtime.readers.spool.calls_file import SpoolError, header_of, records

FOLDER = "stacks"
NATIVE, PYTHON, TEXT = range(3)
NO_PASS, TRACE_MARK, NAMED_PASS = range(3)
"""The sources of a sample's pass. Any other is the start time of a recorder's file."""

_FRAME_RECORD, _SAMPLE_RECORD = 1, 2
_FRAME = struct.Struct("=qqiiihh")
_SAMPLE = struct.Struct("=qqqiiii")
_ENCODINGS = {1: "latin-1", 2: "utf-16", 4: "utf-32"}
"""By the bytes of a character in a Python string."""
_LONGEST_WEIGHT_NS = 1 << 45


class Frame(NamedTuple):
    kind: int
    name: str
    file: str
    address: int
    file_changed_ns: int


class Sample(NamedTuple):
    weight_ns: int
    source: int
    key: int
    line: int
    line_frame: int
    kept: int
    added: "array[int]"


class StackFile:
    """Raises SpoolError, as does `samples`."""

    def __init__(self, data: bytes) -> None:
        header = header_of(data)
        self.pid, self.birth = header.pid, header.birth
        self._data = data
        self.frames: list[Frame] = []
        self.sample_count = 0
        for kind, body in records(data):
            self.sample_count += kind == _SAMPLE_RECORD
            if kind == _FRAME_RECORD:
                self.frames.append(_frame(body))

    def samples(self) -> Iterator[Sample]:
        for kind, body in records(self._data):
            if kind == _SAMPLE_RECORD and len(body) >= _SAMPLE.size:
                weight_ns, source, key, line, line_frame, kept, count = _SAMPLE.unpack_from(body)
                added = array("I", body[_SAMPLE.size : _SAMPLE.size + 4 * count])
                highest = max(line_frame, key if source == NAMED_PASS else 0, *added, 0)
                if highest >= len(self.frames) or not 0 <= weight_ns < _LONGEST_WEIGHT_NS:
                    raise SpoolError("its file is damaged.")
                yield Sample(weight_ns, source, key, line, line_frame, kept, added)


def _frame(body: bytes) -> Frame:
    if len(body) < _FRAME.size:
        raise SpoolError("its file is damaged.")
    address, changed_ns, kind, name_size, file_size, name_width, file_width = _FRAME.unpack_from(body)
    texts = body[_FRAME.size :]
    name, file = _text(texts[:name_size], name_width), _text(texts[name_size:][:file_size], file_width)
    return Frame(kind, name, file, address, changed_ns)


def _text(data: bytes, width: int) -> str:
    return data.decode(_ENCODINGS[width], "replace") if width in _ENCODINGS else os.fsdecode(data)
