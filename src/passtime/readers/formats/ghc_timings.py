"""GHC's own passes, from `-ddump-timings` or `-v2`.

    Simplifier [Main]: alloc=30460936 time=77.938
    !!! Simplifier [Main]: finished in 77.94 milliseconds, allocated 29.050 megabytes

Each row is flat time, work is their sum, and the module is a subject. Under `-v2` a long name wraps over
several lines, which are joined. Given both flags, GHC prints each row in both forms, and it counts once.
There is no total, so a new process is taken to start where GHC opens its package database again.

The clock is the CPU time of the whole ghc process. It leaves out the assembler and the linker, and under
`ghc -j` each row includes the other threads' time, which the log does not show, as GHC prints it a module at
a time. Nesting is not told, and there is some: the passes that compile a Template Haskell splice are also
inside the type checker's row, which comes next. They are taken out of that, or else get a warning.
"""

import re
import sys
from functools import lru_cache
from typing import NamedTuple

from passtime.model.names import Names
from passtime.model.process import Process, Source
from passtime.model.tree import ROOT
from passtime.readers.building.audit import Cause
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.building.scanner import LogScanner
from passtime.readers.building.tally import Tally

TOOL = "ghc"
DUMP = Source("ghc -ddump-timings", "cpu", resolution_ns=1000, nested=False)
VERBOSE = Source("ghc -v2", "cpu", resolution_ns=10_000, nested=False)

SPLICES = (
    "GHC times the passes that compile a Template Haskell splice both by themselves and as part of the "
    "type checker, so that time is counted twice."
)

_DUMPED = ": alloc="
_VERBOSE = "!!! "
_FINISHED = ": finished in "
_DUMP_FIGURES = re.compile(r"(-?\d{1,15}+) time=(\d{1,9}+\.\d{3})(?!\d)")
_DUMP_STUB = re.compile(r"\d*+(?: (?:t|ti|tim|time|time=[\d.]*+)?)?")
_VERBOSE_FIGURES = re.compile(r"(\d{1,9}+\.\d\d) milliseconds, allocated (-?\d{1,9}+\.\d{3}) megabytes")
_MARGIN = re.compile(r"[\w.-]++ *+[>|] |\[[^\]]++\] ")
"""What Stack, Nix, Docker Compose and task runners put before each line."""
_COMMA = re.compile(rf"{_FINISHED}\d++,\d")
_ROW_END = re.compile(r"(?<= time=)(\d++\.\d{3})(?=\D)")
_OTHER_LINE = re.compile(r"alloc=-?\d|finished in \d| time=\d|\*\*\* | Compiling |Linking .* \.\.\.")
_START_UP = re.compile("initializing (?:unit|package) database")
_CHECKER = "Renamer/typechecker"
_FIRST, _LAST = "Parser", re.compile("CodeGen|ByteCode")
_SPLICE = re.compile(r"expr|Ghci\d++")
_NO_MODULE = re.compile(rf"{_SPLICE.pattern}|.*[._]hi(?:-boot)?")
"""In brackets, these are a splice, the bytecode made of it, and the file of `WriteIface`."""
_MOST_WRAPPED_LINES = 8
_TORN = "a row of GHC's timings is torn or cut off, and is left out."
_UNFINISHED = (
    "GHC's timings of a module end before its code is generated. They are cut off, unless the compile "
    "failed or had -fno-code."
)


class _Place(NamedTuple):
    """What a row's title says."""

    key: tuple[int, int]
    """The call node and the subject node."""
    is_start_up: bool
    is_splice: bool
    is_checker: bool
    is_first: bool
    is_last: bool


