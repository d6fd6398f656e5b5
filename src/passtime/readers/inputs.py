"""From the inputs that a user names (files, folders, `-`) to one profile."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from passtime.errors import InputError
from passtime.model.lineage import printable
from passtime.model.merge import merge
from passtime.model.profile import Profile
from passtime.model.timeline import Timeline
from passtime.readers import folded_stacks, logs, ninja_log, progress, registry, traces
from passtime.readers.files import HOW_TO_MAKE_TIMING, DecodingError, File, NoTimingError
from passtime.readers.plugins import Plugins

_LOG_SUFFIXES = {"", ".log", ".txt", ".out", ".err", ".stdout", ".stderr", ".stats"}
_BESIDE_NINJA = "Ninja's log covers whole commands, so their time in other inputs is counted twice."


def load(
    inputs: Sequence[str | os.PathLike[str]],
    *,
    strict: bool = False,
    unit_ns: int = 1,
    timeline: Timeline | None = None,
) -> Profile:
    """Read and merge all inputs. A bad file found in a folder is a warning, unless `strict` is set.

    `unit_ns` is what 1 stands for in folded stacks. Traces keep their spans only if there is a `timeline`.
    """
    plugins = Plugins()
    named = [_Input(os.fspath(name), os.path.isdir(name), strict, unit_ns, plugins) for name in inputs]
    pool = ThreadPoolExecutor(_cores())
    try:
        folding = _Folding(pool, timeline)
        profiles = (profile for one in named for profile in _read_input(one, folding))
        others = merge(profiles, into=next(profiles, None))
        profile = folding.finish()
    finally:
        pool.shutdown(cancel_futures=True)
    # The traces' names are by far the most, so they are the ones that stay in place.
    profile = merge([others], into=profile) if profile.processes else others
    for one in named:
        profile.notices.update(one.conclude())
    profile.notices.update(plugins.faults.values(), timeline.finish() if timeline else ())
    sources = {process.source for process in profile.processes}
    if ninja_log.SOURCE in sources and len(sources) > 1:
        profile.notices.add(_BESIDE_NINJA)
    return profile


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class _Input:
    """One name that the user gave, and how reading it went."""

    name: str
    is_folder: bool
    strict: bool
    unit_ns: int
    plugins: Plugins
    found: bool = False
    faults: list[InputError] = field(default_factory=list)

    def files(self) -> Iterator[File]:
        if not self.is_folder:
            yield File(self.name)
            return
        for folder, folders, names in os.walk(self.name, onerror=self._unlisted):
            folders.sort()
            paths = (os.path.join(folder, name) for name in sorted(names))
            yield from map(File, filter(os.path.isfile, paths))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Around the reading of one file."""
        try:
            yield
        except InputError as error:
            if self.is_folder and isinstance(error, NoTimingError):
                return
            if self.strict or not self.is_folder:
                raise
            self.faults.append(error)

    def conclude(self) -> list[str]:
        """The warnings. A folder that gave nothing is an error."""
        if self.found:
            return [printable(f"Skipped {fault}") for fault in self.faults]
        if self.faults:
            raise self.faults[0]
        raise InputError(f"{self.name}: no timing in this folder. {HOW_TO_MAKE_TIMING}{self.excuses()}")

    def excuses(self) -> str:
        """What else may be why no timing was found."""
        return "".join(f" {fault}" for fault in self.plugins.faults.values())

    def _unlisted(self, error: OSError) -> None:
        with self.attempt():
            raise InputError(f"{error.filename}: cannot be read ({error.strerror}).")


class _Folding:
    """Traces, which are read on all cores while the search goes on."""

    def __init__(self, pool: Executor, timeline: Timeline | None) -> None:
        self._pool = pool
        self._batch = traces.TraceBatch(timeline)
        self._jobs: dict[Future[range], tuple[_Input, int]] = {}

    def begin(self, file: File, origin: _Input) -> None:
        self._jobs[self._pool.submit(self._batch.add_file, file)] = origin, file.size

    def finish(self) -> Profile:
        """The processes are in the order of the files, whichever thread was first."""
        progress.wait_for({job: size for job, (_, size) in self._jobs.items()})
        order: list[int] = []
        for job, (origin, _) in self._jobs.items():
            with origin.attempt():
                order += job.result()
                origin.found = True
        profile = self._batch.finish()
        profile.processes = [profile.processes[index] for index in order]
        return profile


def _read_input(origin: _Input, folding: _Folding) -> Iterator[Profile]:
    has_traces = False
    ninja_logs = []
    for file in origin.files():
        with origin.attempt():
            head = _head(file, origin)
            if traces.recognises(head):
                folding.begin(file, origin)
                has_traces = True
            elif origin.is_folder and ninja_log.recognises(head):
                ninja_logs.append((file, head))
            else:
                yield from _read_other(file, head, origin, folding)
    # Ninja's log times the same compiles as whatever else its folder holds.
    for file, head in () if has_traces or origin.found else ninja_logs:
        with origin.attempt():
            yield from _read_other(file, head, origin, folding)


def _read_other(file: File, head: bytes, origin: _Input, folding: _Folding) -> Iterator[Profile]:
    profile = _read_file(file, head, origin)
    if profile and profile.processes:
        origin.found = True
        yield profile
    elif not origin.is_folder and traces.has_late_events(file, head):
        folding.begin(file, origin)
    else:
        faults = "".join(f" {notice}" for notice in sorted(profile.notices)) if profile else ""
        raise NoTimingError(file.name, faults + origin.excuses())


def _head(file: File, origin: _Input) -> bytes:
    try:
        return file.head()
    except DecodingError:
        # A broken archive in a folder is none of our business, unless it is named as a trace would be.
        if origin.is_folder and not file.name.endswith((".json.gz", ".time-trace.gz", ".mm_profdata.gz")):
            return b""
        raise


def _read_file(file: File, head: bytes, origin: _Input) -> Profile | None:
    for reader in registry.readers():
        if reader.recognises(head):
            with file.open() as stream:
                return reader.read(stream, file.name)
    profile = origin.plugins.read(file, head)
    if profile is None and (not origin.is_folder or _looks_like_log(file, head)):
        with file.open() as stream:
            profile = logs.read(stream, file.name, registry.scanners())
    # Folded stacks have no mark of their own, so they come last.
    is_unclaimed = not (profile and (profile.processes or profile.notices))
    if is_unclaimed and folded_stacks.recognises(head, file.name, is_named=not origin.is_folder):
        with file.open() as stream:
            return folded_stacks.read(stream, file.name, origin.unit_ns)
    return profile


def _looks_like_log(file: File, head: bytes) -> bool:
    """Most of a build folder is objects and sources, which would take long to search."""
    suffix = os.path.splitext(file.name.removesuffix(".gz"))[1].lower()
    if not head or b"\0" in head:
        return bool(head) and suffix == ".log"
    triggers = (trigger for scanner in registry.scanners() for trigger in scanner.triggers)
    return suffix in _LOG_SUFFIXES or any(trigger.encode() in head for trigger in triggers)
