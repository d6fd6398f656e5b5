"""The page of `passtime report`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from passtime.analysis.advice.overview import quick_advice
from passtime.analysis.advice.ranking import Advice
from passtime.analysis.budget.call_tree import caller_rows
from passtime.analysis.budget.passes import PassRow
from passtime.analysis.budget.tasks import task_rows
from passtime.analysis.budget.totals import Budget, budget
from passtime.analysis.calls import Calls, renumbered, sum_calls
from passtime.analysis.code import CallsWithCode
from passtime.analysis.kinds import shown_names
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.model.code import SAMPLED_KINDS
from passtime.model.measures import EXTRAS
from passtime.model.names import Pass
from passtime.model.profile import Profile
from passtime.reports.formats.json import record
from passtime.reports.html.budget_cards import pass_card, section_key, subject_cards
from passtime.reports.html.document import Document, Section, described, omission
from passtime.reports.html.process_data import Processes
from passtime.reports.html.ranking import leaders
from passtime.reports.html.subject_data import kinds_of
from passtime.reports.html.tree_data import tree_data
from passtime.reports.humanize import counted
from passtime.reports.page import Column
from passtime.reports.pages import advice, columns
from passtime.reports.pages.budget import page

_SUBJECTS_OF_A_PASS = 8
_NODES_PER_ROW, _PROCESSES_PER_ROW = 5, 3
"""How many more of these a page keeps than rows of another table."""
_SORTED_BY = {"flat": "flat_ns", "cumulative": "cumulative_ns", "count": "count"}


def _sampling_notes(result: Budget) -> Iterator[str]:
    if result.sampling_ns:
        yield "GCC's headers, templates and functions are sampled."
    if result.sampled:
        yield f"The compiler's own code rests on {counted(result.sampled.count, 'sample')}."


def _tree_with_code(selection: Selection) -> Calls:
    return renumbered(selection, CallsWithCode(selection).of(selection.profile.processes))


class BudgetDocument:
    """Analyses once, and can then be cut to any number of rows.

    Its figures are the JSON's, so wrappers are never hidden. `query.hide_wrappers` only makes the charts
    of the call tree start without them.
    """

    def __init__(self, profile: Profile, query: Query, advice: Advice | None = None) -> None:
        self._advice = advice or (None if query.selects else quick_advice(profile))
        self._query = query
        if query.by is not None:
            shown_names(profile, query.by)  # for its error
        plain = replace(query, view=None, by=None, callers=None, hide_wrappers=False)
        self._budget = budget(profile, plain)
        self._selection = selection = Selection(profile, plain)
        self._unwrapped = Selection(profile, replace(query, hide_wrappers=True))
        calls = renumbered(selection, sum_calls(selection))
        self._tree = _tree_with_code(selection)
        self._unwrapped_tree = _tree_with_code(self._unwrapped) if self._unwrapped.hidden_wrappers else None
        self._edges = caller_rows(selection, calls, set(selection.labels))
        self._tasks = task_rows(selection, calls)
        self._kinds = list(kinds_of(selection))
        self._processes = Processes(selection)
        self._whole = columns.Whole.of(self._budget)

    def __call__(self, most: int | None) -> Document:
        result = self._budget
        extras: list[Callable[[PassRow], Any]] = [columns.extra_column(m, m.field, 0).cell for m in EXTRAS]
        passes = leaders(result.passes, most, attrgetter("cumulative_ns"), *extras)
        rows = {Pass(row.tool, row.name): place for place, row in enumerate(passes)}
        parts = [
            self._overview(rows, most),
            self._passes(passes, rows),
            *self._task_section(most),
            *self._subjects(rows, most),
            self._process_section(most),
            *self._counters(most),
        ]
        for_people = page(replace(result, counters={}), 0)
        return Document(
            title=for_people.title or "Compile time",
            figures=for_people.figures,
            sections=[section for section, _ in parts],
            cards=[pass_card(result, rows), *subject_cards(result, self._kinds)],
            notes=[*for_people.notes, *_sampling_notes(result)],
            warnings=result.warnings,
            left_out=[item for _, items in parts for item in items],
            start=self._start(rows),
            measure=result.measure,
            verdict=[advice.verdict(self._advice)] if self._advice and self._advice.remedies else (),
            tone="better",
            passages=advice.passages(self._advice, 0) if self._advice else (),
        )

    def _start(self, rows: Mapping[Pass, int]) -> str:
        query, called = self._query, {self._selection.names.passes[label] for label in self._unwrapped.called}
        links = [f"passes/{place}" for key, place in rows.items() if key in called]
        links += [section_key(at) for at, kind in enumerate(self._kinds) if kind.name == query.by]
        views = {"flat": "passes", "tasks": "tasks", "processes": "processes", "commands": "processes"}
        return links[0] if links else views.get(query.view or "", "")

    def _table(self, rows: Sequence[object], total: int, figures: Sequence[Column]) -> dict[str, object]:
        return {"rows": rows, "total": total, "whole": self._whole._asdict(), "figures": described(figures)}

    def _overview(self, rows: Mapping[Pass, int], most: int | None) -> tuple[Section, list[str]]:
        nodes, total_ns = most and most * _NODES_PER_ROW, columns.accounted(self._budget)
        calls, unwrapped = self._tree, self._unwrapped_tree
        data = {
            "tree": tree_data(self._selection, calls, total_ns, rows, nodes),
            "unwrapped": unwrapped and tree_data(self._unwrapped, unwrapped, total_ns, rows, nodes),
            "hide_wrappers": self._query.hide_wrappers,
            "measures": [self._budget.measure, *EXTRAS],
            "order": self._query.order,
            "whole": self._whole._asdict(),
            "unnested": sorted({source.name for source in self._budget.sources if not source.nested}),
        }
        left_out = omission(nodes or len(calls.tree), len(calls.tree), "call-tree node")
        return Section("overview", "Overview", "tree", data), left_out

    def _passes(self, passes: Sequence[PassRow], rows: Mapping[Pass, int]) -> tuple[Section, list[str]]:
        callers: defaultdict[Pass, list[object]] = defaultdict(list)
        callees: defaultdict[Pass, list[object]] = defaultdict(list)
        for edge in self._edges:
            inner, outer = Pass(edge.tool, edge.name), Pass(edge.caller_tool or "", edge.caller_name or "")
            figures = {"ns": edge.cumulative_ns, "count": edge.count}
            callers[inner].append({"name": edge.caller_name, "row": rows.get(outer), **figures})
            callees[outer].append({"name": edge.name, "row": rows.get(inner), **figures})
        fields = []
        for row, key in zip(passes, rows, strict=True):
            label = self._selection.names.pass_label(*key)
            fields.append(
                {
                    **record(row),
                    "is_wrapper": label in self._unwrapped.hidden_wrappers,
                    "callers": callers[key],
                    "callees": callees[key],
                    "subjects": list(self._subjects_of(label)),
                }
            )
        total, extra = len(self._budget.passes), self._query.sorting_extra
        data = self._table(fields, total, columns.pass_columns(self._whole, passes, "flat"))
        data["sort"] = extra.field if extra else _SORTED_BY[self._query.order]
        return Section("passes", "Passes", "passes", data), omission(len(passes), total, "pass")

    def _subjects_of(self, label: int) -> Iterator[object]:
        for kind in self._kinds:
            if kind.crossing and (found := kind.crossing.subjects_of(label, _SUBJECTS_OF_A_PASS)):
                rows = [{"name": name, "label": kind.label(name), "ns": ns} for name, ns in found]
                yield {"title": kind.title, "rows": rows}

    def _task_section(self, most: int | None) -> Iterator[tuple[Section, list[str]]]:
        if tasks := self._tasks[:most]:
            data = self._table(tasks, len(self._tasks), columns.task_columns(self._whole))
            yield Section("tasks", "Tasks", "tasks", data), omission(len(tasks), len(self._tasks), "task")

    def _subjects(self, rows: Mapping[Pass, int], most: int | None) -> Iterator[tuple[Section, list[str]]]:
        order = self._query.order
        for at, kind in enumerate(self._kinds):
            kept = leaders(kind.rows, most, *map(attrgetter, _SORTED_BY.values()))
            sort = _SORTED_BY[order] if order in ("cumulative", "count") else kind.ranked_by
            whole = columns.Whole.of_samples(self._budget) if kind.name in SAMPLED_KINDS else self._whole
            figures = columns.subject_columns(whole, kept, kind.name, sort == "cumulative_ns")
            data = self._table([kind.fields(row, rows) for row in kept], len(kind.rows), figures)
            data |= {"noun": kind.noun, "is_path": kind.is_path, "sort": sort, "whole": whole._asdict()}
            title = kind.title
            section = Section(section_key(at), title[:1].upper() + title[1:], "subjects", data)
            yield section, omission(len(kept), len(kind.rows), kind.noun)

    def _process_section(self, most: int | None) -> tuple[Section, list[str]]:
        processes = self._processes
        kept = leaders(processes.rows, most and most * _PROCESSES_PER_ROW, attrgetter("critical_ns"))
        figures = columns.process_columns(self._budget.measure)
        data = self._table(list(map(processes.fields, kept)), len(processes.rows), figures)
        data["has_timeline"] = processes.has_timeline
        left_out = omission(len(kept), len(processes.rows), "process")
        return Section("processes", "Processes", "processes", data), left_out

    def _counters(self, most: int | None) -> Iterator[tuple[Section, list[str]]]:
        counters = self._budget.counters
        if rows := [{"name": name, "count": count} for name, count in counters.items()][:most]:
            section = Section("counters", "Counters", "counters", {"rows": rows, "total": len(counters)})
            yield section, omission(len(rows), len(counters), "counter")
