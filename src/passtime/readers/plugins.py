"""Readers from other packages, in the entry-point group `passtime.readers`. docs/plugins.md has the contract.

A plug-in yields plain stacks and never sees the model, which is private. Whatever it raises is caught here.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import index
from typing import BinaryIO, Protocol

from passtime.errors import InputError
from passtime.model import limits
from passtime.model.lineage import printable
from passtime.model.process import Source
from passtime.model.profile import Profile
from passtime.readers.building.tally import Tally
from passtime.readers.files import File

GROUP = "passtime.readers"

_CLOCKS = ("wall", "cpu", "sampled")


class Plugin(Protocol):
    clock: str
    resolution_ns: int
    nested: bool

    def recognises(self, head: bytes) -> bool: ...

    def read(self, stream: BinaryIO) -> Iterable[tuple[Sequence[str], int, int | None]]: ...


class Plugins:
    """They are loaded when the first file comes that is no trace or profile."""

    def __init__(self) -> None:
        self.errors: dict[str, str] = {}
        """A warning for each plug-in that is broken."""

    def read(self, file: File, head: bytes) -> Profile | None:
        """None if no plug-in recognises the file."""
        for tool, (plugin, source) in self._loaded.items():
            try:
                is_its_own = tool not in self.errors and plugin.recognises(head)
            except Exception as error:
                self._skip(tool, error)
                continue
            if is_its_own:
                return _read(plugin, tool, source, file)
        return None

    @cached_property
    def _loaded(self) -> dict[str, tuple[Plugin, Source]]:
        from importlib.metadata import entry_points

        loaded = {}
        for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
            try:
                plugin = entry.load()
                loaded[entry.name] = plugin, _source(plugin, entry.name)
            except (Exception, SystemExit) as error:
                self._skip(entry.name, error)
        return loaded

    def _skip(self, tool: str, error: BaseException) -> None:
        self.errors[tool] = printable(
            f"The reader plug-in {tool!r} is broken and was skipped ({_told(error)})."
        )


def _source(plugin: Plugin, tool: str) -> Source:
    if plugin.clock not in _CLOCKS or not 0 < index(plugin.resolution_ns) < 1 << 63:
        raise ValueError(f"clock must be one of {', '.join(_CLOCKS)}, and resolution_ns must be positive")
    return Source(tool, plugin.clock, index(plugin.resolution_ns), bool(plugin.nested))


def _read(plugin: Plugin, tool: str, source: Source, file: File) -> Profile:
    profile = Profile()
    tally = Tally(profile.names)
    with file.open(limits.PARSED) as stream:
        try:
            for stack, flat_ns, count in plugin.read(stream):
                figures = index(flat_ns), index(count or 0)
                if isinstance(stack, str) or not stack or min(figures) < 0 or max(figures) >= 1 << 63:
                    raise ValueError(f"{(stack, flat_ns, count)!r} is not a stack, a time and a count")
                limits.DEPTH.check(len(stack))
                tally.add(tally.call_node(tool, map(printable, stack)), flat_ns, count)
            process = tally.build(tool, source, tally.passes_ns)
        except limits.LimitError:
            raise
        except Exception as error:
            raise InputError(f"{file.name}: the reader plug-in {tool!r} failed ({_told(error)}).") from error
    if process.calls.node:
        profile.processes.append(process)
    return profile


def _told(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