class Scanner(LogScanner):
    """What is open at one time is a `-v2` row, which can have several lines."""

    report = "GHC's timings"
    row_like = re.compile(r"alloc=-?\d++ time=\d*+,?\d?|finished in \d++[.,]\d++ milliseconds, a")
    mark, marks_in_a_row, needs_heading = " milliseconds, a", sys.maxsize, False
    triggers = (_DUMPED, _VERBOSE)
    cut_off_warning = _TORN
    lookahead = 1
    has_many_processes = True

    def set_up(self) -> None:
        self._place = lru_cache(maxsize=4096)(self._find_place)
        self._rows: dict[tuple[int, int], list[int]] = {}
        """Time, entries and bytes, by call node and subject node."""
        self._source = DUMP
        self._splices_ns = self._splices_bytes = 0
        """Of the splices that no row of the type checker has given up yet."""
        self._is_under_way = False
        self._unfinished: dict[int, int] = {}
        """By subject node, the lines at which modules were parsed that have no code yet."""
        self._echoes: dict[tuple[int, int], tuple[int, int]] = {}
        """The latest time and bytes of each `-v2` row, which `-ddump-timings` may repeat."""

    def reset(self) -> None:
        self._wrapped: list[str] = []

    def take(self, line: str, number: int) -> bool:
        if _DUMPED in line:
            # Another compile's row can follow on the same line.
            rows = _ROW_END.sub("\\1\n", line).split("\n") if line.count(_DUMPED) > 1 else [line]
            return all([self._take_dumped(row, number) for row in rows])  # noqa: C419
        if _VERBOSE in line:
            if "," in line and _COMMA.search(line):
                return False
            for row in line.split(_VERBOSE)[1:]:
                self.begin(number)
                self._continue(row, number)
        elif self.began:
            self._continue(_unprefixed(line), number)
        else:
            return False
        return True

    def _take_dumped(self, line: str, number: int) -> bool:
        title, _, figures = line.rpartition(_DUMPED)
        if row := _DUMP_FIGURES.match(figures):
            self._add(title, int(row[2].replace(".", "")) * 1000, int(row[1]), DUMP, number)
        elif self._rows and _DUMP_STUB.fullmatch(figures):
            self.doubt(number, Cause.TORN)
        else:
            return False
        return True

    def add_report(self, total_ns: int | None) -> bool:
        # A whole row was added when it came. Other programs start lines with `!!!` too, so a torn one
        # gets a warning only among GHC's rows.
        is_own = bool(self._rows) and self._source is VERBOSE
        return is_own or any(_FINISHED in text for text in self._wrapped)

    def finish(self) -> None:
        super().finish()
        self._close()
        for number in self._unfinished.values():
            self.warn(number, _UNFINISHED)

    def _continue(self, text: str, number: int) -> None:
        """Take a line of a `-v2` row."""
        title, is_finished, figures = text.rpartition(_FINISHED)
        if is_finished and (row := _VERBOSE_FIGURES.match(figures)):
            size = int(row[2].replace(".", "")) * (1 << 20) // 1000
            self._add(
                " ".join([*self._wrapped, title]),
                int(row[1].replace(".", "")) * 10_000,
                size,
                VERBOSE,
                number,
            )
            self.end()
        elif [text] != self._wrapped[-1:]:
            self._wrapped.append(text)
            if is_finished or len(self._wrapped) > _MOST_WRAPPED_LINES:
                self.abandon()

    def _add(self, title: str, ns: int, size: int, source: Source, number: int) -> None:
        if (place := self._place(title)) is None:
            self.doubt(number, Cause.TORN)
            return
        key, is_start_up, is_splice, is_checker, is_first, is_last = place
        if is_first:
            self._unfinished[key[1]] = number
        elif is_last:
            self._unfinished.pop(key[1], None)
        size, count = max(size, 0), 1
        if is_start_up and self._is_under_way and self.has_many_processes:
            self._close()
        self._is_under_way = not is_start_up
        if source is VERBOSE:
            self._echoes[key] = ns, size
        elif self._echoes and (echo := self._echoes.pop(key, None)) and abs(ns - echo[0]) <= 10_000:
            ns, size, count = ns - echo[0], size - echo[1], 0
        if is_splice:
            self._splices_ns, self._splices_bytes = self._splices_ns + ns, self._splices_bytes + size
        elif is_checker and count and ns >= self._splices_ns:
            ns, size = ns - self._splices_ns, max(size - self._splices_bytes, 0)
            self._splices_ns = self._splices_bytes = 0
        self._source = source
        if row := self._rows.get(key):
            row[0] += ns
            row[1] += count
            row[2] += size
        else:
            self._rows[key] = [ns, count, size]

    def _find_place(self, title: str) -> _Place | None:
        """None if the title holds a part of another of GHC's lines."""
        if _OTHER_LINE.search(title):
            return None
        name, module = " ".join(_unprefixed(title).split()), ""
        if name.endswith("]") and " [" in name:
            name, _, module = name[:-1].rpartition(" [")
        is_module = module and not _NO_MODULE.fullmatch(module)
        key = self.builder.node(TOOL, name), self.builder.subject("module", module) if is_module else ROOT
        is_start_up, is_splice = bool(_START_UP.match(name)), bool(_SPLICE.fullmatch(module))
        is_first, is_last = name == _FIRST and bool(is_module), bool(_LAST.search(name))
        return _Place(key, is_start_up, is_splice, name == _CHECKER, is_first, is_last)

    def _close(self) -> None:
        if not self._rows:
            return
        tally = Tally(self.names)
        for (node, subject), (ns, count, size) in self._rows.items():
            tally.add(node, ns, count, subject_node=subject, allocated_bytes=size)
            if subject != ROOT:
                tally.add_subject(subject, 0, count)
        process = tally.build(TOOL, self._source, tally.passes_ns)
        if self._splices_ns:
            process.warnings.append(SPLICES)
        self.builder.add(process)
        self._rows, self._echoes, self._splices_ns, self._splices_bytes = {}, {}, 0, 0


def read_one(text: str, names: Names, speedup: int = 1) -> Process | None:
    scanner = Scanner(ProfileBuilder(TOOL, names))
    scanner.has_many_processes = False
    return scanner.read_one(text)


def _unprefixed(line: str) -> str:
    return line[margin.end() :] if (margin := _MARGIN.match(line)) else line
