"""`--collect`: gathers the timing that a command prints or writes by itself."""

import glob
import os
import select
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from passtime.errors import InputError
from passtime.model.merge import merge
from passtime.model.profile import Profile
from passtime.readers.inputs import load

STREAMS = {"stdout": 1, "stderr": 2}
_CHUNK_BYTES = 1 << 16


class _State(NamedTuple):
    modified_ns: int
    size: int
    checksum: int


class Collection:
    """Make it before the command starts. Its copies go in `folder`."""

    def __init__(self, sources: Sequence[str], folder: Path) -> None:
        self._sources, self._folder = list(dict.fromkeys(sources)), folder
        self._before: dict[str, _State] = {}
        for path in (path for source in self._sources if source not in STREAMS for path in _files(source)):
            with suppress(OSError):
                data = Path(path).read_bytes()
                self._before[path] = _State(os.stat(path).st_mtime_ns, len(data), zlib.crc32(data))

    @contextmanager
    def streams(self, log: IO[bytes] | None) -> Iterator[dict[str, int]]:
        """The descriptors to give the command, by the name of the stream. What it writes still arrives."""
        with ExitStack() as stack:
            yield {
                name: stack.enter_context(_tee(log.fileno() if log else number, self._folder / name))
                for name, number in STREAMS.items()
                if name in self._sources
            }

    def read(self) -> Profile:
        """What cannot be read is a warning."""
        found = Profile()
        seen: set[str] = set()
        for source in self._sources:
            paths = [str(self._folder / source)] if source in STREAMS else _files(source)
            paths = list(filter(os.path.isfile, paths))
            if not (new := [part for path in paths if path not in seen and (part := self._new_part(path))]):
                found.general_warnings.add(f"--collect {source}: the command wrote nothing there.")
            seen.update(paths)
            for path in new:
                try:
                    merge([load([path])], into=found)
                except InputError as error:
                    found.general_warnings.add(f"--collect {source}: {str(error).removeprefix(f'{path}: ')}")
        return found

    def _new_part(self, path: str) -> str | None:
        """A file that was there before may be stale, or may have been added to."""
        with suppress(OSError):
            if (before := self._before.get(path)) is None:
                return path
            data = Path(path).read_bytes()
            if len(data) == before.size and os.stat(path).st_mtime_ns == before.modified_ns:
                return None
            if not 0 < before.size < len(data) or zlib.crc32(data[: before.size]) != before.checksum:
                return path
            (tail := self._folder / f"added-to-{os.path.basename(path)}").write_bytes(data[before.size :])
            return str(tail)
        return None


def _files(pattern: str) -> list[str]:
    matches = [pattern] if os.path.isfile(pattern) else sorted(glob.glob(pattern, recursive=True))
    return list(filter(os.path.isfile, matches))


@contextmanager
def _tee(target: int, copy: Path) -> Iterator[int]:
    """It does not wait for the pipe's end, since a server that the command has started may keep it open."""
    (reader, writer), (stop_reader, stop_writer) = os.pipe(), os.pipe()

    def pass_on() -> None:
        # Closing the pipe tells the command, as it would have been told, that nobody reads any more.
        with suppress(OSError), open(reader, "rb", buffering=0) as pipe:
            while reader in select.select([reader, stop_reader], [], [])[0] and (
                data := pipe.read(_CHUNK_BYTES)
            ):
                with suppress(OSError), copy.open("ab") as file:
                    file.write(data)
                while data:
                    select.select([], [target], [])
                    data = data[os.write(target, data) :]

    thread = threading.Thread(target=pass_on, daemon=True)
    thread.start()
    try:
        yield writer
    finally:
        os.close(writer)
        os.close(stop_writer)
        thread.join()
        os.close(stop_reader)
