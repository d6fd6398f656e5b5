"""A profile as advice sees it: compiles of C and C++ files, with their flags and their headers."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, compress, repeat
from operator import truediv
from typing import TYPE_CHECKING

from passtime.analysis.budget.include_graph import SOURCE, Edges, IncludeGraphs
from passtime.analysis.kinds import FUNCTION, HEADER, labels_of
from passtime.compilers import COMPILERS, compiler_of
from passtime.model.columns import Column, looked_up, scatter, sums_by_group, sums_by_table, where
from passtime.model.compiles import Compile
from passtime.model.names import OWN_TOOL
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import amounts, indices
from passtime.model.texts import texts_at

if TYPE_CHECKING:
    from passtime.analysis.decisions.replay import Replay

_C_COMPILERS = [name for name, compiler in COMPILERS.items() if compiler.compiles_c]
_TARGET = re.compile(r"(?:^|/)(?:CMakeFiles/([^/]+)\.dir|([^/]+)\.p)/")
"""CMake and Meson keep each target's objects in a folder of its name."""
_SYSTEM_FOLDERS = (
    "/usr/include/",
    "/usr/lib",
    "/usr/local/include/",
    "/nix/store/",
    "/Library/",
    "/Applications/",
)


@dataclass(eq=False)
class Unit:
    """One compile of one source file."""

    index: int
    process: Process
    file: str
    compile: Compile
    tool: str
    work_ns: int
    """With that of its driver and its assembler."""
    scale: float
    """What a part of it must be multiplied by, to have its share of what profiling has added."""
    graphs: IncludeGraphs

    @cached_property
    def edges(self) -> Edges:
        return self.graphs.edges(self.process) or self.graphs.first_inclusions(self.process)

    @cached_property
    def header_ns(self) -> dict[str, int]:
        times = self.graphs.flat_ns(self.process)
        return times if self.scale == 1 else {header: round(ns * self.scale) for header, ns in times.items()}

    @property
    def target(self) -> str:
        """The build system's name for what it is part of, as far as that can be told."""
        if found := _TARGET.search(self.compile.output or ""):
            return found[1] or found[2]
        return (
            posixpath.basename(next(iter(self.compile.linked_into), "")).partition(".")[0].removeprefix("lib")
        )

    @property
    def destination(self) -> Hashable:
        """Objects with the same one can be joined."""
        return self.target, self.compile.linked_into, self.compile.folder


