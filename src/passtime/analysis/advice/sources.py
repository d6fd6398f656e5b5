"""What the text of a compile's files says, taken in the order in which the compiler reads them."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from passtime.analysis.advice.build import Build, Unit
from passtime.analysis.advice.remedy import Project
from passtime.analysis.advice.scanning import Directive, Scan
from passtime.analysis.budget.include_graph import SOURCE, reached

_SEARCHED = re.compile(r".*/include/(?:[\w.]+-linux-\w+/)?(?:c\+\+/(?:[\d.]+/|v1/)?)?")


class Setting(NamedTuple):
    """A macro that a file of the project sets before it includes a header that mentions it."""

    file: str
    directive: Directive
    header: str


class Sources:
    def __init__(self, build: Build, project: Project) -> None:
        self._build, self._read = build, project.read
        self.scan = cache(self._scan)
        self.own_files = cache(self._own_files)
        self.settings = cache(self._settings)

    def _scan(self, file: str) -> Scan:
        """That of a file that cannot be read is empty."""
        return Scan(self._read(file) or "")

    def can_read(self, unit: Unit) -> bool:
        return bool(self.scan(unit.file).text)

    def own_headers(self, unit: Unit) -> list[str]:
        return [file for file in self.own_files(unit) if file != SOURCE]

    def _own_files(self, unit: Unit) -> list[str]:
        """With SOURCE."""
        return list(filterfalse(self._build.is_system, unit.edges))

    def includes(self, unit: Unit, file: str) -> Iterator[tuple[Directive, str | None]]:
        """The directives of a file. Each #include that this compile followed has its header."""
        for directive in self.scan(file or unit.file).directives:
            header = None
            if directive.kind == "include":
                ending = "/" + posixpath.normpath(directive.name).lstrip("./")
                alike = (name for name in unit.edges.get(file, ()) if f"/{name}".endswith(ending))
                header = min(alike, key=lambda name: ("/c++/" not in name, len(name)), default=None)
            yield directive, header

    def spelling(self, header: str, units: list[Unit]) -> str:
        """Of a system header, as `<string>`."""
        for unit in units:
            for file in self.own_files(unit):
                if header in unit.edges[file]:
                    for directive, found in self.includes(unit, file):
                        if found == header:
                            return f"<{directive.name}>"
        return f"<{_SEARCHED.sub('', header)}>"

    def _settings(self, unit: Unit) -> list[Setting]:
        found: list[Setting] = []
        macros: dict[str, tuple[str, Directive]] = {}
        seen = {SOURCE}
        stack = [(SOURCE, self.includes(unit, SOURCE))]
        while stack:
            directive, header = next(stack[-1][1], (None, None))
            if directive is None:
                stack.pop()
            elif directive.kind != "include":
                # The C++ compilers define this one themselves.
                if directive.name != "_GNU_SOURCE" or unit.compile.language == "c":
                    macros[directive.name] = stack[-1][0], directive
            elif header and header not in seen:
                is_own = self._build.is_own(header)
                new = [header] if is_own else reached(unit.edges, without=seen, starts=[header])
                seen.update(new)
                for each in new if macros else ():
                    found += (Setting(*macros[name], each) for name in macros.keys() & self.scan(each).words)
                if is_own:
                    stack.append((header, self.includes(unit, header)))
        return found
