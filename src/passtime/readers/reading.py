"""Reads any share of the inputs' files. Shares can be read anywhere, and combined in any grouping."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from passtime.errors import InputError
from passtime.model import limits
from passtime.model.merge import merge
from passtime.model.profile import Profile
from passtime.model.timeline import Timeline
from passtime.readers import logs, progress, registry
from passtime.readers.building.waits import set_waits_aside, wait_nodes
from passtime.readers.files import DecodingError, File, NoTimingError
from passtime.readers.formats import exported_trace, folded_stacks, ninja_log, profile_file, traces
from passtime.readers.plugins import Plugins
from passtime.readers.spool import manifest
from passtime.readers.unzipping import ZIP_MAGIC, plain_name

_JOB_BYTES, _JOB_FILES = 2 << 20, 16
_LOG_SUFFIXES = {"", ".log", ".txt", ".out", ".err", ".stdout", ".stderr", ".stats"}
_TIMING_SUFFIXES = (".json", ".time-trace", ".mm_profdata", ".log", ".txt")


class Origin(NamedTuple):
    """One name that the user gave."""

    name: str
    is_folder: bool


class Item(NamedTuple):
    origin: Origin
    name: str | None
    """None stands for a folder itself, so that an empty one is not forgotten."""
    base: str
    is_last_resort: bool = False


class Options(NamedTuple):
    strict: bool = False
    """Whether a bad file in a folder is an error, and not a warning."""
    unit_ns: int = 1
    """What 1 stands for in folded stacks."""
    max_subjects: int | None = None
    """Of each kind, in each process of a trace."""
    timeline: Timeline | None = None
    """Traces keep their spans only if there is one."""


@dataclass
class Reading:
    profile: Profile = field(default_factory=Profile)
    found: set[Origin] = field(default_factory=set)
    """The inputs that gave any timing."""
    errors: dict[Origin, list[str]] = field(default_factory=dict)
    """For every input, why files of it were skipped."""
    put_off: list[Item] = field(default_factory=list)
    """Files that count only if their folder has no other timing."""
    broken_plugins: set[str] = field(default_factory=set)


def read(items: Iterable[Item], options: Options) -> Reading:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(cores)
    try:
        return _Reader(pool, options).read(items)
    finally:
        pool.shutdown(cancel_futures=True)


def combine(readings: Iterable[Reading]) -> Reading:
    """The readings are used up."""
    whole = Reading()

    def profiles() -> Iterator[Profile]:
        for reading in readings:
            whole.found |= reading.found
            whole.put_off += reading.put_off
            whole.broken_plugins |= reading.broken_plugins
            for origin, errors in reading.errors.items():
                whole.errors.setdefault(origin, []).extend(errors)
            yield reading.profile

    whole.profile = _merged(profiles())
    return whole


def _merged(profiles: Iterator[Profile]) -> Profile:
    return merge(profiles, into=next(profiles, None))


class _Trace(NamedTuple):
    file: File
    origin: Origin
    is_found: bool


class _Reader:
    """Traces are read on all cores while the search goes on."""

    def __init__(self, pool: Executor, options: Options) -> None:
        self._pool, self._options = pool, options
        self._result = Reading()
        self._plugins = Plugins()
        self._batch = traces.TraceBatch(options.timeline, options.max_subjects)
        self._jobs: dict[Future[list[range | InputError]], list[_Trace]] = {}
        self._waiting: list[_Trace] = []

    def read(self, items: Iterable[Item]) -> Reading:
        others = _merged(chain.from_iterable(map(self._take, items)))
        folded = self._finish_traces()
        # The traces' names are by far the most, so they are the ones that stay in place.
        self._result.profile = merge([others], into=folded) if folded.processes else others
        self._result.broken_plugins.update(self._plugins.errors.values())
        return self._result

    @contextmanager
    def _attempt(self, origin: Origin, is_found: bool) -> Iterator[None]:
        """Around the reading of one file. It `is_found` if it is in a folder or an archive, and not named."""
        try:
            yield
        except InputError as error:
            if is_found and isinstance(error, NoTimingError):
                return
            if self._options.strict or not origin.is_folder:
                raise
            self._result.errors[origin].append(str(error))

    def _take(self, item: Item) -> Iterator[Profile]:
        origin = item.origin
        self._result.errors.setdefault(origin, [])
        if item.name is None:
            return
        file = File(item.name, item.base)
        with self._attempt(origin, origin.is_folder):
            head = _head(file, origin.is_folder)
            # Jars, wheels and documents are zip archives too.
            if head.startswith(ZIP_MAGIC) and (not origin.is_folder or file.name.lower().endswith(".zip")):
                yield from self._take_archive(file, origin)
            elif origin.is_folder and not item.is_last_resort and ninja_log.recognises(head):
                self._result.put_off.append(item)
            else:
                yield from self._take_file(file, head, origin, origin.is_folder)

    def _take_archive(self, file: File, origin: Origin) -> Iterator[Profile]:
        from passtime.readers import archives

        with archives.members(file) as members:
            self._submit()
            begun = len(self._jobs)
            for member in members:
                with self._attempt(origin, True):
                    yield from self._take_file(member, _head(member, True), origin, True)
            wait(list(self._jobs)[begun:])  # They read from the archive, which is about to be closed.

    def _take_file(self, file: File, head: bytes, origin: Origin, is_found: bool) -> Iterator[Profile]:
        if traces.recognises(head):
            self._begin_trace(_Trace(file, origin, is_found), head)
        elif (profile := self._read_other(file, head, is_found)) and profile.processes:
            _check_names(profile, file, head)
            self._result.found.add(origin)
            yield profile
        elif not is_found and traces.has_late_events(file, head):
            self._begin_trace(_Trace(file, origin, is_found), head)
        elif profile and profile.general_warnings and (not is_found or _suffix(file) in _LOG_SUFFIXES):
            causes = " ".join(sorted(profile.general_warnings))
            raise InputError(f"{file.name}: no timing in this file could be read. {causes}")
        else:
            raise NoTimingError(file.name, "".join(f" {error}" for error in self._plugins.errors.values()))

    def _begin_trace(self, trace: _Trace, head: bytes) -> None:
        """Small files are read some at a time."""
        is_alone = not (trace.file.is_plain and head.startswith(b"{") and trace.file.size < _JOB_BYTES)
        if is_alone:
            self._submit()
        self._waiting.append(trace)
        if is_alone or len(self._waiting) == _JOB_FILES or _size(self._waiting) >= _JOB_BYTES:
            self._submit()

    def _submit(self) -> None:
        if waiting := self._waiting:
            self._jobs[self._pool.submit(self._batch.add_all, [each.file for each in waiting])] = waiting
            self._waiting = []

    def _finish_traces(self) -> Profile:
        """The processes and their runs are in the order of the files, whichever thread was first."""
        self._submit()
        progress.wait_for({job: _size(own) for job, own in self._jobs.items()})
        order: list[int] = []
        for job, own in self._jobs.items():
            for (_, origin, is_found), result in zip(own, job.result(), strict=True):
                if isinstance(result, InputError):
                    with self._attempt(origin, is_found):
                        raise result
                else:
                    order += result
                    self._result.found.add(origin)
        profile = self._batch.finish()
        profile.processes = [profile.processes[index] for index in order]
        waits, runs = wait_nodes(profile.names), dict[int, int]()
        for process in profile.processes:
            set_waits_aside(process, waits)
            if process.run is not None:
                process.run = runs.setdefault(process.run, len(runs))
        return profile

    def _read_other(self, file: File, head: bytes, is_found: bool) -> Profile | None:
        if os.path.basename(file.name) == manifest.NAME and os.path.exists(file.path):
            from passtime.readers.spool import recovery

            return recovery.read(Path(file.path))
        for reader in registry.readers():
            if reader.recognises(head):
                with file.open() as stream:
                    return reader.read(stream, file.name)
        profile = self._plugins.read(file, head)
        if profile is None and (not is_found or _looks_like_log(file, head)):
            with file.open() as stream:
                profile = logs.read(stream, file.name, registry.scanners())
        # Folded stacks have no mark of their own, so they come last.
        is_unclaimed = not (profile and (profile.processes or profile.general_warnings))
        if is_unclaimed and folded_stacks.recognises(head, file.name, is_named=not is_found):
            with file.open() as stream:
                return folded_stacks.read(stream, file.name, self._options.unit_ns)
        return profile


def _size(traces: list[_Trace]) -> int:
    return sum(each.file.size for each in traces)


def _head(file: File, is_found: bool) -> bytes:
    try:
        return file.head()
    except DecodingError:
        # A broken archive in a folder is none of our business, unless it is named as timing would be.
        if is_found and not plain_name(file.name).endswith(_TIMING_SUFFIXES):
            return b""
        raise


def _check_names(profile: Profile, file: File, head: bytes) -> None:
    """What passtime recorded is exempt, since it must open again."""
    if profile_file.recognises(head) or exported_trace.recognises(head):
        return
    names = chain((name for _, name in profile.names.passes), profile.names.subject_names)
    if max(map(len, names), default=0) > limits.NAME_BYTES.most:
        raise InputError(f"{file.name}: {limits.NAME_BYTES.error()}")


def _suffix(file: File) -> str:
    return os.path.splitext(plain_name(file.name))[1].lower()


def _looks_like_log(file: File, head: bytes) -> bool:
    """Most of a build folder is objects and sources, which would take long to search."""
    suffix = _suffix(file)
    if not head or b"\0" in head:
        return bool(head) and suffix == ".log"
    triggers = (trigger for scanner in registry.scanners() for trigger in scanner.triggers)
    return suffix in _LOG_SUFFIXES or any(trigger.encode() in head for trigger in triggers)
