"""Collects what is read from one file: its processes, the nodes that they share, and its warnings."""

from functools import cache

from passtime.model import limits
from passtime.model.names import Names
from passtime.model.profile import Profile
from passtime.model.tree import ROOT
from passtime.readers.building.audit import MOST_LINES_NAMED, Audit


class ProfileBuilder:
    def __init__(self, file_name: str, names: Names | None = None) -> None:
        self.profile = Profile() if names is None else Profile(names=names)
        self.names = names = self.profile.names
        self.add = self.profile.processes.append
        self.audit = Audit()
        self._file_name = file_name
        self._warnings: dict[str, list[int]] = {}
        depths = {ROOT: 0}

        @cache  # A log can hold a hundred thousand small reports with the same names.
        def node(tool: str, name: str, parent: int = ROOT) -> int:
            known, label = len(names.passes), names.pass_label(tool, name)
            # A new pass cannot be open already, and looking would take a step for each level.
            entered = names.calls.child(parent, label) if label == known else names.enter_pass(parent, label)
            limits.DEPTH.check(depths.setdefault(entered, depths.get(parent, 0) + 1))
            return entered

        self.node = node

    def subject(self, kind: str, name: str) -> int:
        return self.names.nesting.child(ROOT, self.names.subject_label(kind, name))

    def warn(self, line_number: int, warning: str) -> None:
        lines = self._warnings.setdefault(warning, [])
        if len(lines) <= MOST_LINES_NAMED and line_number not in lines:
            lines.append(line_number)

    @property
    def doubt_count(self) -> int:
        """It grows with each new warning."""
        return len(self._warnings) + self.audit.count

    def warn_of_file(self, warning: str) -> None:
        self.profile.general_warnings.add(f"{self._file_name}: {warning}")

    def finish(self) -> Profile:
        """The profile has each warning once, as `file:line (also ...): warning`."""
        for lines, warning in self.audit.warnings():
            self._warnings[warning] = list(set(lines))
        for warning, lines in self._warnings.items():
            first, *others = map(str, sorted(lines))
            if len(lines) > MOST_LINES_NAMED:
                others[-1] = "..."
            also = f" (also {', '.join(others)})" if others else ""
            self.profile.general_warnings.add(f"{self._file_name}:{first}{also}: {warning}")
        return self.profile
