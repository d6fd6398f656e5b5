"""Control-flow graphs with their counts, in Graphviz's DOT."""

from collections.abc import Iterator, Sequence

from passtime.analysis.blocks.functions import BlockRow, Edge, FunctionRow
from passtime.analysis.blocks.rankings import BlockReport
from passtime.reports.humanize import counted, harmless, percent, shortened
from passtime.reports.pages import block_labels as labels
from passtime.reports.short_names import short_name

_MOST_BLOCKS = 80
"""Beyond this `dot` is slow, and its picture is too large to read."""
_MOST_INSTRUCTIONS = 12
_LINE, _TITLE = 64, 90
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\ufffe": "?", "\uffff": "?"})
"""Graphviz reads HTML entities in plain labels too. The last two cannot be written in an SVG file."""


def render(report: BlockReport, functions: Sequence[FunctionRow], is_whole: bool) -> str:
    lines = [
        "digraph blocks {",
        '  graph [fontname="Helvetica", labelloc=t, labeljust=l, color=gray80];',
        '  node [shape=box, style=filled, fontname="Courier", fontsize=10];',
        '  edge [fontname="Helvetica", fontsize=10];',
    ]
    for number, function in enumerate(functions):
        lines.append(f"  subgraph cluster_{number} {{")
        lines += (f"    {line};" for line in _function(report, function, f"f{number}b", is_whole))
        lines.append("  }")
    return "\n".join([*lines, "}", ""])


def _label(lines: Sequence[str]) -> str:
    """One string for each line, joined with +, since Graphviz limits the length of a string."""
    return " + ".join(f'"{harmless(line).translate(_ESCAPES)}\\l"' for line in lines)


def _function(report: BlockReport, function: FunctionRow, prefix: str, is_whole: bool) -> Iterator[str]:
    blocks = function.blocks
    by_heat = sorted(range(len(blocks)), key=lambda index: (index > 0, -report.heat(blocks[index])))
    drawn = set(by_heat if is_whole else by_heat[:_MOST_BLOCKS])
    title = [
        f"{short_name(function.name, _TITLE)}  {shortened(labels.home(function), _LINE)}",
        labels.function_summary(report, function),
    ]
    if len(drawn) < len(blocks):
        title.append(f"{counted(len(blocks) - len(drawn), 'colder block')} left out; --top 0 draws all")
    yield f"label={_label(title)}"
    hottest = max(map(report.heat, blocks)) or 1
    busiest = max(block.count or 0 for block in blocks) or 1
    loops = {loop.header: labels.loop_summary(loop) for loop in function.loops}
    for index in sorted(drawn):
        block = blocks[index]
        if block.count == 0:
            style = "style=dashed, color=gray60, fontcolor=gray50"
        else:
            style = f'fillcolor="0.04 {0.6 * (report.heat(block) / hottest) ** 0.5:.3f} 1"'
        yield f"{prefix}{index} [label={_label(_text(report, block, loops.get(index), is_whole))}, {style}]"
        for edge in block.successors:
            if edge.block in drawn:
                yield f"{prefix}{index} -> {prefix}{edge.block} [{_edge(edge, block, busiest)}]"


def _text(report: BlockReport, block: BlockRow, loop: str | None, is_whole: bool) -> list[str]:
    heat = report.heat(block)
    runs = "never ran" if block.count == 0 else f"count {labels.number(block.count)}"
    head = [
        shortened(f"{block.label}  {labels.where(block.at)}".rstrip(), _LINE),
        runs + (f", {percent(heat / report.whole)} of {labels.measure(report)}" if heat else ""),
        *([loop] if loop and block.count != 0 else []),
    ]
    code = [shortened(each.text, _LINE) for each in block.listing if is_whole or block.count != 0]
    if len(code) > _MOST_INSTRUCTIONS and not is_whole:
        code[_MOST_INSTRUCTIONS - 3 : -2] = [f"... {len(code) - _MOST_INSTRUCTIONS + 1:,} more"]
    return [*head, "", *code] if code else head


def _edge(edge: Edge, block: BlockRow, busiest: int) -> str:
    if edge.count is None:
        return "style=dotted"
    if edge.count == 0:
        return "style=dashed, color=gray60"
    chance = f" ({labels.chance(edge.probability)})" if edge.probability and block.successors[1:] else ""
    load = min(edge.count / busiest, 1)
    return f'label=" {edge.count:,}{chance}", penwidth={1 + 4 * load:.2f}, weight={1 + round(9 * load)}'
