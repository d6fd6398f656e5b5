"""A query's patterns resolved against one profile: what passes are called, and which time is reported."""

from collections.abc import Callable
from itertools import compress
from typing import TypeVar, cast

from passtime.analysis.kinds import matching_subjects, shown_names
from passtime.analysis.patterns import NoMatchError, match_passes
from passtime.analysis.query import Query
from passtime.errors import PasstimeError
from passtime.model.code import SAMPLED_KINDS
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import UNKNOWN, Times, amounts, indices

_T = TypeVar("_T")


class Selection:
    """A pattern that chooses what to show must match. One that only tidies the report gets a warning."""

    def __init__(self, profile: Profile, query: Query) -> None:
        self.profile = profile
        self.query = query
        self.measure = profile.measure()
        self.warnings: list[str] = []
        self._known: dict[object, object] = {}
        self.renamed_by_project: set[int] = set()

        self.names = Names()
        """The passes and tasks after renaming."""
        self.labels = self._rename()
        """From a label of the profile to a label of `names`."""
        self.focused = {label for pattern in query.focus for label in self._strict(pattern)}
        self.called = set() if query.callers is None else self._strict(query.callers)
        self.hidden_wrappers = self._wrappers() - self.focused - self.called if query.hide_wrappers else set()
        asked = {label for glob in query.hide for label in _if_any(self.names, glob, self.warnings)}
        unwanted = {label for glob in query.project.hide for label in _if_any(self.names, glob)}
        self.hidden_by_project = unwanted - self.focused - self.called
        self.hidden = asked | self.hidden_wrappers | self.hidden_by_project

        focused = {old for old, new in enumerate(self.labels) if new in self.focused or not query.focus}
        self.in_focus = profile.names.calls.inside(focused)
        """For each node of the profile's call tree."""
        self.chosen: dict[str, set[str]] = {}
        """By kind, the names of the subjects that the query asks for."""
        self.in_subjects = self._choose_subjects() if query.subjects else None
        """For each node of the profile's subject tree, or None if the query names no subject."""

    def once(self, work_out: Callable[["Selection"], _T]) -> _T:
        """For what several views need, and takes a sweep over the profile."""
        if work_out not in self._known:
            self._known[work_out] = work_out(self)
        return cast(_T, self._known[work_out])

    def takes_whole(self, process: Process) -> bool:
        """Whether all of the process's work is on the chosen subjects."""
        return self.in_subjects is None or any(
            process.whole_subject(kind) in names for kind, names in self.chosen.items()
        )

    def reaches(self, process: Process) -> bool:
        """Whether the process has a focused pass, if there is a focus."""
        return (
            not self.focused
            or any(map(self.in_focus.__getitem__, process.calls.node))
            or any(self.labels[label] in self.focused for label in process.stated.label)
        )

    def calls(self, process: Process) -> Times:
        """The process's time on the chosen subjects, in focus or not. A node can have several rows."""
        if self.in_subjects is None or self.takes_whole(process):
            return process.calls
        tags = process.tags
        kept = [self.in_subjects[node] for node in tags.subject_node]
        # A sample is no entry of its pass.
        counts = (
            tags.count if self.chosen.keys().isdisjoint(SAMPLED_KINDS) else amounts([UNKNOWN]) * len(kept)
        )
        return filtered(Times(tags.node, tags.flat_ns, counts, tags.allocated_bytes), kept)

    def unattributed_ns(self, process: Process) -> int | None:
        return process.unattributed_ns if self.takes_whole(process) and not self.query.focus else 0

    def passes_ns(self, process: Process) -> int:
        calls = self.calls(process)
        if not self.query.focus:
            return sum(calls.flat_ns)
        return sum(compress(calls.flat_ns, map(self.in_focus.__getitem__, calls.node)))

    def _rename(self) -> list[int]:
        old = self.profile.names
        renamed: dict[int, str] = {}
        for pattern, name in self.query.rename:
            for label in _if_any(old, pattern, self.warnings):
                renamed.setdefault(label, name)
        for pattern, name in self.query.project.rename:
            labels_left = _if_any(old, pattern) - renamed.keys()
            renamed |= dict.fromkeys(labels_left, name)
            self.renamed_by_project |= labels_left
        labels = [
            self.names.pass_label(tool, renamed.get(label, name))
            for label, (tool, name) in enumerate(old.passes)
        ]
        for label, task in old.tasks.items():
            self.names.set_task(labels[label], labels[task])
        return labels

    def _wrappers(self) -> set[int]:
        wrappers = self.profile.names.wrappers
        return set(self.labels) - {new for old, new in enumerate(self.labels) if old not in wrappers}

    def _strict(self, pattern: str) -> set[int]:
        try:
            return match_passes(self.names.passes, pattern)
        except NoMatchError:
            for label in sorted(_if_any(self.profile.names, pattern) & self.renamed_by_project):
                _, name = self.names.passes[self.labels[label]]
                raise PasstimeError(
                    f"{self.query.project.file} renames {pattern!r} to {name!r}. "
                    "Give that name, or --no-config."
                ) from None
            raise

    def _choose_subjects(self) -> list[bool]:
        labels: set[int] = set()
        for kind, pattern in self.query.subjects:
            shown = shown_names(self.profile, kind)
            found = matching_subjects(self.profile, kind, shown, pattern)
            labels.update(label for label, name in shown.items() if name in found)
            self.chosen.setdefault(kind, set()).update(found)
        return self.profile.names.nesting.inside(labels)


def _if_any(names: Names, pattern: str, warnings: list[str] | None = None) -> set[int]:
    try:
        return match_passes(names.passes, pattern)
    except NoMatchError as error:
        if warnings is not None:
            warnings.append(str(error))
        return set()


def filtered(times: Times, kept: list[bool]) -> Times:
    return Times(
        indices(compress(times.node, kept)),
        amounts(compress(times.flat_ns, kept)),
        amounts(compress(times.count, kept)),
        times.allocated_bytes and amounts(compress(times.allocated_bytes, kept)),
    )
