"""Sums a profile's block counts over processes, runs and the copies of each function."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from passtime.model.blocks import CountedFunction
from passtime.model.profile import Profile
from passtime.model.sums import total


def has_blocks(profile: Profile) -> bool:
    return any(process.blocks and process.blocks.functions for process in profile.processes)


def summed_functions(profile: Profile) -> list[CountedFunction]:
    """One entry for each piece of code. Copies that were optimised differently stay apart, if they ran."""
    copies: dict[Hashable, list[CountedFunction]] = {}
    for process in profile.processes:
        for function in process.blocks.functions if process.blocks else ():
            copies.setdefault(_code(function), []).append(function)
    return _without_discarded([_sum(group) for group in copies.values()])


def sources(profile: Profile) -> dict[str, dict[int, str]]:
    """By file and line, the text as it was compiled. A line on which two builds disagree is left out."""
    texts: dict[str, dict[int, str]] = {}
    disputed = set()
    for process in profile.processes:
        for file, lines in process.blocks.sources.items() if process.blocks else ():
            known = texts.setdefault(file, {})
            disputed |= {(file, line) for line, text in lines.items() if known.setdefault(line, text) != text}
    for file, line in disputed:
        del texts[file][line]
    return texts


def has_run(function: CountedFunction) -> bool:
    """A forked child, or a recording that starts late, can run blocks of a function that it never entered."""
    return any(block.count != 0 for block in function.blocks)


def _code(function: CountedFunction) -> Hashable:
    # LLVM numbers its labels differently in each module, so they count only where there is nothing else.
    graph = tuple((tuple(block.successors), len(block.listing) or block.label) for block in function.blocks)
    return function.tool, function.name, function.identity, graph


def _sum(copies: Sequence[CountedFunction]) -> CountedFunction:
    if len(copies) == 1:
        return copies[0]
    shown = min(copies, key=lambda copy: (not copy.places, not has_run(copy), copy.file or ""))
    blocks = [
        replace(
            block,
            count=total(each.count for each in same),
            edge_counts=list(map(total, zip(*(each.edge_counts for each in same), strict=True))),
        )
        for block, *same in zip(shown.blocks, *(copy.blocks for copy in copies), strict=True)
    ]
    return replace(
        shown,
        entries=total(copy.entries for copy in copies),
        increments=total(copy.increments for copy in copies),
        blocks=blocks,
    )


def _without_discarded(functions: Sequence[CountedFunction]) -> list[CountedFunction]:
    """The copies that the linker threw away are not code that never ran."""
    kept: list[CountedFunction] = []
    homes: dict[tuple[str, str], set[tuple[str | None, int | None]]] = {}
    for function in sorted(functions, key=lambda each: (not has_run(each), not each.file, each.identity)):
        if function.is_copy:
            seen, home = (
                homes.setdefault((function.tool, function.name), set()),
                (function.file, function.line),
            )
            # A copy that was compiled without debug information has no home to compare.
            is_repeat = home in seen or (None, None) in seen or (bool(seen) and function.file is None)
            if is_repeat and not has_run(function):
                continue
            seen.add(home)
        kept.append(function)
    return kept
