"""Chrome trace events (clang, opt, lld and others) and rustc's self-profile, folded by the code in fold/."""

import os
import re
import sys
import threading
from collections.abc import Callable, Mapping, MutableSequence
from itertools import accumulate, filterfalse, pairwise, starmap
from typing import BinaryIO, NamedTuple, TypeVar

from passtime.errors import InputError
from passtime.model import limits
from passtime.model.columns import Column
from passtime.model.names import Names, Pass
from passtime.model.process import Process, Run
from passtime.model.profile import Profile
from passtime.model.tables import IntArray, Spans, Stated, Tags, Times
from passtime.model.texts import StoredTexts
from passtime.model.timeline import Timeline
from passtime.model.tree import Tree
from passtime.readers.files import HEAD_BYTES, File, NoTimingError, is_direct
from passtime.readers.formats import exported_trace, rustc_profile
from passtime.readers.formats.trace_process import Folded, process_of

try:
    from passtime.readers import _fold
except ImportError as error:
    _ABSENCE: str | None = str(error)
else:
    _ABSENCE = None

SUBJECT_KINDS = ("header", "template", "function", "module", "macro", "file")
"""In the order of `Kind` in fold/trace.h."""

_T = TypeVar("_T")
_PART_BYTES = 256 << 10
_ENTRIES_MAGIC = b"PTENTRY1"
"""Such a file is private to a spool. fold/entries.h has its layout."""
_EVENTS_KEY = b'"traceEvents"'
_CHROME = re.compile(rb'\s*(\{.*?"traceEvents"\s*:|\[\s*\{.*?"ph"\s*:\s*"\w")', re.DOTALL)


def recognises(head: bytes) -> bool:
    if exported_trace.recognises(head):
        return False
    return head.startswith(rustc_profile.MAGIC) or _CHROME.match(head) is not None


def has_late_events(file: File, head: bytes) -> bool:
    """Whether this is a trace whose events come after more metadata than its head holds."""
    if not head.lstrip().startswith(b"{"):
        return False
    with file.open() as stream:
        seen = b""
        while _EVENTS_KEY not in seen and (part := stream.read(_PART_BYTES)):
            seen = seen[-len(_EVENTS_KEY) :] + part
        return _EVENTS_KEY in seen


class Timed(NamedTuple):
    process: Process
    blocked_ns: IntArray
    """For each row of its calls."""
    marked: Mapping[int, int] = {}
    """From the mark of a sample of a stack to its call node."""


