"""GitHub-flavoured Markdown, for a bug report or a pull request."""

import re
from collections.abc import Iterator, Sequence

from passtime.reports.humanize import harmless, shortened, spelled
from passtime.reports.page import Page, Table, Unit
from passtime.reports.short_names import short_name

_LONGEST_NAME = 200
_LONGEST_PARAGRAPH = 1000
_DEEPEST_INDENT = 30
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@]")


def render(page: Page) -> str:
    verdict = [_escaped(sentence, _LONGEST_PARAGRAPH) for sentence in page.verdict]
    blocks = [
        f"**{verdict[0]}**" if verdict else "",
        " ".join(verdict[1:]),
        f"**{_escaped(page.title, _LONGEST_NAME)}**" if page.title else "",
        ", ".join(f"{label} **{_escaped(value, _LONGEST_NAME)}**" for label, value in page.figures),
        *("\n".join(_table(table)) for table in page.tables),
        *(
            f"**{_escaped(title, _LONGEST_NAME)}**\n\n{_listed(sentences)}"
            for title, sentences in page.passages
        ),
        "---" if page.passages and page.notes else "",
        _listed(page.notes),
        *(f"> **Warning:** {_escaped(warning, _LONGEST_PARAGRAPH)}" for warning in page.warnings),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _listed(sentences: Sequence[str]) -> str:
    return "\n".join(f"- {_escaped(each, _LONGEST_PARAGRAPH)}" for each in sentences)


def _escaped(text: str, length: int) -> str:
    return _MARKUP.sub(r"\\\g<0>", harmless(shortened(text, length)))


def _table(table: Table) -> Iterator[str]:
    if not table.rows:
        yield _escaped(table.empty, _LONGEST_PARAGRAPH)
        return
    columns = []
    for column, cells in table.for_people():
        if column.unit is Unit.BAR:
            continue
        shorts = (short_name(spelled(cell, column.unit), _LONGEST_NAME) for cell in cells)
        texts = [_escaped(text, _LONGEST_NAME) for text in shorts]
        if column.unit is Unit.NAME:
            for row, depth in enumerate(table.depths):
                texts[row] = "&emsp;" * min(depth, _DEEPEST_INDENT) + texts[row]
        rule = "---" if column.unit in (Unit.NAME, Unit.TEXT) else "--:"
        columns.append([_escaped(column.title or "", _LONGEST_NAME), rule, *texts])
    for line in zip(*columns, strict=True):
        yield f"| {' | '.join(line)} |"