class Build:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.work_ns = profile.work_ns or sum(process.passes_ns for process in profile.processes)
        self.is_system = cache(self._is_system)
        self.show = profile.measure().show
        self.units = _distinct(self._units()) if HEADER in profile.names.by_kind() else []

    @cached_property
    def replay(self) -> "Replay | None":
        from passtime.analysis.decisions.replay import Replay, can_replay  # the first screen does without

        return Replay(self.profile) if can_replay(self.profile) else None

    def _units(self) -> Iterable[Unit]:
        profile = self.profile
        self.graphs = IncludeGraphs(profile)
        by_id = {process.id: process for process in profile.processes}
        children = defaultdict[str | None, list[Process]](list)
        for process in profile.processes:
            children[process.parent_id].append(process)
        has_flags = any(process.compile for process in profile.processes)
        times = {tool: _tool_ns(profile, tool) for tool in {OWN_TOOL, *_C_COMPILERS}}
        for index, process in enumerate(profile.processes):
            tool = next((name for name in _C_COMPILERS if times[name][index]), None)
            compile = process.compile or (None if has_flags or process.status else _without_flags(process))
            if tool is None or compile is None or process.file is None or process.status:
                continue
            own_ns = work_ns = process.work_ns or process.passes_ns
            driver, family = by_id.get(process.parent_id), children[process.parent_id]
            if (
                compiler_of(tool).runs_assembler
                and driver
                and all(each is process or each.program.endswith("as") for each in family)
            ):
                work_ns = sum(each.work_ns or 0 for each in (driver, *family))
            scale = own_ns / max(own_ns - times[OWN_TOOL][index], 1)
            yield Unit(index, process, process.file, compile, tool, work_ns, scale, self.graphs)

    @cached_property
    def _source_folder(self) -> str | None:
        folders = {posixpath.dirname(unit.file) for unit in self.units if unit.file.startswith("/")}
        common = posixpath.commonpath(folders) if folders else "/"
        return (
            common + "/" if common.count("/") > 1 and not f"{common}/".startswith(_SYSTEM_FOLDERS) else None
        )

    def _is_system(self, header: str) -> bool:
        """Projects pass their own headers with -isystem too, so one beside the sources never is."""
        if not header.startswith("/") or (self._source_folder and header.startswith(self._source_folder)):
            return False
        return (
            header in self.graphs.system_headers
            if self.graphs.inclusions
            else header.startswith(_SYSTEM_FOLDERS)
        )

    def is_own(self, file: str) -> bool:
        return file == SOURCE or not self.is_system(file)

    @cached_property
    def _is_generating(self) -> Column:
        """By call node."""
        passes = enumerate(self.profile.names.passes)
        labels = {label for label, (tool, name) in passes if name in compiler_of(tool).generating_passes}
        return indices(self.profile.names.calls.inside(labels))

    def generated_ns(self, unit: Unit) -> tuple[Column, Column]:
        """The labels of its templates and functions, and the time of each that is part of no header's."""
        labels, tags = self.profile.names.nesting.labels, unit.process.tags
        subjects, flat_ns = (
            where(each, tags.node, self._is_generating) for each in (tags.subject_node, tags.flat_ns)
        )
        found, times = sums_by_group(subjects, flat_ns, labels)
        return found, times if unit.scale == 1 else amounts([round(ns * unit.scale) for ns in times])

    @cached_property
    def _symbol_ns(self) -> dict[Unit, dict[int, int]]:
        """By label, the time of each C++ function that a unit has compiled."""
        names = self.profile.names
        functions = labels_of(names, FUNCTION)
        is_symbol = map(str.startswith, texts_at(names.subject_names, functions), repeat("_Z"))
        symbols = indices(compress(functions, is_symbol))
        by_node = looked_up(names.nesting.labels, scatter(len(names.subject_names), symbols, symbols))
        tables = {unit: unit.process.subjects for unit in self.units}
        return {
            unit: dict(zip(*sums_by_group(own.node, own.flat_ns, by_node), strict=True))
            for unit, own in tables.items()
        }

    @cached_property
    def _compile_counts(self) -> Counter[int]:
        return Counter(chain.from_iterable(self._symbol_ns.values()))

    def common_share(self, unit: Unit) -> float:
        """Of its time on functions, the part that would go if each were compiled once in the build."""
        times = self._symbol_ns[unit]
        once_ns = sum(map(truediv, times.values(), map(self._compile_counts.__getitem__, times)))
        return 1 - once_ns / total if (total := sum(times.values())) else 0

    def wall_saved_ns(self, saved_ns: dict[int, int]) -> int | None:
        if self.replay is None:
            return None
        from passtime.analysis.decisions.replay import Scenario

        return self.replay.likely_wall_saved(Scenario(saved_ns))


def _tool_ns(profile: Profile, tool: str) -> Column:
    """For each process, the time in the passes of a tool."""
    names, calls = profile.names, [process.calls for process in profile.processes]
    is_its = indices(names.passes[label].tool == tool for label in names.calls.labels)
    return sums_by_table([each.node for each in calls], [each.flat_ns for each in calls], is_its)


def grouped(units: Iterable[Unit], key: Callable[[Unit], Hashable]) -> list[list[Unit]]:
    """The costliest group first, and each by file."""
    groups = defaultdict[Hashable, list[Unit]](list)
    for unit in sorted(units, key=lambda unit: unit.file):
        groups[key(unit)].append(unit)
    return sorted(groups.values(), key=lambda group: -sum(unit.work_ns for unit in group))


def _distinct(units: Iterable[Unit]) -> list[Unit]:
    """A profile may hold several runs of one build."""
    return list({(unit.file, unit.compile.output, unit.compile.digest): unit for unit in units}.values())


def _without_flags(process: Process) -> Compile:
    """For traces, and profiles that kept no flags. All files of a language are taken to have the same."""
    language = "c" if (process.file or "").endswith(".c") else "c++"
    return Compile(language, digest="")
