"""Includes to drop, or to move from a header into the few source files that need them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from passtime.analysis.advice.build import Build, Unit
from passtime.analysis.advice.remedy import Edit, Project, Remedy, files_of
from passtime.analysis.advice.scanning import Directive, line_end, lines_of
from passtime.analysis.advice.sources import Sources
from passtime.analysis.budget.include_graph import SOURCE, reached
from passtime.model.wording import counted, some

_LEAST_SHARE = 0.02
_MOST_EXAMINED, _MOST_GIVEN = 12, 3
_COST = "A header can act unseen, so run your tests."
_COMMON = {"std", "size_t", "value", "type"}

_Gone = dict[Unit, set[str]]
"""For each compile, the headers that it would no longer read."""


def remedies(build: Build, project: Project, sources: Sources) -> Iterator[Remedy]:
    """The source files that include the same header in vain are one remedy."""
    cuts = defaultdict[tuple[str, str], _Gone](dict)
    for unit in build.units:
        if unit.process.includes and sources.can_read(unit):
            for file, header, gone in _only_ways(build, unit):
                if not project.is_generated(file or unit.file):
                    cuts[file, header][unit] = gone
    worth = {cut: sum(_saved_ns(gone).values()) for cut, gone in cuts.items()}
    ranked = [
        cut
        for cut in sorted(worth, key=worth.__getitem__, reverse=True)
        if worth[cut] > _LEAST_SHARE * build.work_ns
    ]
    found = (
        (_in_sources if file == SOURCE else _in_header)(build, sources, file, header, cuts[file, header])
        for file, header in ranked[:_MOST_EXAMINED]
    )
    yield from [remedy for remedy in found if remedy][:_MOST_GIVEN]


def _only_ways(build: Build, unit: Unit) -> Iterator[tuple[str, str, set[str]]]:
    """Each #include that is the project's only one of its header, and all that comes only through it."""
    includers = defaultdict[str, list[str]](list)
    for file, included in unit.edges.items():
        for header in included:
            includers[header].append(file)
    everything = reached(unit.edges).keys()
    for header, files in includers.items():
        if sum(map(build.is_own, files)) == 1:
            file = next(filter(build.is_own, files))
            kept = {**unit.edges, file: [other for other in unit.edges[file] if other != header]}
            if gone := everything - reached(kept).keys():
                yield file, header, gone


def _saved_ns(gone: _Gone) -> dict[int, int]:
    return {
        unit.index: sum(unit.header_ns.get(name, 0) for name in headers) for unit, headers in gone.items()
    }


def _line_of(sources: Sources, unit: Unit, file: str, header: str) -> Directive | None:
    """None unless there is just one, for every configuration. A source file keeps its own header."""
    found = [each for each, name in sources.includes(unit, file) if name == header]
    stems = {posixpath.basename(name).partition(".")[0] for name in (file or unit.file, header)}
    return found[0] if len(found) == 1 and not found[0].is_conditional and len(stems) == 2 else None


def _without(text: str, directive: Directive) -> tuple[str, str]:
    lines = lines_of(text)
    return text, "".join(lines[: directive.line - 1] + lines[directive.line :])


def _in_sources(build: Build, sources: Sources, file: str, header: str, gone: _Gone) -> Remedy | None:
    lines = {unit: line for unit in gone if (line := _line_of(sources, unit, file, header))}
    needing = {unit.file for unit in lines if _users(build, sources, unit, gone[unit])}
    if not (lines := {unit: line for unit, line in lines.items() if unit.file not in needing}):
        return None
    texts = {unit.file: _without(sources.scan(unit.file).text, line) for unit, line in lines.items()}
    change = Edit(texts, [unit for unit in build.units if unit.file in texts])
    change.lines = {unit.file: line for unit, line in lines.items()}
    why = "Nothing else brings it in there, and nothing seems to use what it declares."
    saved_ns = _saved_ns({unit: gone[unit] for unit in lines})
    return Remedy("include", title(change), list(texts), why, _COST, saved_ns, change)


def title(change: Edit) -> str:
    places = [f"{posixpath.basename(file)}:{line.line}" for file, line in sorted(change.lines.items())]
    return f"Drop #include {next(iter(change.lines.values())).text} from {some(places, 3)}"


def _in_header(build: Build, sources: Sources, file: str, header: str, gone: _Gone) -> Remedy | None:
    if (line := _line_of(sources, next(iter(gone)), file, header)) is None:
        return None
    users = {unit: _users(build, sources, unit, headers) for unit, headers in gone.items()}
    needing = [unit for unit, files in users.items() if files]
    saved_ns = _saved_ns({unit: headers for unit, headers in gone.items() if unit not in needing})
    if any(files - {SOURCE} for files in users.values()) or not saved_ns:
        return None
    texts = {file: _without(sources.scan(file).text, line)}
    texts |= {unit.file: _with_include(sources, unit, line, header) for unit in needing}
    place = f"#include {line.text} from {posixpath.basename(file)}:{line.line}"
    shown = some([posixpath.basename(each) for each in files_of(needing)])
    return Remedy(
        "include",
        f"Move {place} to {shown}" if needing else f"Drop {place}",
        list(texts),
        f"In {counted(len(saved_ns), 'compile')}, only line {line.line} of {file} brings it in, "
        "and nothing seems to use what it declares.",
        f"Code outside this build may rely on it. {_COST}",
        saved_ns,
        Edit(texts, [unit for unit in build.units if file in unit.edges]),
    )


def _users(build: Build, sources: Sources, unit: Unit, gone: set[str]) -> set[str]:
    """The project's files that have a name which only the headers in `gone` define."""
    own = [file for file in unit.edges if file not in gone and build.is_own(file)]
    lost = {name for scan in map(sources.scan, gone) for name in (*scan.names.declared, *scan.macros)}
    lost &= set().union(*(sources.scan(file or unit.file).words for file in own)) - _COMMON
    for file in (file for file in unit.edges if file not in gone):
        scan = sources.scan(file or unit.file)
        if not lost.isdisjoint(scan.words):
            lost -= scan.names.defined | scan.macros.keys()
    # A specialisation or an overload counts, although its name is defined elsewhere too.
    lost |= {name for file in gone if build.is_own(file) for name in sources.scan(file).names.declared}
    return {file for file in own if not lost.isdisjoint(sources.scan(file or unit.file).words)}


def _with_include(sources: Sources, unit: Unit, directive: Directive, header: str) -> tuple[str, str]:
    scan = sources.scan(unit.file)
    lines = lines_of(scan.text)
    bringing = (
        each
        for each, name in sources.includes(unit, SOURCE)
        if name and header in reached(unit.edges, starts=[name])
    )
    after = next((each.line for each in bringing), 0)
    name = directive.text
    if name.startswith('"') and posixpath.isabs(header) == posixpath.isabs(unit.file):
        name = f'"{posixpath.relpath(header, posixpath.dirname(unit.file) or ".")}"'
    lines.insert(after, f"#include {name}{line_end(scan.text)}")
    return scan.text, "".join(lines)
