"""The subjects of each kind, for their tables."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from msgspec.structs import asdict

from passtime.analysis.budget.instances import Instances
from passtime.analysis.budget.passes_by_subject import Crossing, KindCrossing
from passtime.analysis.budget.subject_figures import SubjectFigures
from passtime.analysis.budget.subjects import SubjectRow, Subjects, subject_rows
from passtime.analysis.kinds import FILE, FUNCTION, HEADER, SETS, kinds_in
from passtime.analysis.selection import Selection
from passtime.model.code import CODE, LINE
from passtime.model.wording import plural
from passtime.reports.html.addresses import id_of
from passtime.reports.html.links import Links, cost_list
from passtime.reports.html.ranking import leaders

_FIRST_KINDS = (FILE, HEADER, "template", "template-set", FUNCTION, "function-set")
_PASSES, _INSTANCES = 8, 5
_NOUNS = {CODE: "sampled function", LINE: "sampled line"}


@dataclass(frozen=True)
class Kind:
    name: str
    rows: Subjects
    """The leaders by each figure. The costliest come first, by `ranked_by`."""
    ranked_by: str
    crossing: KindCrossing | None
    """Headers cross passes, and a set has the passes of its members."""
    instances: Instances | None

    @property
    def noun(self) -> str:
        return self.name.replace("-set", " set") if self.name in SETS else _NOUNS.get(self.name, self.name)

    @property
    def title(self) -> str:
        return CODE if self.name == CODE else plural(LINE if self.name == LINE else self.noun)

    def kept(self, most: int | None, named: Container[str]) -> list[SubjectRow]:
        """`named` are those that other parts of the page would link to."""
        figures = ["flat_ns", "cumulative_ns", "count", *(["rebuild_ns"] if self.name == HEADER else [])]
        return leaders(self.rows, most, *map(attrgetter, figures), lambda row: row.name in named)

    def listed_instances(self, name: str) -> dict[str, int]:
        return self.instances.costliest(name, _INSTANCES) if self.instances else {}

    def fields(self, rows: Sequence[SubjectRow], links: Links) -> list[dict[str, object]]:
        labels = links.labels(self.name, [row.name for row in rows])
        return [
            {**asdict(row), "id": id_of(row.name), "label": labels[row.name], **self._parts(row.name, links)}
            for row in rows
        ]

    def _parts(self, name: str, links: Links) -> dict[str, object]:
        parts: dict[str, object] = {}
        if crossing := self.crossing:
            passes = ((links.to_pass(key), ns) for key, ns in crossing.passes_of(name, _PASSES))
            parts["passes"] = cost_list(passes, crossing.pass_count(name))
            if self.name == FUNCTION and (split := crossing.front_and_back(name)):
                parts |= split._asdict()
        if self.instances and (members := self.listed_instances(name)):
            costs = zip(links.to_subjects(SETS[self.name], list(members)), members.values(), strict=True)
            parts["instances"] = cost_list(costs, self.instances.count(name))
        return parts


def kinds_of(selection: Selection, most: int | None) -> Iterator[Kind]:
    """Those that have any of the selected time."""
    present = kinds_in(selection.profile)
    # Without templates or crates, angle brackets are not generic arguments: Python has `f.<locals>.g`.
    if present & {"template", "crate"}:
        present.update(name for name, base in SETS.items() if base in present)
    crossing = Crossing(selection)
    figures: dict[str, SubjectFigures] = {}
    for name in [*(kind for kind in _FIRST_KINDS if kind in present), *sorted(present - {*_FIRST_KINDS})]:
        own = figures[name] = SubjectFigures(selection, name)
        orders = ("flat", "cumulative", "count", *(["rebuild"] if name == HEADER else []))
        if rows := subject_rows(selection, name, most, figures=own, orders=orders):
            key = "cumulative_ns" if name == HEADER else "flat_ns"
            rows.sort(key=lambda row: -getattr(row, key))
            is_crossed = name != HEADER and name not in SETS
            instances = Instances(figures[SETS[name]]) if name in SETS else None
            yield Kind(
                name,
                rows,
                key,
                KindCrossing(crossing, name, own, (row.name for row in rows)) if is_crossed else None,
                instances,
            )
