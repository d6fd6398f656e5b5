"""Finds compilers' reports in build logs. Each text format is a `Scanner`, and one pass serves them all.

Most of a log is of no interest, so it is never split into lines. It is searched a block at a time for each
scanner's triggers, and lines are cut out only from a trigger on, for as long as that scanner asks for more.
"""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO, ClassVar, Protocol

from passtime.model import limits
from passtime.model.profile import Profile
from passtime.readers.building import memory
from passtime.readers.unzipping import count_parsed

_BLOCK_BYTES = 1 << 18
_FIRST_BATCH = 1024
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)")
_STAMP = re.compile(
    r"""
    \n (?!\ ) (?:
      (?: [^\t\n]*+\t[^\t\n]*+\t )?                     # job and step, from `gh run view --log`
      \[? (?: \d{4}-\d\d-\d\d[T\ ] | [A-Z][a-z]{2}\ [\ \d]\d\  )?
      \d\d:\d\d:\d\d (?:[.,]\d+)? (?:Z|[+-]\d\d:?\d\d)? \]?
      (?: \ [0-9a-f]{2}[OE]\+? )?                       # GitLab's stream
      (?: [\ \t] | $ )
      | \#\d+\ \d+\.\d+ (?: \  | $ )                    # docker build
      | \[\ *\d+(?:\.\d+)?s?\]\                         # seconds since the start
    )
    """,
    re.VERBOSE | re.MULTILINE,
)


class Scanner(Protocol):
    """Reads one format's reports out of one log, into the profile that it was made with."""

    triggers: ClassVar[tuple[str, ...]]
    """Literal texts, one of which is in the first line of any report. Each costs a search of the log."""

    def __init__(self, profile: Profile, name: str) -> None:
        """`name` is the log's, for warnings."""

    def feed(self, line: str, number: int) -> bool:
        """Take a line that has a trigger or that was asked for, and return whether the next is wanted too.

        The line has no ending, colour codes or timestamp. It may be another program's. If the log
        ends with a line ending, an empty line follows, which shows that the one before it was whole.
        """

    def finish(self) -> None:
        """The log has ended. Use what is safe of any open report, and warn with `name:line`."""


ScannerClass = type[Scanner]


@memory.collector_paused()
def read(stream: BinaryIO, name: str, scanners: Iterable[ScannerClass]) -> Profile:
    """Every report in a log of UTF-8 text. The profile has no processes if there is none."""
    profile = Profile()
    feeders = [_Feeder(scanner(profile, name)) for scanner in scanners]
    number = 1
    for block in _blocks(stream):
        before = len(profile.processes)
        count_parsed(stream, max((feeder.search(block, number) for feeder in feeders), default=0))
        memory.share_columns(profile.processes[before:])
        number += block.count("\n")
    for feeder in feeders:
        feeder.scanner.finish()
    return profile


def lines(stream: BinaryIO) -> Iterator[str]:
    """Every line, as a scanner would get it, for the formats that fill a file."""
    for block in _blocks(stream):
        count_parsed(stream, len(block))
        yield from _unstamped(block.removesuffix("\n"))


def _blocks(stream: BinaryIO) -> Iterator[str]:
    """The text in blocks of whole lines, without terminal codes. The last is what follows the last ending."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")("replace"), translate=True)
    rest: list[str] = []
    line_bytes = 0
    while data := stream.read(_BLOCK_BYTES):
        text = decoder.decode(data)
        if end := text.rfind("\n") + 1:
            limits.LINE_BYTES.check(line_bytes + text.find("\n"))
            yield _plain("".join([*rest, text[:end]]))
            rest, line_bytes = [text[end:]], len(text) - end
        else:
            rest.append(text)
            limits.LINE_BYTES.check(line_bytes := line_bytes + len(data))
    yield _plain("".join([*rest, decoder.decode(b"", final=True)]))


def _plain(text: str) -> str:
    """Without what terminals, joined files and copying from a web page add."""
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    return text.replace("\0", "").replace("\ufeff", "").replace("\xa0", " ")


def _unstamped(text: str) -> list[str]:
    return _STAMP.sub("\n", "\n" + text)[1:].split("\n")


class _Feeder:
    """Hands one scanner its lines."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self._hungry = False

    def search(self, block: str, number: int) -> int:
        """`number` is that of the block's first line. Returns how much of the block the scanner got."""
        position = 0
        if self._hungry:
            position, number = self._feed(block, position, number)
        fed = position
        # Most triggers are absent, and CPython finds that out three times as fast from the right.
        present = [trigger for trigger in self.scanner.triggers if block.rfind(trigger, position) >= 0]
        places = [(block.find(trigger, position), trigger) for trigger in present]
        while places := [place for place in places if place[0] >= 0]:
            start = block.rfind("\n", 0, min(places)[0]) + 1
            position, number = self._feed(block, start, number + block.count("\n", position, start))
            places = [(at if at >= position else block.find(text, position), text) for at, text in places]
            fed += position - start
        return fed

    def _feed(self, block: str, start: int, number: int) -> tuple[int, int]:
        """Feed lines while they are wanted, and return the position and the number of the next.

        They are cut out in batches that double, so few are cut in vain and a long report takes few calls.
        """
        feed, size, last = self.scanner.feed, _FIRST_BATCH, len(block) - block.endswith("\n")
        while start <= last:
            end = block.find("\n", start + size)
            batch = block[start : last if end < 0 else end]
            for at, line in enumerate(_unstamped(batch), number):
                if not feed(line, at):
                    self._hungry = False
                    fed = batch.split("\n", at + 1 - number)[: at + 1 - number]
                    return start + sum(map(len, fed)) + len(fed), at + 1
            start, number, size = start + len(batch) + 1, at + 1, 2 * size
        self._hungry = True
        return start, number
