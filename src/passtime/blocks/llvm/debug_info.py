"""Source places, from a module's debug metadata."""

import os
import re
from collections.abc import Iterable

from passtime.blocks.graph import Place
from passtime.blocks.llvm.syntax import unquote

_NODE = re.compile(
    r"(!\d+) = (?:distinct )?!DI(Location|Subprogram|LexicalBlock|LexicalBlockFile|File)\((.*)"
)
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]*)')
_ATTACHMENT = re.compile(r"!dbg (!\d+)")


class DebugInfo:
    def __init__(self, lines: Iterable[str]) -> None:
        nodes = filter(None, map(_NODE.match, lines))
        self._nodes = {node[1]: dict(_FIELD.findall(node[3]), kind=node[2]) for node in nodes}
        self._places: dict[str | None, Place | None] = {None: None}

    def place_of(self, text: str) -> Place | None:
        """Of an instruction, or of a function's header. Line 0 is LLVM's mark for code of no one line."""
        found = _ATTACHMENT.search(text)
        place = self._place(found[1]) if found and found[1] in self._nodes else None
        while place is not None and not place.line:
            place = place.inlined_at
        return place

    def _place(self, innermost: str) -> Place | None:
        chain: list[str] = []
        key: str | None = innermost
        while key is not None and key not in self._places:
            chain.append(key)
            key = self._nodes[key].get("inlinedAt")
        for inner in reversed(chain):
            node = self._nodes[inner]
            scope = self._nodes.get(node["scope"], {}) if node["kind"] == "Location" else node
            self._places[inner] = Place(
                self._file(scope), int(node.get("line", 0)), self._function(scope), self._places[key]
            )
            key = inner
        return self._places[innermost]

    def _file(self, scope: dict[str, str]) -> str:
        file = self._nodes.get(scope.get("file", ""), {})
        folder, name = unquote(file.get("directory", "")), unquote(file.get("filename", ""))
        # Python calls code that has no file "<string>" and the like.
        return name if name.startswith("<") else os.path.normpath(os.path.join(folder, name))

    def _function(self, scope: dict[str, str]) -> str:
        while scope.get("kind", "Subprogram") != "Subprogram":
            scope = self._nodes.get(scope.get("scope", ""), {})
        return unquote(scope.get("name", ""))
