"""The tree of processes folded by program, for its table."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from passtime.analysis.budget.commands import CommandRow
from passtime.reports.html.addresses import id_of


def command_fields(rows: Sequence[CommandRow]) -> Iterator[dict[str, object]]:
    ids: list[str] = []
    depths: list[int] = []
    for row in rows:
        ids.append(id_of(row.program if row.parent is None else f"{ids[row.parent]}/{row.program}"))
        depths.append(0 if row.parent is None else depths[row.parent] + 1)
        yield {**asdict(row), "name": row.program, "id": ids[-1], "depth": depths[-1]}
