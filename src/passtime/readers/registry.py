"""The formats that passtime reads. Adding one takes a file in formats/ and a line here."""

from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import BinaryIO, Protocol, cast

from passtime.model.profile import Profile
from passtime.readers.building.scanner import LogScanner

WHOLE_FILES = (
    "profile_file",
    "exported_trace",
    "gcc_sarif",
    "ghc_prof_json",
    "mlir_json",
    "ninja_log",
)
"""Modules that are a `Reader`. The first that recognises a file has it to itself."""

IN_LOGS = (
    "gcc",
    "llvm_text",
    "llvm_json",
    "mlir",
    "rustc_passes",
    "tsc",
    "ghc_prof",
    "ghc_timings",
    "dart2js",
    "subzero",
    "nim",
    "v8_stats",
    "v8_blocks",
    "go_bench",
)
"""Modules with a class `Scanner` (see logs.py), for reports that can sit anywhere in a text file."""


class Reader(Protocol):
    """A module that reads one format. traces.py is apart, because it reads many files at once."""

    def recognises(self, head: bytes) -> bool:
        """Whether a file that begins so is of this format."""

    def read(self, stream: BinaryIO, name: str) -> Profile | None:
        """None, or no processes, means that there is nothing here. A bad file raises InputError."""


def module(name: str) -> ModuleType:
    return import_module(f"passtime.readers.formats.{name}")


def readers() -> Iterator[Reader]:
    """Each is imported when it is first needed."""
    return (cast(Reader, module(name)) for name in WHOLE_FILES)


def scanners() -> list[type[LogScanner]]:
    return [module(name).Scanner for name in IN_LOGS]
