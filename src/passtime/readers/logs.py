"""Finds compilers' reports in build logs. Each text format is a `Scanner`, and one pass serves them all.

Most of a log is of no interest, so it is never split into lines. It is searched a block at a time for each
scanner's triggers, and lines are cut out only from a trigger on, for as long as that scanner asks for more.
"""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO, ClassVar, Protocol

from passtime.model.profile import Profile

_BLOCK_BYTES = 1 << 18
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

    def __init__(self, profile: Profile, name: str) -> None:
        """`name` is the log's, for warnings."""

    def feed(self, line: str, number: int) -> bool:
        """Take a line that has a trigger or that was asked for, and return whether the next is wanted too.

        The line has no ending, colour codes or timestamp. It may be another program's.
        """

    def finish(self) -> None:
        """The log has ended. Use what is safe of any open report, and warn with `name:line`."""


ScannerClass = type[Scanner]


def read(stream: BinaryIO, name: str, scanners: Iterable[ScannerClass]) -> Profile:
    """Every report in a log of UTF-8 text. The profile has no processes if there is none."""
    profile = Profile()
    feeders = [_Feeder(scanner(profile, name)) for scanner in scanners]
    number = 1
    for raw in _blocks(stream):
        block = (_TERMINAL_CODE.sub("", raw) if "\x1b" in raw else raw).replace("\0", "")
        for feeder in feeders:
            feeder.search(block, number)
        number += block.count("\n")
    for feeder in feeders:
        feeder.scanner.finish()
    return profile


def _blocks(stream: BinaryIO) -> Iterator[str]:
    """The text in blocks of whole lines. Only a line that is longer than a block is split."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")("replace"), translate=True)
    rest = ""
    while data := stream.read(_BLOCK_BYTES):
        text = rest + decoder.decode(data)
        end = text.rfind("\n") + 1
        if not end and len(text) > _BLOCK_BYTES:
            end = len(text)
        yield text[:end]
        rest = text[end:]
    yield rest + decoder.decode(b"", final=True)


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
