"""The command lines that launch/preload/commands.c logs, and what a profile keeps of them."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from passtime.model.compiles import CommandLine, Compile
from passtime.model.lineage import printable
from passtime.model.process import Process
from passtime.readers.spool.compile_flags import compile_parts, link_parts
from passtime.readers.spool.paths import path_from

_SEPARATOR = "\x1f"
_PROBES = ("conftest", "/CMakeFiles/CMakeScratch/", "/CMakeFiles/CMakeTmp/", "/CompilerId", "/meson-private/")
"""In the paths of what a configure step compiles."""


class CommandLines:
    def __init__(self, home: str) -> None:
        self._home = home
        self._lines: dict[int, CommandLine] = {}
        """By the `id` of a process."""
        self._takers = defaultdict[str, dict[str, int]](dict)
        """By object, the programs and libraries that it went into, with its place in each."""
        self._link_orders: dict[str, int] = {}
        self._shared = cache(lambda line: line)

    def add(self, process: Process, role: str, text: str, folder: str, variables: str) -> None:
        words = text.split(_SEPARATOR)
        pairs = tuple(
            (name, value)
            for each in variables.split(_SEPARATOR)[:-1]
            for name, _, value in [each.partition("=")]
        )
        if role == "compile":
            self._add_compile(process, words, folder, pairs)
            return
        if role == "link":
            output, arguments = link_parts(words)
            self._lines[id(process)] = CommandLine(words[0], arguments, folder, pairs)
        else:
            output = next((word for word in words[1:] if word.endswith(".a")), "")
        taker = path_from(self._home, folder, output)
        self._link_orders.setdefault(taker, len(self._link_orders) + 1)
        for place, word in enumerate(words):
            if word.endswith((".o", ".obj")) and output:
                self._takers[path_from(self._home, folder, word)][taker] = place

    def _add_compile(
        self, process: Process, words: list[str], folder: str, variables: tuple[tuple[str, str], ...]
    ) -> None:
        source = process.file or ""
        parts = compile_parts(words, source, folder)
        if parts is None or any(probe in f"{folder}/{source}" for probe in _PROBES):
            return
        line = CommandLine(words[0], parts.arguments, folder, variables)
        self._lines[id(process)] = self._shared(line)
        searched = [value for name, value in variables if name.endswith(("CPATH", "INCLUDE_PATH"))]
        digest = hashlib.sha256(
            os.fsencode("\0".join([words[0], parts.language, *parts.arguments, *searched]))
        )
        process.compile = Compile(
            parts.language,
            digest.hexdigest()[:12],
            tuple(map(printable, parts.notable)),
            printable(os.path.relpath(folder, self._home)),
            parts.output and printable(parts.output),
        )

    def finish(self, processes: Sequence[Process]) -> dict[int, CommandLine]:
        """By the index of the process."""
        for process in processes:
            if (compile := process.compile) and compile.output:
                output = path_from(self._home, os.path.join(self._home, compile.folder), compile.output)
                if takers := self._takers.get(output):
                    process.compile = replace(
                        compile,
                        linked_into=tuple(sorted(takers)),
                        link_order=min(map(self._link_orders.__getitem__, takers)),
                        place=takers[min(takers)],
                    )
        return {at: self._lines[id(each)] for at, each in enumerate(processes) if id(each) in self._lines}
