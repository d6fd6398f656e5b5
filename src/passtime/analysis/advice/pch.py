"""A precompiled header for each group of compiles with the same flags."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import repeat

from passtime.analysis.advice.build import Build, Unit, grouped
from passtime.analysis.advice.remedy import Header, Precompile, Project, Remedy, files_of
from passtime.analysis.advice.sources import Sources
from passtime.analysis.budget.include_graph import SOURCE, reached
from passtime.compilers import compiler_of
from passtime.model.wording import counted, some

_FEWEST_FILES = 3
_LEAST_GAIN = 0.002
"""Of the group's work, for one more header."""
_PRIVATE = re.compile(
    r".*/(?:bits|detail|impl|internal|__\w+)/.*|.*/c?assert(?:\.h)?|.*\.(?:inc|def|tcc|ipp|inl)"
)
"""Not for users to include, or meant to be included more than once."""


def remedies(build: Build, project: Project, sources: Sources) -> Iterator[Remedy]:
    headers, saved_ns, left_out = [], dict[int, int](), list[Unit]()
    # A target can have one precompiled header for each language, and may have one already.
    taken = {(unit.destination, unit.compile.language) for unit in build.units if unit.process.precompiled}
    for group in grouped(build.units, lambda unit: unit.compile.digest or unit.compile.language):
        group = [unit for unit in group if not unit.process.precompiled]
        group = [
            unit
            for unit in group
            if not unit.target or (unit.destination, unit.compile.language) not in taken
        ]
        if len(group) >= _FEWEST_FILES and (plan := _Plan(group, build, project, sources)).is_worthwhile:
            headers.append(plan.header())
            saved_ns |= plan.saved_ns()
            left_out += plan.left_out
            taken.update((unit.destination, unit.compile.language) for unit in group)
    if not headers:
        return
    units = [unit for header in headers for unit in header.units]
    names = list(dict.fromkeys(_short(name) for header in headers for name in header.includes))
    groups = f", in {len(headers)} groups with the same flags" if len(headers) > 1 else ""
    notes = []
    if left_out:
        shown = some([posixpath.basename(file) for file in files_of(left_out)])
        notes.append(f"Left out, because their macros and those of the headers would interfere: {shown}.")
    yield Remedy(
        "pch",
        title(headers),
        files_of(units),
        f"The files parse the same headers again and again{groups}: {some(names, 6)}.",
        "A change to any of those headers rebuilds all the files, and a missing #include can go unnoticed.",
        saved_ns,
        Precompile(headers),
        notes,
    )


def title(headers: list[Header]) -> str:
    names, files = (
        {name for each in headers for name in each.includes},
        sum(len(each.units) for each in headers),
    )
    return f"Precompile {counted(len(names), 'header')} for {counted(files, 'file')}"


def _short(include: str) -> str:
    return include if include.startswith("<") else posixpath.basename(include)


