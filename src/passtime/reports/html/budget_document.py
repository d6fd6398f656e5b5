"""The page of `passtime report`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

from msgspec.structs import replace

from passtime.analysis.advice.overview import MOST_COMPILES, is_native, quick_advice
from passtime.analysis.advice.ranking import Advice
from passtime.analysis.budget.call_tree import caller_rows, prune_commands
from passtime.analysis.budget.commands import command_rows
from passtime.analysis.budget.header_readers import readers_of
from passtime.analysis.budget.passes import PassRow, pass_rows, stated_excess
from passtime.analysis.budget.subjects import HeaderRow, SubjectRow
from passtime.analysis.budget.tasks import task_rows
from passtime.analysis.budget.totals import Budget, budget
from passtime.analysis.calls import Calls, renumbered, sum_calls
from passtime.analysis.code import CallsWithCode
from passtime.analysis.kinds import FUNCTION, HEADER, SETS, shown_names
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.model.code import CODE, CODE_TOOL, SAMPLED_KINDS
from passtime.model.measures import EXTRAS
from passtime.model.names import Pass
from passtime.model.profile import Profile
from passtime.reports.distinct_names import path_labels
from passtime.reports.formats.json import record
from passtime.reports.html.addresses import address, id_of, pass_id, subject_section
from passtime.reports.html.budget_cards import leading_subjects, pass_card, subject_card
from passtime.reports.html.command_data import command_fields
from passtime.reports.html.document import Document, Section, described, omission
from passtime.reports.html.header_data import Includes
from passtime.reports.html.links import PATH_KINDS, Links
from passtime.reports.html.pass_data import Costliest, callers_and_callees, subjects_of, task_fields
from passtime.reports.html.process_data import Processes
from passtime.reports.html.ranking import leaders
from passtime.reports.html.remedy_data import remedies
from passtime.reports.html.subject_data import Kind, kinds_of
from passtime.reports.html.tree_data import TreeData
from passtime.reports.humanize import counted
from passtime.reports.page import Column
from passtime.reports.pages import advice, columns
from passtime.reports.pages.budget import page

_NODES_PER_ROW, _PROCESSES_PER_ROW = 5, 3
"""How many more of these a page keeps than rows of another table."""
_MOST_SUBJECTS = 20_000
"""Of each kind and by each figure. It is far more than a page keeps, so that what it names can have a row."""
_SORTED_BY = {"flat": "flat_ns", "cumulative": "cumulative_ns", "count": "count"}
_KEPT = (
    "A table keeps the leaders by each of its main figures in turn, so a row that is left out may cost more "
    "than one that is kept. Totals include all. A name without a link is of a row that is left out."
)

_Part = tuple[Section, list[str]]
"""A section, and what it leaves out."""


def _sampling_notes(result: Budget) -> Iterator[str]:
    if result.sampling_ns:
        yield "GCC's headers, templates and functions are sampled."
    if result.sampled:
        yield f"The compiler's own code rests on {counted(result.sampled.count, 'sample')}."


def _with_code(selection: Selection, calls: Calls) -> Calls:
    if CODE not in selection.profile.names.by_kind():
        return calls
    return renumbered(selection, CallsWithCode(selection).of(selection.profile.processes))


class BudgetDocument:
    """Analyses once, and can then be cut to any number of rows.

    Its tables have the JSON's figures, so they never hide wrappers. `query.hide_wrappers` applies to the
    overview, which has the terminal's.
    """

    def __init__(
        self, profile: Profile, query: Query, advice: Advice | None = None, top: int | None = None
    ) -> None:
        self._is_native = is_native(profile) and not query.selects
        self._asked_advice = advice
        self._advice = advice or (quick_advice(profile) if self._is_native else None)
        self._query = query
        if query.by is not None:
            shown_names(profile, query.by)  # for its error
        plain = replace(query, view=None, by=None, callers=None, hide_wrappers=False)
        self._budget = budget(profile, plain)
        self._whole = columns.Whole.of(self._budget)
        self._selection = selection = Selection(profile, plain)
        self._unwrapped = unwrapped = Selection(profile, replace(query, hide_wrappers=True))
        calls = renumbered(selection, sum_calls(selection))
        self._edges = caller_rows(selection, calls, set(selection.labels))
        self._tasks = task_rows(selection, calls)
        self._tree = _with_code(selection, calls)
        self._unwrapped_tree, self._leading_passes, self._hidden = None, self._budget.passes, 0
        if unwrapped.hidden_wrappers:
            calls = renumbered(unwrapped, sum_calls(unwrapped))
            self._unwrapped_tree = _with_code(unwrapped, calls)
            if query.hide_wrappers:
                self._leading_passes = pass_rows(unwrapped, calls, list(stated_excess(unwrapped)))
                self._hidden = len(unwrapped.hidden_wrappers)
        self._kinds = list(kinds_of(selection, None if top == 0 else max(top or 0, _MOST_SUBJECTS)))
        self._leading_subjects = leading_subjects(self._kinds, self._is_native)
        self._processes = Processes(selection)
        self._commands = command_rows(selection)
        self._path_labels = path_labels(self._paths())

    def __call__(self, most: int | None) -> Document:
        result = self._budget
        extras: list[Callable[[PassRow], Any]] = [columns.extra_column(m, m.field, 0).cell for m in EXTRAS]
        passes = leaders(result.passes, most, *map(attrgetter, ("own_ns", "cumulative_ns", "count")), *extras)
        keys = [Pass(row.tool, row.name) for row in passes]
        label_of = self._selection.names.pass_label
        costliest = {key: list(subjects_of(label_of(*key), self._kinds)) for key in keys}
        subjects = self._kept_subjects(chain.from_iterable(costliest.values()), most)
        names = {kind: {row.name for row in rows} for kind, rows in subjects.items()}
        links = Links([Pass(row.tool, row.name) for row in result.passes], keys, names, self._path_labels)
        trees = TreeData(links, columns.accounted(result), most and most * _NODES_PER_ROW)
        parts = [
            self._overview(trees),
            self._passes(passes, costliest, links, trees),
            *self._task_section(links, most),
            *(self._subjects(kind, subjects[kind.name], links, trees, most) for kind in self._kinds),
            self._process_section(links, most),
            *self._command_section(most),
            *self._counters(most),
        ]
        for_people = page(replace(result, counters={}), 0)
        found, asked = self._advice, self._asked_advice
        return Document(
            title=for_people.title or "Compile time",
            figures=for_people.figures,
            sections=[section for section, _ in parts],
            cards=[
                pass_card(result, self._leading_passes, self._hidden, self._is_native, links),
                subject_card(result, self._leading_subjects, self._is_native, links),
            ],
            notes=[*for_people.notes, *_sampling_notes(result), *self._advice_notes()],
            warnings=[*(asked.warnings if asked else ()), *result.warnings],
            left_out=[item for _, items in parts for item in items],
            kept=_KEPT,
            start=self._start(links),
            measure=result.measure,
            verdict=[advice.verdict(found)] if found and (asked or found.remedies) else (),
            tone="better" if found and found.remedies else "unsure",
            remedies=remedies(found, links) if found else (),
        )

    def _advice_notes(self) -> Iterator[str]:
        if self._advice is None and self._is_native:
            yield f"For over {MOST_COMPILES:,} compiles, advice is left to `passtime advise`."
        elif self._advice and (note := advice.outside_note(self._advice.build)):
            yield note

    def _paths(self) -> Iterator[str]:
        """All that the page may name. An include graph has headers that no trace has."""
        yield from (row.name for kind in self._kinds if kind.name in PATH_KINDS for row in kind.rows)
        yield from filter(None, (process.file for process in self._selection.profile.processes))
        if any(kind.name == HEADER for kind in self._kinds):
            yield from readers_of(self._selection).file_counts

    def _start(self, links: Links) -> str:
        query, called = self._query, {self._selection.names.passes[label] for label in self._unwrapped.called}
        keys = (Pass(row.tool, row.name) for row in self._budget.passes)
        starts = [href for key in keys if key in called and (href := links.to_pass(key).href)]
        starts += [address(subject_section(kind.name)) for kind in self._kinds if kind.name == query.by]
        if query.view not in (None, "tree"):
            starts.append(address("passes" if query.view == "flat" else query.view))
        return starts[0] if starts else ""

    def _kept_subjects(self, of_passes: Iterable[Costliest], most: int | None) -> dict[str, list[SubjectRow]]:
        """Sets come first, so that their members can be kept."""
        named = defaultdict[str, set[str]](set)
        for kind, rows in self._leading_subjects:
            named[kind.name].update(row.name for row in rows)
        for kind, costs, _ in of_passes:
            named[kind.name].update(costs)
        kept = {}
        for kind in sorted(self._kinds, key=lambda kind: kind.name not in SETS):
            kept[kind.name] = rows = kind.kept(most, named[kind.name])
            for row in rows if kind.name in SETS else ():
                named[SETS[kind.name]].update(kind.listed_instances(row.name))
        return kept

    def _table(self, rows: Sequence[object], total: int, figures: Sequence[Column]) -> dict[str, object]:
        return {"rows": rows, "total": total, "whole": self._whole._asdict(), "figures": described(figures)}

    def _overview(self, trees: TreeData) -> _Part:
        calls, unwrapped = self._tree, self._unwrapped_tree
        data = {
            "tree": trees.of(self._selection, calls),
            "unwrapped": unwrapped and trees.of(self._unwrapped, unwrapped),
            "hide_wrappers": self._query.hide_wrappers,
            "measures": [self._budget.measure, *EXTRAS],
            "order": self._query.order,
            "whole": self._whole._asdict(),
            "unnested": sorted({source.name for source in self._budget.sources if not source.nested}),
        }
        left_out = omission(trees.most or len(calls.tree), len(calls.tree), "call-tree node")
        return Section("overview", "Overview", "tree", data), left_out

    def _passes(
        self,
        passes: Sequence[PassRow],
        costliest: Mapping[Pass, Sequence[Costliest]],
        links: Links,
        trees: TreeData,
    ) -> _Part:
        callers, callees = callers_and_callees(self._edges, links)
        fields = [
            {
                **record(row),
                "id": pass_id(*key),
                "is_wrapper": self._selection.names.pass_label(*key) in self._unwrapped.hidden_wrappers,
                "in_tree": trees.address_of(key),
                "callers": callers[key],
                "callees": callees[key],
                "subjects": [each.fields(links) for each in costliest[key]],
            }
            for row, key in zip(passes, costliest, strict=True)
        ]
        total, extra = len(self._budget.passes), self._query.sorting_extra
        data = self._table(fields, total, columns.pass_columns(self._whole, passes, "flat"))
        data["sort"] = extra.field if extra else _SORTED_BY.get(self._query.order, "flat_ns")
        return Section("passes", "Passes", "passes", data), omission(len(passes), total, "pass")

    def _task_section(self, links: Links, most: int | None) -> Iterator[_Part]:
        if rows := [task_fields(task, links) for task in self._tasks[:most]]:
            data = self._table(rows, len(self._tasks), columns.task_columns(self._whole))
            yield Section("tasks", "Tasks", "tasks", data), omission(len(rows), len(self._tasks), "task")

    def _subjects(
        self, kind: Kind, kept: Sequence[SubjectRow], links: Links, trees: TreeData, most: int | None
    ) -> _Part:
        order = self._query.order
        sort = _SORTED_BY[order] if order in ("cumulative", "count") else kind.ranked_by
        whole = columns.Whole.of_samples(self._budget) if kind.name in SAMPLED_KINDS else self._whole
        figures = columns.subject_columns(whole, kept, kind.name, sort == "cumulative_ns")
        rows, more = kind.fields(kept, links), dict[str, object]()
        if kind.name == FUNCTION:
            figures += columns.front_and_back_columns(whole.measure)
        elif kind.name == CODE:
            for fields, row in zip(rows, kept, strict=True):
                fields["in_tree"] = trees.address_of(Pass(CODE_TOOL, row.name))
        elif kind.name == HEADER:
            includes = Includes(readers_of(self._selection), [row.name for row in kept], most)
            for fields, row in zip(rows, kept, strict=True):
                fields.update(includes.fields(row) if isinstance(row, HeaderRow) else {})
            figures += columns.reader_columns(whole.measure)
            sort, more = "rebuild_ns" if order == "rebuild" else sort, {"paths": includes.paths(links)}
        data = self._table(rows, kind.rows.total, figures) | more
        data |= {
            "noun": kind.noun,
            "is_path": kind.name in PATH_KINDS,
            "sort": sort,
            "whole": whole._asdict(),
        }
        section = Section(
            subject_section(kind.name), kind.title[:1].upper() + kind.title[1:], "subjects", data
        )
        return section, omission(len(kept), kind.rows.total, kind.noun)

    def _process_section(self, links: Links, most: int | None) -> _Part:
        processes = self._processes
        kept = leaders(processes.rows, most and most * _PROCESSES_PER_ROW, attrgetter("critical_ns"))
        figures = columns.process_columns(self._budget.measure)
        data = self._table(processes.fields(kept, links), len(processes.rows), figures)
        data["has_timeline"] = processes.has_timeline
        left_out = omission(len(kept), len(processes.rows), "process")
        return Section("processes", "Processes", "processes", data), left_out

    def _command_section(self, most: int | None) -> Iterator[_Part]:
        commands = self._commands
        if len(commands) > 1 or self._query.view == "commands":
            rows = list(command_fields(prune_commands(commands, most)))
            data = self._table(rows, len(commands), columns.command_columns(self._whole))
            yield (
                Section("commands", "Commands", "commands", data),
                omission(len(rows), len(commands), "command"),
            )

    def _counters(self, most: int | None) -> Iterator[_Part]:
        counters = self._budget.counters
        kept = leaders(list(counters.items()), most, itemgetter(1))
        if rows := [{"id": id_of(name), "name": name, "count": count} for name, count in kept]:
            section = Section("counters", "Counters", "counters", {"rows": rows, "total": len(counters)})
            yield section, omission(len(rows), len(counters), "counter")
