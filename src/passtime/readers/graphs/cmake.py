"""The order of the targets of a build by CMake's makefiles, which the make that reads Makefile2 keeps.

    a/CMakeFiles/app.dir/all: b/CMakeFiles/lib.dir/all
        $(MAKE) -f a/CMakeFiles/app.dir/build.make a/CMakeFiles/app.dir/depend
        $(MAKE) -f a/CMakeFiles/app.dir/build.make a/CMakeFiles/app.dir/build
        cmake -E cmake_echo_color "Built target app"

Each line of such a recipe is a step. The order inside a target is not known. A target's name is unique.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from passtime.model.lineage import printable
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.steps import Graph, Step
from passtime.readers.graphs.build import Build, jobs_option, known

TOOL = "cmake"

_FILE = "CMakeFiles/Makefile2"
_ALL = r"(?:[^\n:]*/)?CMakeFiles/([^/\s]+)\.dir/all"
_RULE = re.compile(rf"(?m)^{_ALL}:(?: {_ALL}$)?")
_TARGET = re.compile(r"CMakeFiles/([^/\s]+)\.dir/build\.make|Built target ([^\s\"]+)")


class CMakeBuild(Build):
    def __init__(self, words: Sequence[str], epoch_ns: int) -> None:
        super().__init__(words, epoch_ns)
        self._targets: list[str | None] = []
        self._needs: dict[str, list[str]] = {}

    def add_job(self, texts: Sequence[str], value: int) -> None:
        match = _TARGET.search(texts[0])
        if match and not self._needs:
            self._read(Path(texts[1], _FILE))
        self._targets.append(match and (match[1] or match[2]))

    def _read(self, path: Path) -> None:
        try:
            text = path.read_text(errors="surrogateescape") if path.is_file() else ""
        except OSError:
            return
        for target, needed in _RULE.findall(text):
            self._needs.setdefault(target, []).append(needed)

    def finish(self, jobs: Sequence[tuple[int, Process]], names: Names) -> Graph:
        if any(target and target not in self._needs for target in self._targets):
            return Graph(TOOL, fault=f"{_FILE} was gone, or lacks a target that was built")
        latest: dict[str, int] = {}
        for number, process in jobs:
            if target := self._targets[number]:
                after = known(map(latest.get, [target] if target in latest else self._needs[target]))
                process.step, latest[target] = Step(printable(target), number, after), number
        return Graph(TOOL, jobs_option(self.words))
