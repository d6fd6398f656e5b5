"""Finds compilers' reports in build logs. Each text format is a `Scanner`, and one pass serves them all.

Most of a log is of no interest, so it is never split into lines. It is searched a block at a time for each
scanner's triggers, and lines are cut out only from a trigger on, for as long as that scanner asks for more.
"""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, ClassVar, Protocol

from passtime.model.file import FormatError
from passtime.model.profile import Profile

_BLOCK_CHARACTERS = 1 << 20
_GZIP = b"\x1f\x8b"
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)")
_STAMP = re.compile(
    r"""
    (?: [^\t]*\t[^\t]*\t\ufeff? )?                      # job and step, from `gh run view --log`
    \[? (?: \d{4}-\d\d-\d\d[T\ ] | [A-Z][a-z]{2}\ [\ \d]\d\  )?
    \d\d:\d\d:\d\d (?:[.,]\d+)? (?:Z|[+-]\d\d:?\d\d)? \]?
    (?: \ [0-9a-f]{2}[OE]\+? )?                         # GitLab's stream
    (?: [\ \t] | $ )
    | \#\d+\ \d+\.\d+ (?: \  | $ )                      # docker build
    | \[\ *\d+(?:\.\d+)?s?\]\                           # seconds since the start
    """,
    re.VERBOSE,
)


class Scanner(Protocol):
    """Reads one format's reports out of one log, into the profile that it was made with."""

    triggers: ClassVar[tuple[str, ...]]
    """Literal texts, one of which is in the first line of any report. Each costs a search of the log."""

    def feed(self, line: str, number: int) -> bool:
        """Take a line that has a trigger or that was asked for, and return whether the next is wanted too.

        The line has no ending, colour codes or timestamp. It may be another program's.
        """

    def finish(self) -> None:
        """The log has ended. Use what is safe of any open report, and warn with `name:line`."""


ScannerFactory = Callable[[Profile, str], Scanner]
"""Takes the profile to add to, and the log's name for warnings."""


def may_be_log(head: bytes) -> bool:
    """Whether a file that starts so is text. Only reading it all tells whether it holds a report."""
    if head.startswith(_GZIP):
        try:
            head = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, len(head))
        except zlib.error:
            return False
    return "\0" not in head.decode(json.detect_encoding(head), "replace")


def read(stream: BinaryIO, name: str, factories: Iterable[ScannerFactory]) -> Profile:
    """Every report in a log, which may be gzipped. The profile has no processes if there is none."""
    profile = Profile()
    feeders = [_Feeder(factory(profile, name)) for factory in factories]
    number = 1
    try:
        for block in _blocks(stream):
            for feeder in feeders:
                feeder.search(block, number)
            number += block.count("\n")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FormatError(f"the compressed log is damaged or cut off ({error}).") from error
    for feeder in feeders:
        feeder.scanner.finish()
    return profile


def _blocks(stream: BinaryIO) -> Iterator[str]:
    """The text without terminal codes, in blocks of whole lines. Only a line longer than a block is split."""
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    data = gzip.GzipFile(fileobj=buffered) if buffered.peek().startswith(_GZIP) else buffered
    text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)), errors="replace")
    while block := text.read(_BLOCK_CHARACTERS) + text.readline(_BLOCK_CHARACTERS):
        yield _TERMINAL_CODE.sub("", block) if "\x1b" in block else block


class _Feeder:
    """Hands one scanner its lines."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self._hungry = False

    def search(self, block: str, number: int) -> None:
        """`number` is that of the block's first line."""
        position = 0
        if self._hungry:
            position, number = self._feed(block, position, number)
        for found in sorted(at for trigger in self.scanner.triggers for at in _places(block, trigger)):
            if found >= position:
                start = block.rfind("\n", 0, found) + 1
                position, number = self._feed(block, start, number + block.count("\n", position, start))

    def _feed(self, block: str, start: int, number: int) -> tuple[int, int]:
        """Feed lines while they are wanted, and return the position and the number of the next."""
        feed, stamped, hungry = self.scanner.feed, _STAMP.match, True
        while hungry and start < len(block):
            end = block.find("\n", start)
            if end < 0:
                end = len(block)
            stamp = block[start] != " " and stamped(block, start, end)
            hungry = feed(block[stamp.end() if stamp else start : end], number)
            start, number = end + 1, number + 1
        self._hungry = hungry
        return start, number


def _places(block: str, trigger: str) -> Iterator[int]:
    found = block.find(trigger)
    while found >= 0:
        yield found
        found = block.find(trigger, found + len(trigger))