class TraceBatch:
    """Folds each file as it is added, so memory follows the distinct names and rows, not the files' size.

    Any number of threads may add at once, and they run in parallel. A file that raises InputError leaves
    the batch as it was.
    """

    def __init__(self, timeline: Timeline | None = None, max_subjects: int | None = None) -> None:
        self.max_subjects = max_subjects
        """Of each kind, for each process that is added from now on."""
        self.subject_rows = 0
        self._timeline = timeline
        self._tables = None if _ABSENCE else _fold.new_tables()
        self._lock = threading.Lock()
        self._profile = Profile()

    def add_compile(self, path: str, tool: str, pauses: bytes, cpu_only: bool) -> Timed:
        """Add a trace that `run` has asked for, as one process. `_fold.close` explains the last two."""
        folds = self._folded(file := File(path), False, pauses, cpu_only)
        (indices,), fold = self._keep([(file, folds)], tool), folds[0].fold
        marked = dict(zip(*_fold.marked(fold), strict=True))
        return Timed(self._profile.processes[indices[0]], _fold.blocked(fold), marked)

    def add(self, file: File) -> range:
        """Add a file, and return the indices of its processes."""
        return self._keep([(file, self._folded(file, True, b"", False))], None)[0]

    def add_all(self, files: list[File]) -> list[range | InputError]:
        """`add` for each. Several must all be plain. Threads then seldom have to hand over the GIL."""
        results: dict[File, range | InputError] = {}
        if len(files) > 1 and self._tables is not None:
            found = _fold.fold_files([(os.fsencode(file.path), file.size) for file in files], *self._limits())
            sound = {
                file: [Folded(*each) for each in own] for file, own in zip(files, found, strict=True) if own
            }
            results.update(zip(sound, self._keep(list(sound.items()), None), strict=True))
        for file in filterfalse(results.__contains__, files):
            try:
                results[file] = self.add(file)
            except InputError as error:
                results[file] = error
        return [results[file] for file in files]

    def _folded(self, file: File, by_pid: bool, pauses: bytes, cpu_only: bool) -> list[Folded]:
        if self._tables is None:
            raise InputError(
                f"{file.name}: passtime was installed without its reader of traces ({_ABSENCE}). "
                "Install a C++17 compiler, and then passtime again."
            )
        try:
            with file.open(limits.TRACE) as stream:
                folds = self._read(stream, file.size, by_pid, pauses, cpu_only)
        except ValueError as error:
            # The error may be kept for a warning, and its traceback would keep all that was read.
            raise InputError(f"{file.name}: {error}") from error.with_traceback(None)
        if not folds:
            raise NoTimingError(file.name)
        return folds

    def _keep(self, files: list[tuple[File, list[Folded]]], tool: str | None) -> list[range]:
        """Returns the indices of each file's processes."""
        assert self._tables is not None
        made = [(each.fold, process_of(each, file.name, tool)) for file, folds in files for each in folds]
        tables = _fold.graft(self._tables, [(fold, process.program) for fold, process in made])
        for (fold, process), (calls, subjects, tags, stated) in zip(made, tables, strict=True):
            process.calls, process.subjects = Times(*calls), Times(*subjects)
            process.tags, process.stated = Tags(*tags), Stated(*stated)
            if self._timeline:
                spans, left_out = _fold.spans(fold)
                self._timeline.add(process, Spans(*spans), left_out)
        with self._lock:
            processes, runs = self._profile.processes, self._profile.runs
            ends = accumulate((len(folds) for _, folds in files), initial=len(processes))
            ranges = list(starmap(range, pairwise(ends)))
            processes += [process for _, process in made]
            self.subject_rows += sum(len(p.subjects.node) + len(p.tags.node) for _, p in made)
            for (_, folds), indices in zip(files, ranges, strict=True):
                if folds[0].epoch_ns is None:
                    for index in indices:
                        processes[index].run = len(runs)
                    runs.append(Run())
        return ranges

    def _limits(self) -> tuple[int, int]:
        """On the spans and the subjects of a process."""
        spans = self._timeline.process_spans if self._timeline else 0
        return spans, sys.maxsize if self.max_subjects is None else self.max_subjects

    def _read(self, stream: BinaryIO, size: int, by_pid: bool, pauses: bytes, cpu_only: bool) -> list[Folded]:
        part = stream.read(HEAD_BYTES)
        is_self_profile = part.startswith(rustc_profile.MAGIC)
        if is_self_profile:
            # The reader holds the whole file, so it would find this out only after gigabytes.
            limits.SELF_PROFILE_BYTES.check(size)
            reader = _fold.rustc_reader()
        elif part.startswith(_ENTRIES_MAGIC):
            reader = _fold.entries_reader()
        elif part.lstrip().startswith((b"{", b"[")):
            reader = _fold.chrome_reader(by_pid, size)
        else:
            return []
        _fold.feed(reader, part)
        if is_direct(stream):
            _fold.feed_file(reader, stream.fileno(), stream.tell())
        else:
            while part := stream.read(_PART_BYTES):
                _fold.feed(reader, part)
        folds = [Folded(*fields) for fields in _fold.close(reader, *self._limits(), pauses, cpu_only)]
        return [rustc_profile.with_metadata(folded) for folded in folds] if is_self_profile else folds

    def names_from(self, passes: int, subjects: int, calls: int, nesting: int) -> Names:
        """The names and nodes so far, without the first so many of each. Their numbers stay as they are."""
        assert self._tables is not None
        return _names(
            _fold.names_from(self._tables, passes, subjects, calls, nesting), lambda texts, _: texts
        )

    def finish(self) -> Profile:
        """Hand over all that was added, and leave the batch empty. No `add` may be under way."""
        profile, self._profile = self._profile, Profile()
        if self._tables is not None:
            profile.names = _names(
                _fold.take_names(self._tables), lambda texts, size: StoredTexts(_Store(texts), size)
            )
        return profile


class _Store:
    def __init__(self, texts: "_fold.Texts") -> None:
        self._texts = texts

    def some(self, labels: Column) -> list[str]:
        return _fold.some_texts(self._texts, labels)

    def collapse(self, labels: Column) -> tuple[Column, list[str]]:
        return _fold.collapse_texts(self._texts, labels)

    def drain(self) -> list[str]:
        return _fold.drain_texts(self._texts)


def _names(columns: "_fold.NameColumns[_T]", as_list: Callable[[_T, int], MutableSequence[str]]) -> Names:
    (_, tools), (owners, passes), (kinds, subjects), wrappers, calls, nesting = columns
    return Names(
        passes=[Pass(tools[owner], name) for owner, name in zip(owners, passes, strict=True)],
        wrappers=set(wrappers),
        calls=Tree(*calls),
        subject_kinds=[SUBJECT_KINDS[kind] for kind in kinds],
        subject_names=as_list(subjects, len(kinds)),
        nesting=Tree(*nesting),
    )