class _Plan:
    """Takes the header that gains most, until none gains enough."""

    def __init__(self, group: list[Unit], build: Build, project: Project, sources: Sources) -> None:
        self._build, self._project, self._sources = build, project, sources
        self._costs = compiler_of(group[0].tool).precompiling
        self._edges: dict[str, set[str]] = {}
        for unit in group:
            for file, included in unit.edges.items():
                self._edges.setdefault(file, set()).update(included)
        self._choose(group, [])
        clashing = self._clashing(group)
        # Where most files begin with a header of settings, the precompiled header can begin with it too.
        setters = Counter(file for files in clashing.values() for file in files if file != SOURCE)
        if first := [
            file for file, count in setters.items() if 2 * count > len(group) and sources.scan(file).guard
        ]:
            self._choose(group, first)
            clashing = self._clashing(group)
        self.left_out = list(clashing)
        # To a file that reads none of it, a precompiled header is only a cost.
        load_ns = self._load_ns()
        kept = [unit for unit in group if unit not in clashing and self._covered_ns(unit) > load_ns]
        if len(kept) < len(group):
            self._choose(kept, first, among=self._chosen)

    @property
    def is_worthwhile(self) -> bool:
        return len(self._units) >= _FEWEST_FILES and bool(self._chosen) and sum(self.saved_ns().values()) > 0

    def _choose(self, units: list[Unit], first: list[str], among: list[str] | None = None) -> None:
        self._units, self._chosen = units, list(first)
        times: dict[str, list[int]] = {}
        for unit in units:
            for header, ns in unit.header_ns.items():
                times.setdefault(header, []).append(ns)
        self._once_ns = {header: sum(each) / len(each) for header, each in times.items()}
        price = self._costs.build + self._costs.load * len(units)
        gains = {
            name: self._costs.saved * sum(each) - price * self._once_ns[name] for name, each in times.items()
        }
        closures = {
            name: set(reached(self._edges, starts=[name])) for name in among or self._candidates(units)
        }
        closures = {
            name: each for name, each in closures.items() if all(map(self._may_hold, each - {*first}))
        }
        self._covered = set(reached(self._edges, starts=first))
        least_ns = _LEAST_GAIN * sum(unit.work_ns for unit in units)
        while closures:
            worth = {
                name: sum(map(gains.get, each - self._covered, repeat(0))) for name, each in closures.items()
            }
            best = max(sorted(worth), key=worth.__getitem__)
            if worth[best] <= least_ns:
                break
            self._chosen.append(best)
            self._covered |= closures.pop(best)

    def _candidates(self, units: list[Unit]) -> set[str]:
        """System headers that the project includes itself, and its own that most of its sources do."""
        is_own = self._build.is_own
        asked = {header for file, included in self._edges.items() if is_own(file) for header in included}
        direct = Counter(header for unit in units for header in unit.edges[SOURCE])
        return {
            header
            for header in asked
            if not _PRIVATE.fullmatch(header)
            and (
                not is_own(header) or (2 * direct[header] >= len(units) and self._sources.scan(header).guard)
            )
        }

    def _may_hold(self, header: str) -> bool:
        return self._build.is_system(header) or self._project.is_stable(header)

    def _clashing(self, units: list[Unit]) -> dict[Unit, set[str]]:
        """The files whose macros would come too late, for each compile that has any."""
        covered = self._covered
        late = {
            unit: {each.file for each in self._sources.settings(unit) if each.header in covered} - covered
            for unit in units
        }
        return {unit: files for unit, files in late.items() if files or self._sees_new_macros(unit)}

    def _sees_new_macros(self, unit: Unit) -> bool:
        """Whether a header that it has not read would decide one of its conditions, or change a name."""
        scan, is_own = self._sources.scan, self._build.is_own
        own = [scan(file or unit.file) for file in self._sources.own_files(unit) if file not in self._covered]
        tested, words = (
            set().union(*(each.tested for each in own)),
            set().union(*(each.words for each in own)),
        )
        new = {
            name
            for file in self._covered - unit.edges.keys()
            for name in scan(file).macros.keys() & (words if is_own(file) else tested)
        }
        # One that a system header of its own defines is not new.
        return any(
            all(name not in scan(file).macros for file in unit.edges if not is_own(file)) for name in new
        )

    def _build_ns(self) -> float:
        return self._costs.build * sum(map(self._once_ns.get, self._covered, repeat(0)))

    def _load_ns(self) -> float:
        return self._build_ns() * self._costs.load / self._costs.build

    def _covered_ns(self, unit: Unit) -> float:
        return self._costs.saved * sum(map(unit.header_ns.get, self._covered, repeat(0)))

    def saved_ns(self) -> dict[int, int]:
        """The header's own compile is shared out among the others."""
        each_ns = self._load_ns() + self._build_ns() / len(self._units)
        return {unit.index: round(self._covered_ns(unit) - each_ns) for unit in self._units}

    def header(self) -> Header:
        """The project's own headers come first, in the order in which they are read."""
        order = Counter[str]()
        for unit in self._units:
            places = {
                header: at for at, (_, header) in enumerate(self._sources.includes(unit, SOURCE)) if header
            }
            order.update({header: places.get(header, len(places)) for header in self._chosen})
        own = sorted(filter(self._build.is_own, self._chosen), key=order.__getitem__)
        others = [self._sources.spelling(name, self._units) for name in self._chosen if name not in own]
        return Header(self._units, [*own, *dict.fromkeys(others)], round(self._build_ns()))
