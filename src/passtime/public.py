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

    @property
    def notices(self) -> set[str]:
        """The first release's name for `general_warnings`."""
        return self.general_warnings

    def records(
        self, of: Literal["passes", "subjects", "processes"] = "passes", *, kind: str | None = None
    ) -> list[dict[str, Any]]:
        """Rows for `pandas.DataFrame` or `polars.DataFrame`, with the keys of a report's JSON.

        Subjects are of every kind, unless `kind` names one as `--by` does. Raises PasstimeError if the
        profile has none of that kind.
        """
        from passtime.analysis.budget.totals import budget
        from passtime.analysis.query import Query
        from passtime.reports.formats.json import record

        if of not in ("passes", "subjects", "processes"):
            raise ValueError(f"there are records of 'passes', 'subjects' and 'processes', not of {of!r}")
        if of == "subjects":
            rows = self._subjects(kind)
        elif kind is not None:
            raise ValueError(f"only subjects have a kind, and these are {of}")
        else:
            rows = getattr(budget(self, Query(view="flat" if of == "passes" else "processes")), of)
        measure = self.measure()
        return _typed_early([record(row, measure) for row in rows])

    def _subjects(self, wanted: str | None) -> list[dict[str, Any]]:
        from passtime.analysis.budget.front_and_back import front_and_back_by_process
        from passtime.analysis.budget.subjects import subject_rows
        from passtime.analysis.kinds import kinds_in
        from passtime.analysis.query import Query
        from passtime.analysis.selection import Selection

        selection = Selection(self, Query())
        ends = front_and_back_by_process(selection)
        return [
            {key: getattr(row, key) for key in _SUBJECT_KEYS}
            for kind in (sorted(kinds_in(self)) if wanted is None else [wanted])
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
    return Profile(profile.names, profile.processes, profile.runs, profile.versions, profile.general_warnings)
