"""One function's blocks, branches and loops. The fields of these rows are the JSON of `passtime blocks`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from passtime.analysis.blocks.copies import has_run
from passtime.blocks.loops import Loops
from passtime.model.blocks import CountedBlock, CountedFunction
from passtime.model.cxx import demangled
from passtime.model.sums import total, total_of_known


class Line(Struct, frozen=True, order=True):
    file: str
    line: int


class PlaceRow(Struct):
    file: str
    line: int
    function: str
    inlined_at: int | None
    """The index of an earlier place."""


class Instruction(Struct):
    text: str
    place: int | None
    """An index into the function's places."""


class Edge(Struct):
    block: int
    count: int | None
    probability: float | None
    """Its share of the times that the block was left by an edge, or of its count if that is unknown."""


class BlockRow(Struct):
    label: str
    count: int | None
    instructions: int | None
    """Executed: the count times the length of the listing."""
    loop_depth: int
    at: Line | None
    """The line that most of its instructions belong to, by `own_lines`."""
    lines: list[Line]
    """The lines that its instructions came from, before any inlining."""
    successors: list[Edge]
    listing: list[Instruction]


class LoopRow(Struct):
    header: int
    blocks: list[int]
    """Those of the loops inside it too."""
    depth: int
    at: Line | None
    entries: int | None
    iterations: int | None
    """How often the header ran."""
    trips: float | None
    """The mean of iterations for each entry."""
    instructions: int | None


class FunctionRow(Struct):
    tool: str
    name: str
    symbol: str
    file: str | None
    line: int | None
    entries: int | None
    has_run: bool
    block_runs: int
    instructions: int | None
    """This and `block_runs` leave out the blocks whose count is unknown."""
    blocks_never_run: int | None
    """None if the source lists only the blocks that ran."""
    increments: int | None
    blocks: list[BlockRow]
    loops: list[LoopRow]
    places: list[PlaceRow]


def function_row(function: CountedFunction) -> FunctionRow:
    places = [PlaceRow(p.file, p.line, p.function, _index(p.inlined_at)) for p in function.places]
    own = own_lines(places)
    has_listing = any(block.listing for block in function.blocks)
    blocks = [_block_row(b, _edges(b, function.blocks), places, own, has_listing) for b in function.blocks]
    has_graph = len(blocks) == 1 or any(block.successors for block in blocks)
    return FunctionRow(
        tool=function.tool,
        name=demangled(function.name),
        symbol=function.name,
        file=function.file,
        line=function.line,
        entries=function.entries,
        has_run=has_run(function),
        block_runs=sum(block.count or 0 for block in blocks),
        instructions=total_of_known(block.instructions for block in blocks),
        blocks_never_run=sum(block.count == 0 for block in blocks) if has_graph else None,
        increments=function.increments,
        blocks=blocks,
        loops=_loops(blocks, function.entries, own),
        places=places,
    )


def chain(places: Sequence[PlaceRow], index: int | None) -> Iterator[PlaceRow]:
    """A place, and then each call that it was inlined at."""
    while index is not None:
        yield places[index]
        index = places[index].inlined_at


def own_lines(places: Sequence[PlaceRow]) -> list[Line]:
    """For each place, the innermost line of its chain that is in the function's own file.

    That is the user's call of `std::sort`, not a line deep in a header, but a line of an inlined helper.
    """
    lines: list[Line] = []
    for place in places:
        outer = None if place.inlined_at is None else lines[place.inlined_at]
        lines.append(outer if outer and outer.file != place.file else Line(place.file, place.line))
    return lines


def last_line(block: BlockRow, own: Sequence[Line]) -> Line | None:
    """Of the branch that ends a block, or else of what comes last before it."""
    return next((own[each.place] for each in reversed(block.listing) if each.place is not None), None)


def _index(index: int) -> int | None:
    return None if index < 0 else index


def _edges(block: CountedBlock, blocks: Sequence[CountedBlock]) -> list[Edge]:
    """Edges that could not be counted, such as those to a shared landing pad, are 0 if either end is."""
    counts = [
        0 if count is None and 0 in (block.count, blocks[to].count) else count
        for to, count in zip(block.successors, block.edge_counts, strict=True)
    ]
    left = block.count if None in counts else total(counts)
    return [
        Edge(to, count, min(count / left, 1.0) if left and count is not None else None)
        for to, count in zip(block.successors, counts, strict=True)
    ]


def _block_row(
    block: CountedBlock, edges: list[Edge], places: Sequence[PlaceRow], own: Sequence[Line], has_listing: bool
) -> BlockRow:
    placed = [index for index in block.places if index >= 0]
    indices = block.places or [-1] * len(block.listing)
    return BlockRow(
        label=block.label,
        count=block.count,
        instructions=block.count * len(block.listing) if has_listing and block.count is not None else None,
        loop_depth=0,
        at=Counter(own[index] for index in placed).most_common(1)[0][0] if placed else None,
        lines=list(dict.fromkeys(Line(places[index].file, places[index].line) for index in placed)),
        successors=edges,
        listing=list(map(Instruction, block.listing, map(_index, indices))),
    )


def _loops(blocks: Sequence[BlockRow], entries: int | None, own: Sequence[Line]) -> list[LoopRow]:
    """Also gives each block its depth."""
    loops = Loops([[edge.block for edge in block.successors] for block in blocks])
    ways_in: list[list[tuple[int | None, int | None]]] = [[] for _ in blocks]
    ways_in[0].append((None, entries))
    for index, block in enumerate(blocks):
        block.loop_depth = loops.depths[index]
        for edge in block.successors:
            ways_in[edge.block].append((index, edge.count))
    rows = []
    for header, body in sorted(loops.bodies.items()):
        # An irreducible loop has ways in at other blocks than its header.
        entered = total(count for to in body for source, count in ways_in[to] if source not in body)
        iterations = blocks[header].count
        # The branch back has the line of the `for` or `while`, where the header has that of the body.
        lines = (last_line(blocks[latch], own) for latch in loops.latches[header])
        rows.append(
            LoopRow(
                header=header,
                blocks=sorted(body),
                depth=blocks[header].loop_depth,
                at=min(filter(None, lines), default=blocks[header].at),
                entries=entered,
                iterations=iterations,
                trips=iterations / entered if entered and iterations is not None else None,
                instructions=total_of_known(blocks[index].instructions for index in body),
            )
        )
    return rows
