"""What a program with block counters executed, by function and by line, and how two sides differ."""

import posixpath
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from passtime.analysis.blocks.copies import has_run, sources, summed_functions
from passtime.analysis.decisions.counts import Count, compare_counts
from passtime.model.cxx import demangled
from passtime.model.profile import Profile
from passtime.model.wording import some

INSTRUCTIONS, BLOCKS = "IR instructions", "blocks"
NO_LINE = "(no line)"


class Executed(Struct, frozen=True):
    """IR instructions, or for a function without a listing its blocks."""

    functions: dict[str, int] = {}
    lines: dict[tuple[str, int], int] = {}
    """By the line that the code came from, before any inlining. Code without one is at ("", 0)."""
    sources: dict[str, dict[int, str]] = {}
    units: frozenset[str] = frozenset()


class ExecutedChange(Struct, frozen=True):
    """Rows are by the size of the change."""

    functions: list[Count] = []
    lines: list[Count] = []
    texts: dict[str, str] = {}
    """The source of each line."""
    unit: str = INSTRUCTIONS
    warnings: list[str] = []


def executed(profile: Profile) -> Executed:
    functions, lines, units = Counter[str](), Counter[tuple[str, int]](), set()
    for function in summed_functions(profile):
        name, is_listed = demangled(function.name), any(block.listing for block in function.blocks)
        places = [(place.file, place.line) if place.line else ("", 0) for place in function.places]
        places.append(("", 0))  # for the index -1
        units |= {INSTRUCTIONS if is_listed else BLOCKS} if has_run(function) else set()
        for block in function.blocks:
            functions[name] += (block.count or 0) * (len(block.listing) if is_listed else 1)
            for place in block.places or [-1] * len(block.listing) if block.count else ():
                lines[places[place]] += block.count or 0
    return Executed(dict(functions), dict(lines), sources(profile), frozenset(units))


def compare_executed(base: Sequence[Executed], new: Sequence[Executed]) -> ExecutedChange:
    if new and any(each.functions for each in base) != any(each.functions for each in new):
        return ExecutedChange(warnings=["Only one side has block counts, so they are not compared."])
    runs = [*base, *new]
    names = list(map(_file_names, runs))
    texts: dict[tuple[str, int], str] = {}
    edited = {
        own[file]
        for each, own in zip(runs, names, strict=True)
        for file in own.keys() & each.sources.keys()
        for line, text in each.sources[file].items()
        if texts.setdefault((own[file], line), text) != text
    }
    lines = [
        {_line_name(own[file], line): n for (file, line), n in each.lines.items() if own[file] not in edited}
        for each, own in zip(runs, names, strict=True)
    ]
    warnings = (
        [f"The lines of {some(sorted(edited))} are left out: the runs have other sources."] if edited else []
    )
    placed = [bool(each.lines.keys() - {("", 0)}) for each in runs]
    if any(placed) and not all(placed):
        warnings.append("Only some runs have source lines, so lines are not compared.")
    functions = [each.functions for each in runs]
    return ExecutedChange(
        _by_change(functions, len(base)),
        _by_change(lines, len(base)) if all(placed) else [],
        {_line_name(*key): text.strip() for key, text in texts.items()},
        " or ".join(sorted(frozenset[str]().union(*(each.units for each in runs)))) or INSTRUCTIONS,
        warnings,
    )


def _by_change(runs: list[dict[str, int]], base_runs: int) -> list[Count]:
    rows = compare_counts(runs[:base_runs], runs[base_runs:])
    return sorted(rows, key=lambda row: (-abs(row.change), -row.base, row.name))


def _line_name(file: str, line: int) -> str:
    return f"{file}:{line}" if file else NO_LINE


def _file_names(run: Executed) -> dict[str, str]:
    """Each side may be built in a folder of its own, so a path keeps only what its namesakes lack."""
    namesakes: dict[str, list[str]] = {}
    for file in {file for file, _ in run.lines} | run.sources.keys():
        namesakes.setdefault(posixpath.basename(file), []).append(file)
    return {
        file: file[posixpath.commonprefix(files).rfind("/") + 1 :]
        for files in namesakes.values()
        for file in files
    }
