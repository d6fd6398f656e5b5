"""Templates that many files instantiate and compile alike, and that `extern template` would leave to one."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from passtime.analysis.advice.build import Build, Unit, grouped
from passtime.analysis.advice.remedy import Edit, Project, Remedy
from passtime.analysis.advice.scanning import line_end, lines_of
from passtime.analysis.advice.sources import Sources
from passtime.analysis.budget.include_graph import reached
from passtime.model.cxx import collapsed, demangled, plain_name
from passtime.model.wording import counted, some

_FEWEST_FILES = 3
_LEAST_SHARE = 0.005
"""Of the build's work, for one line."""
_MOST_LINES, _MOST_GIVEN = 8, 2
_UNNAMEABLE = re.compile(r"anonymous|lambda|unnamed|\$_|\b_[_A-Z]|\.\.\.|\)::|decltype|operator")
_INLINE_NAMESPACE = re.compile(r"\b__(?:cxx11|1)::|\[abi:\w+\]")


def remedies(build: Build, project: Project, sources: Sources) -> Iterator[Remedy]:
    times, spellings = _times(build)
    worth = {key: ns.total() - max(ns.values()) for key, ns in times.items() if len(ns) >= _FEWEST_FILES}
    by_header = defaultdict[str, list[str]](list)
    for key in sorted(worth.keys() & spellings.keys(), key=worth.__getitem__, reverse=True)[:_MOST_LINES]:
        if worth[key] > _LEAST_SHARE * build.work_ns and (header := _home(sources, key, list(times[key]))):
            by_header[header] += [] if project.is_generated(header) else [key]
    for header, keys in [pair for pair in by_header.items() if pair[1]][:_MOST_GIVEN]:
        yield _remedy(
            build,
            sources,
            header,
            [spellings[key] for key in keys],
            sum(map(times.__getitem__, keys), Counter()),
        )


def _times(build: Build) -> tuple[dict[str, Counter[Unit]], dict[str, str]]:
    """By class or function, the time on its functions in each compile; and what follows `template` for it."""
    names, spellings = build.profile.names, dict[str, str]()

    @cache
    def key_of(label: int) -> str | None:
        kind, stored = names.subject_kinds[label], names.subject_names[label]
        if kind not in ("template", "function") or (kind == "function" and not stored.startswith("_Z")):
            return None
        signature = _INLINE_NAMESPACE.sub("", demangled(stored))
        name = plain_name(signature).replace(" >", ">")
        if "<" not in name or _UNNAMEABLE.search(signature):
            return None
        short = collapsed(name)
        if short.endswith(">"):
            if kind == "function" and short.count("<") == 1:
                spellings[name] = signature
            return name
        owner = name.removesuffix("::" + short.rpartition(">::")[2])
        if kind == "function" and short.count("<") == 1:
            spellings[owner] = f"class {owner}"
        return owner

    # The time of what a template instantiates in turn goes with it.
    outer = names.nesting.along_paths(
        (key_of(label) if names.subject_kinds[label] != "header" else None for label in names.nesting.labels),
        lambda above, own: above or own,
    )
    times = defaultdict[str, Counter[Unit]](Counter)
    for unit in build.units:
        for node, ns in zip(unit.process.subjects.node, unit.process.subjects.flat_ns, strict=True):
            if key := outer[node]:
                times[key][unit] += round(ns * unit.scale)
    return times, spellings


def _home(sources: Sources, name: str, units: list[Unit]) -> str | None:
    """The project's header that defines part of the name, and sees all the other parts."""
    words, unit = set(re.findall(r"[A-Za-z_]\w*", name)), units[0]
    shared = set(sources.own_headers(unit)).intersection(*(other.edges for other in units))
    parts = {header for header in shared if not words.isdisjoint(sources.scan(header).names.defined)}
    homes = (header for header in sorted(parts) if parts <= reached(unit.edges, starts=[header]).keys())
    return next((header for header in homes if sources.scan(header).guard), None)


def _remedy(build: Build, sources: Sources, header: str, lines: list[str], times: Counter[Unit]) -> Remedy:
    scan = sources.scan(header)
    lines = [_as_declared(line, scan.text) for line in lines]
    kept = lines_of(scan.text)
    end = len(kept) if scan.guard == "once" or not scan.guard_end else scan.guard_end - 1
    texts = {header: (scan.text, _added("".join(kept[:end]), "extern template", lines) + "".join(kept[end:]))}
    readers = [unit for unit in build.units if header in unit.edges and unit.compile.language == "c++"]
    # Each program or library needs the definitions once.
    definers = [
        max(group, key=times.__getitem__) for group in grouped(readers, lambda unit: unit.destination)
    ]
    for unit in definers:
        text = sources.scan(unit.file).text
        texts[unit.file] = text, _added(text, "template", lines)
    places = some([posixpath.basename(unit.file) for unit in definers])
    return Remedy(
        "template",
        f"Declare {counted(len(lines), 'template')} extern in {posixpath.basename(header)}",
        list(texts),
        f"{counted(len(times), 'file')} instantiate and compile the same code.",
        "Calls may no longer be inlined, and every member must compile for those arguments.",
        {unit.index: ns for unit, ns in times.items() if unit not in definers} or {definers[0].index: 0},
        Edit(texts, readers),
        [*(f"extern template {line};" for line in lines), f"The same lines without `extern` go in {places}."],
    )


def _as_declared(line: str, text: str) -> str:
    """clang warns of `class` for what was declared as a struct."""
    name = re.findall(r"\w+", line.partition("<")[0])[-1]
    return line.replace("class ", "struct ", 1) if re.search(rf"\bstruct\s+{name}\b", text) else line


def _added(text: str, start: str, lines: list[str]) -> str:
    return text + "".join(f"{line_end(text)}{start} {line};" for line in lines) + line_end(text)
