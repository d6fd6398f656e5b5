"""The subjects of each kind, for their tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

import msgspec

from passtime.analysis.budget.passes_by_subject import Crossing, KindCrossing
from passtime.analysis.budget.subjects import SubjectRow, subject_rows
from passtime.analysis.kinds import FILE, FUNCTION, HEADER, SETS, kinds_in
from passtime.analysis.selection import Selection
from passtime.model.code import CODE
from passtime.model.cxx import collapsed
from passtime.model.names import Pass
from passtime.model.wording import plural
from passtime.reports.short_names import short_name

_FIRST_KINDS = (FILE, HEADER, "template", "template-set", FUNCTION, "function-set")
_PASSES, _INSTANCES = 8, 5
_LABEL = 110
_NOUNS = {CODE: "sampled function"}


@dataclass(frozen=True)
class Kind:
    name: str
    rows: list[SubjectRow]
    """The costliest first, by `ranked_by`."""
    ranked_by: str
    crossing: KindCrossing | None
    """Headers cross passes, and a set has the passes of its members."""
    instances: Mapping[str, Sequence[SubjectRow]]
    """The costliest members of each set."""

    @property
    def noun(self) -> str:
        return self.name.replace("-set", " set") if self.name in SETS else _NOUNS.get(self.name, self.name)

    @property
    def title(self) -> str:
        return CODE if self.name == CODE else plural(self.noun)

    @property
    def is_path(self) -> bool:
        return self.name in (FILE, HEADER)

    def label(self, name: str, length: int = _LABEL) -> str:
        # A Windows path takes either separator.
        return short_name((PureWindowsPath(name).name or name) if self.is_path else name, length)

    def fields(self, row: SubjectRow, pass_rows: Mapping[Pass, int]) -> dict[str, object]:
        passes = self.crossing.passes_of(row.name, _PASSES) if self.crossing else []
        return {
            **msgspec.structs.asdict(row),
            "label": self.label(row.name),
            "passes": [{"name": key.name, "row": pass_rows.get(key), "ns": ns} for key, ns in passes],
            "instances": [
                {"name": each.name, "label": self.label(each.name), "count": each.count, "ns": each.flat_ns}
                for each in self.instances.get(row.name, ())
            ],
        }


def kinds_of(selection: Selection) -> Iterator[Kind]:
    """Those that have any of the selected time."""
    present = kinds_in(selection.profile)
    # Without templates or crates, angle brackets are not generic arguments: Python has `f.<locals>.g`.
    if present & {"template", "crate"}:
        present.update(name for name, base in SETS.items() if base in present)
    crossing = Crossing(selection)
    ranked: dict[str, list[SubjectRow]] = {}
    for name in [*(kind for kind in _FIRST_KINDS if kind in present), *sorted(present - {*_FIRST_KINDS})]:
        if rows := subject_rows(selection, name):
            key = "cumulative_ns" if name == HEADER else "flat_ns"
            rows.sort(key=lambda row: -getattr(row, key))
            is_crossed = name != HEADER and name not in SETS
            ranked[name] = rows
            instances = _instances(ranked.get(SETS[name], ())) if name in SETS else {}
            yield Kind(name, rows, key, KindCrossing(crossing, name) if is_crossed else None, instances)


def _instances(ranked: Sequence[SubjectRow]) -> dict[str, list[SubjectRow]]:
    sets: defaultdict[str, list[SubjectRow]] = defaultdict(list)
    for row in ranked:
        if len(members := sets[collapsed(row.name)]) < _INSTANCES:
            members.append(row)
    return sets
