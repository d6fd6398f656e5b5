"""Finds compilers' reports in build logs. Each text format is a `LogScanner`, and one pass serves all.

Most of a log is of no interest, so it is never split into lines. It is searched a block at a time for each
scanner's triggers, and lines are cut out only from a trigger on, for as long as that scanner asks for more.
strays.py then looks for timing in what is left.
"""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from passtime.model import limits
from passtime.model.profile import Profile
from passtime.readers.building import memory
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.building.scanner import LogScanner
from passtime.readers.strays import Strays, Stretch, contains, wrapping_width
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
      (?: \ \S++\ [^\s\[]++\[\d++\]: )?                 # journald's host and program
      (?: (?<=\[\d\d:\d\d:\d\d\]) (?: [\ A-Za-z]:\t*+ | (?=\[) )    # TeamCity's level and step
          (?: \ ?\[[^\]\n]++\] )? (?: \  | $ )
        | [\ \t] | $ )
      | \#\d+\ \d+\.\d+ (?: \  | $ )                    # docker build
      | \[\ *\d+(?:\.\d+)?s?\]\                         # seconds since the start
        (?: \S++\ [^\s\[]++\[\d++\]: (?: \  | $ ) )?
    )
    """,
    re.VERBOSE | re.MULTILINE,
)


@memory.collector_paused()
def read(stream: BinaryIO, name: str, scanners: Iterable[type[LogScanner]]) -> Profile:
    """Every report in a log of UTF-8 text. The profile has no processes if there is none."""
    builder = ProfileBuilder(name)
    processes = builder.profile.processes
    feeders = [_Feeder(scanner(builder)) for scanner in scanners]
    strays = Strays([feeder.scanner for feeder in feeders], _unstamped)
    number, latest, width = 1, "", None
    for block in _blocks(stream):
        before, doubts = len(processes), builder.doubt_count
        fed = [feeder.search(block, number) for feeder in feeders]
        count_parsed(stream, max((sum(end - start for start, end in each) for each in fed), default=0))
        count_parsed(stream, strays.sweep(block, number, list(chain.from_iterable(fed))))
        memory.share_columns(processes[before:])
        number += block.count("\n")
        latest = block if "\n" in block else latest
        if builder.doubt_count > doubts:
            width = width or wrapping_width(block)
    doubts = builder.doubt_count
    for feeder in feeders:
        feeder.scanner.finish()
    if width := width or (wrapping_width(latest) if builder.doubt_count > doubts else None):
        builder.warn_of_file(
            f"its lines seem to be wrapped at {width} columns. Save the output to a file instead."
        )
    return builder.finish()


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

    def __init__(self, scanner: LogScanner) -> None:
        self.scanner = scanner
        self._hungry = False

    def search(self, block: str, number: int) -> list[Stretch]:
        """`number` is that of the block's first line. Returns what the scanner got of the block."""
        position = 0
        if self._hungry:
            position, number = self._feed(block, position, number)
        fed = [(0, position)]
        present = [trigger for trigger in self.scanner.triggers if contains(block, trigger, position)]
        places = [(block.find(trigger, position), trigger) for trigger in present]
        while places := [place for place in places if place[0] >= 0]:
            start = block.rfind("\n", 0, min(places)[0]) + 1
            position, number = self._feed(block, start, number + block.count("\n", position, start))
            places = [(at if at >= position else block.find(text, position), text) for at, text in places]
            fed.append((start, position))
        return fed

    def _feed(self, block: str, start: int, number: int) -> tuple[int, int]:
        """Feed lines while they are wanted, and return the position and the number of the next.

        They are cut out in batches that double, so few are cut in vain and a long report takes few calls.
        """
        size, last = _FIRST_BATCH, len(block) - block.endswith("\n")
        while start <= last:
            end = block.find("\n", start + size)
            batch = block[start : last if end < 0 else end]
            lines = _unstamped(batch)
            if (at := self.scanner.feed(lines, number)) is not None:
                self._hungry = False
                fed = batch.split("\n", at + 1 - number)[: at + 1 - number]
                return start + sum(map(len, fed)) + len(fed), at + 1
            start, number, size = start + len(batch) + 1, number + len(lines), 2 * size
        self._hungry = True
        return start, number
