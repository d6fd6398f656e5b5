"""Unity batches: several source files in one compile, which then reads each header once."""

import posixpath
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cache
from math import ceil
from operator import truediv

from passtime.analysis.advice.build import Build, Unit, grouped
from passtime.analysis.advice.remedy import Project, Remedy, Unity, files_of
from passtime.analysis.advice.sources import Sources
from passtime.analysis.budget.include_graph import SOURCE
from passtime.compilers import compiler_of
from passtime.model.columns import Column, add_up_pairs
from passtime.model.tables import indices
from passtime.model.wording import counted, some

BATCH_FILES = 8
_SOURCE_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".C")
_WITH_COMMON_CODE = 0.6
"""How much more of its other time is repeated by a compile all of whose functions are in other files too."""


def remedies(build: Build, _project: Project, sources: Sources) -> Iterator[Remedy]:
    clashes = _Clashes(build, sources)
    units = [unit for unit in build.units if _can_join(unit, sources)]
    batches: list[list[Unit]] = []
    left_out: list[Unit] = []
    for group in grouped(units, lambda unit: (unit.destination, unit.compile.digest, unit.compile.language)):
        found = [batch for alike in grouped(group, clashes.settings) for batch in _batches(alike, clashes)]
        batches += (batch for batch in found if len(batch) > 1)
        left_out += (batch[0] for batch in found if len(batch) == 1 and len(group) > 1)
    if not batches:
        return
    batched = [unit for batch in batches for unit in batch]
    notes = []
    if left_out:
        shown = some([posixpath.basename(file) for file in files_of(left_out)])
        notes.append(f"Left alone, because their names or macros clash with the others': {shown}.")
    if not (is_known := all(map(sources.can_read, batched))):
        notes.append(
            "The sources were not read, so their clashes are unknown and the saving is an upper bound."
        )
    yield Remedy(
        "unity",
        title(batches),
        files_of(batched),
        "A batch parses each header, and instantiates each template, once for all its files.",
        "A change recompiles a whole batch, which is also linked whole. Files see each other's names, so "
        "run your tests.",
        {index: ns for batch in batches for index, ns in saved_ns(build, batch).items()},
        Unity(batches) if is_known else None,
        notes,
    )


def _can_join(unit: Unit, sources: Sources) -> bool:
    scan = sources.scan(unit.file)
    is_batch = (
        any(each.name.endswith(_SOURCE_ENDINGS) for each in scan.directives) and not scan.names.declared
    )
    return "main" not in scan.names.declared and not scan.has_lasting_pragma and not is_batch


def title(batches: list[list[Unit]]) -> str:
    files = counted(sum(map(len, batches)), "file")
    return f"Compile {files} in {counted(len(batches), 'unity batch', 'unity batches')}"


def _batches(units: list[Unit], clashes: "_Clashes") -> list[list[Unit]]:
    """Neighbours stay together, since they read the same headers."""
    size = ceil(len(units) / ceil(len(units) / BATCH_FILES))
    batches: list[list[Unit]] = []
    for unit in units:
        fits = (b for b in batches if len(b) < size and not any(clashes.between(unit, other) for other in b))
        if (batch := next(fits, None)) is None:
            batches.append([unit])
        else:
            batch.append(unit)
    return [sorted(batch, key=lambda unit: unit.compile.place) for batch in batches]


def saved_ns(build: Build, batch: list[Unit]) -> dict[int, int]:
    """All that two files of the batch both do is done once. The batch takes the place of its first file."""
    header_ns, reads, generated, rest_ns = Counter[str](), Counter[str](), list[list[Column]](), 0.0
    for unit in batch:
        parts = unit.header_ns | {SOURCE: unit.process.unattributed_ns or 0}  # starting the compiler
        header_ns.update(parts)
        reads.update(parts.keys())
        labels, times = build.generated_ns(unit)
        generated.append([labels, labels, times, indices([1]) * len(labels)])
        repeated = compiler_of(unit.tool).repeated_share + _WITH_COMMON_CODE * build.common_share(unit)
        rest_ns += min(repeated, 1) * max(unit.work_ns - sum(parts.values()) - sum(times), 0)
    *_, times, counts = add_up_pairs(generated)
    spared_ns = _beyond_once(times, counts) + _beyond_once(header_ns.values(), reads.values())
    ns = round(spared_ns + rest_ns * (1 - 1 / len(batch)))
    return {unit.index: unit.work_ns for unit in batch} | {
        batch[0].index: ns - sum(u.work_ns for u in batch[1:])
    }


def _beyond_once(totals_ns: Collection[int], counts: Iterable[int]) -> float:
    return sum(totals_ns) - sum(map(truediv, totals_ns, counts))


class _Clashes:
    """Some clashes compile and yet change the program, as two `static int count;` do in C."""

    def __init__(self, build: Build, sources: Sources) -> None:
        self._build, self._sources = build, sources
        self._own_headers = cache(lambda unit: frozenset(sources.own_headers(unit)))

    def settings(self, unit: Unit) -> Hashable:
        """A header is read once for the whole batch, so all its files must have set it up alike."""
        return frozenset(
            (each.directive.kind, each.directive.text)
            for each in self._sources.settings(unit)
            if each.file == SOURCE or self._build.is_system(each.header)
        )

    def between(self, one: Unit, other: Unit) -> bool:
        scan = self._sources.scan
        is_one_each = any(
            scan(header).has_state or (not scan(header).guard and scan(header).names.defined)
            for header in self._own_headers(one) & self._own_headers(other)
        )
        return one.file == other.file or is_one_each or self._spoils(one, other) or self._spoils(other, one)

    def _spoils(self, first: Unit, later: Unit) -> bool:
        scan = self._sources.scan
        own, theirs = scan(first.file), scan(later.file)
        extra = [scan(header) for header in self._own_headers(first) - self._own_headers(later)]
        seen = [theirs, *map(scan, self._own_headers(later) - self._own_headers(first))]
        if any(not own.names.defined.isdisjoint(each.names.declared) for each in seen):
            return True
        # A call could reach an overload that its own file does not see.
        if first.compile.language == "c++" and not own.names.functions.isdisjoint(theirs.names.functions):
            return True
        macros = {
            name
            for each in (own, *extra)
            for name, text in each.macros.items()
            if theirs.macros.get(name) != text
        }
        if any(not macros.isdisjoint(it.words) for it in seen):
            return True
        leaked = macros & own.macros.keys()
        unread = (
            header for header in later.edges if header not in first.edges and self._build.is_system(header)
        )
        return bool(leaked) and any(not leaked.isdisjoint(scan(header).words) for header in unread)
