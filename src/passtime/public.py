"""The profile that scripts and notebooks get. It is apart from the model's, which may not import analyses."""

from typing import Any, Literal

from passtime.model import profile as model

_SUBJECT_KEYS = ("kind", "name", "flat_ns", "cumulative_ns", "count")
_ROWS_THAT_POLARS_TYPES = 100


class Profile(model.Profile):
    """Where a compile's time went.

    `save`, `records` and the properties are public; the rest is not. A figure that is unknown for any one
    process is None for the whole.
    """

    def records(
        self, of: Literal["passes", "subjects", "processes"] = "passes", *, kind: str | None = None
    ) -> list[dict[str, Any]]:
        """Rows for `pandas.DataFrame` or `polars.DataFrame`, with the keys of a report's JSON.

        Subjects are of every kind, unless `kind` names one as `--by` does. Raises PasstimeError if the
        profile has none of that kind.
        """
        from msgspec.structs import asdict

        from passtime.analysis.budget.totals import budget
        from passtime.analysis.query import Query

        if of not in ("passes", "subjects", "processes"):
            raise ValueError(f"there are records of 'passes', 'subjects' and 'processes', not of {of!r}")
        if of == "subjects":
            return _typed_early(self._subjects(kind))
        if kind is not None:
            raise ValueError(f"only subjects have a kind, and these are {of}")
        answer = budget(self, Query(view="flat" if of == "passes" else "processes"))
        return _typed_early([asdict(row) for row in getattr(answer, of)])

    def _subjects(self, wanted: str | None) -> list[dict[str, Any]]:
        from passtime.analysis.budget.front_and_back import process_ends
        from passtime.analysis.budget.subjects import subject_rows
        from passtime.analysis.kinds import FILE, compiled_files
        from passtime.analysis.query import Query
        from passtime.analysis.selection import Selection

        selection = Selection(self, Query())
        ends = process_ends(selection)
        kinds = {*self.names.subject_kinds, *([FILE] if compiled_files(self) else [])}
        return [
            {key: getattr(row, key) for key in _SUBJECT_KEYS}
            for kind in (sorted(kinds) if wanted is None else [wanted])
            for row in subject_rows(selection, kind, ends)
        ]

    def _repr_html_(self) -> str:
        from passtime.analysis.budget.totals import budget
        from passtime.analysis.query import Query
        from passtime.reports.formats import notebook
        from passtime.reports.pages.budget import page

        return notebook.render(page(budget(self, Query(hide_wrappers=True)), None))


def _typed_early(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Polars refuses a value in a column that began with only nulls, so a row that has one is moved up."""
    keys = list(rows[0]) if rows else []
    start = _ROWS_THAT_POLARS_TYPES - len(keys)
    for key in keys:
        first = next((index for index, row in enumerate(rows) if row[key] is not None), 0)
        if first > start:
            rows.insert(start, rows.pop(first))
    return rows


def published(profile: model.Profile) -> Profile:
    return Profile(profile.names, profile.processes, profile.runs, profile.versions, profile.notices)
