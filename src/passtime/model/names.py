"""The names and tree shapes that all the processes of a profile share."""

from collections.abc import Iterable, MutableSequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from passtime.model.columns import Column, positions
from passtime.model.cxx import demangled
from passtime.model.includes import Inclusion
from passtime.model.tree import Tree

OWN_TOOL = "passtime"
"""The tool of the rows that are the price of profiling."""


class Pass(NamedTuple):
    tool: str
    name: str


@dataclass
class Names:
    """Passes and subjects, each known by its label (its index here), and how they nest."""

    passes: list[Pass] = field(default_factory=list)
    tasks: dict[int, int] = field(default_factory=dict)
    """From the label of a task or a subtask to the label of the task."""
    wrappers: set[int] = field(default_factory=set)
    """Passes that only run other passes. Reports for people hide them by default."""
    calls: Tree = field(default_factory=Tree)

    subject_kinds: list[str] = field(default_factory=list)
    subject_names: MutableSequence[str] = field(default_factory=list)
    nesting: Tree = field(default_factory=Tree)
    """The subjects of all kinds. The nesting of one kind is this tree without the nodes of the others."""
    inclusions: list[Inclusion] = field(default_factory=list)

    @cached_property
    def _pass_labels(self) -> dict[Pass, int]:
        return {key: label for label, key in enumerate(self.passes)}

    @cached_property
    def _subject_labels(self) -> dict[tuple[str, str], int]:
        return {
            key: label for label, key in enumerate(zip(self.subject_kinds, self.subject_names, strict=True))
        }

    @cached_property
    def _inclusion_numbers(self) -> dict[Inclusion, int]:
        return {inclusion: number for number, inclusion in enumerate(self.inclusions)}

    @cached_property
    def _signatures(self) -> dict[str, str]:
        return {}

    @cached_property
    def _by_kind(self) -> dict[str, Column]:
        return {}

    def by_kind(self) -> dict[str, Column]:
        """The labels of the subjects of each kind that has any."""
        known, kinds = self._by_kind, self.subject_kinds
        if sum(map(len, known.values())) != len(kinds):
            known.update(positions(kinds))
        return known

    def demangled(self, names: Iterable[str]) -> list[str]:
        """Each name is demangled once, since a large build has half a million."""
        known = self._signatures
        return [known.get(name) or known.setdefault(name, demangled(name)) for name in names]

    def inclusion_number(self, inclusion: Inclusion) -> int:
        number = self._inclusion_numbers.setdefault(inclusion, len(self.inclusions))
        if number == len(self.inclusions):
            self.inclusions.append(inclusion)
        return number

    def pass_label(self, tool: str, name: str) -> int:
        key = Pass(tool, name)
        label = self._pass_labels.setdefault(key, len(self.passes))
        if label == len(self.passes):
            self.passes.append(key)
        return label

    def subject_label(self, kind: str, name: str) -> int:
        label = self._subject_labels.setdefault((kind, name), len(self.subject_names))
        if label == len(self.subject_names):
            self.subject_kinds.append(kind)
            self.subject_names.append(name)
        return label

    def set_task(self, label: int, task: int) -> None:
        """Make a pass a subtask of `task`, or a task if the two are the same."""
        self.tasks.setdefault(task, task)
        # Where inputs disagree, the choice must not depend on the order in which they are merged.
        self.tasks[label] = min(task, self.tasks.get(label, task), key=self.passes.__getitem__)

    def enter_pass(self, node: int, label: int) -> int:
        return self.calls.enter(node, label, self.tasks.__contains__)

    def enter_subject(self, node: int, label: int) -> int:
        return self.nesting.enter(node, label, self.subject_kinds.__getitem__)
