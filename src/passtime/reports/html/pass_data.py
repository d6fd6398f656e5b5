"""The passes and the tasks, for their tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from passtime.analysis.budget.call_tree import CallerRow
from passtime.analysis.budget.tasks import TaskRow
from passtime.model.names import Pass
from passtime.reports.html.addresses import pass_id
from passtime.reports.html.document import Link
from passtime.reports.html.links import Links, cost_list
from passtime.reports.html.subject_data import Kind

_SUBJECTS = 8
_NO_CALLER = Link("(no pass)", "(no pass)", None)


class Costliest(NamedTuple):
    """The first subjects of one kind that a pass worked on."""

    kind: Kind
    costs: dict[str, int]
    total: int

    def fields(self, links: Links) -> dict[str, object]:
        named = links.to_subjects(self.kind.name, list(self.costs))
        return {
            "title": self.kind.title,
            **cost_list(zip(named, self.costs.values(), strict=True), self.total),
        }


def subjects_of(label: int, kinds: Sequence[Kind]) -> Iterator[Costliest]:
    for kind in kinds:
        found, total = kind.crossing.subjects_of(label, _SUBJECTS) if kind.crossing else ([], 0)
        if found:
            yield Costliest(kind, dict(found), total)


def callers_and_callees(
    edges: Iterable[CallerRow], links: Links
) -> tuple[defaultdict[Pass, list[object]], defaultdict[Pass, list[object]]]:
    callers: defaultdict[Pass, list[object]] = defaultdict(list)
    callees: defaultdict[Pass, list[object]] = defaultdict(list)
    for edge in edges:
        inner, outer = Pass(edge.tool, edge.name), Pass(edge.caller_tool or "", edge.caller_name or "")
        figures = {"ns": edge.cumulative_ns, "count": edge.count}
        caller = _NO_CALLER if edge.caller_name is None else links.to_pass(outer)
        callers[inner].append(caller.fields() | figures)
        callees[outer].append(links.to_pass(inner).fields() | figures)
    return callers, callees


def task_fields(task: TaskRow, links: Links) -> dict[str, object]:
    subtasks = [
        links.to_pass(Pass(task.tool, f"{task.name} > {each.name}")).fields()
        | {"label": each.name, "ns": each.task_ns}
        for each in task.subtasks
    ]
    href = links.to_pass(Pass(task.tool, task.name)).href
    return {**asdict(task), "id": pass_id(task.tool, task.name), "href": href, "subtasks": subtasks}
