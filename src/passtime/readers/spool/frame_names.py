"""The names of sampled frames. A Python function is `module:qualname`, as `--timer` has it."""

import os
import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache

from passtime.model.code import NO_SYMBOL
from passtime.model.lineage import printable
from passtime.readers.spool.stack_file import NATIVE, PYTHON, Frame

_FROZEN = re.compile(r"<frozen (.+)>")
_INSTALLED = re.compile(r".*/(?:site-packages|dist-packages|lib(?:64)?/python3\.\d+)/(.+)")
_SYSTEM = re.compile(r"(libc|libm|libpthread|ld-linux.*|linux-vdso)\.so.*")
_OUR_LIBRARY = re.compile(r"/passtime/(launch|recorder)/_[^/]*\.so$")
_OURS = "passtime: "
_MACHINERY = ("importlib._bootstrap", "runpy:", "passtime.", _OURS)


class Role(Enum):
    PYTHON = auto()
    NATIVE = auto()
    UNNAMED = auto()
    SYSTEM = auto()
    """Of the C library."""
    MACHINERY = auto()
    """It only stands between a caller and what that has asked for."""


def frame_names(frames: Iterable[Frame]) -> dict[Frame, str]:
    names, by_file = {}, dict[tuple[str, int], list[Frame]]()
    for frame in frames:
        if frame.kind == NATIVE:
            by_file.setdefault((frame.file, frame.file_changed_ns), []).append(frame)
        else:
            names[frame] = printable(f"{_module(frame.file)}:" * (frame.kind == PYTHON) + frame.name)
    for (path, changed_ns), own in by_file.items():
        from passtime.readers.spool.symbols import function_names  # pyelftools is slow to load

        symbols = function_names(path, changed_ns, {frame.address for frame in own}) if changed_ns else {}
        prefix = _OURS if _OUR_LIBRARY.search(path) else ""
        names |= {frame: prefix + (symbols.get(frame.address) or _unnamed(frame)) for frame in own}
    return names


def _unnamed(frame: Frame) -> str:
    if not frame.file:
        return f"generated code {NO_SYMBOL}"
    return printable(f"{os.path.basename(frame.file)}+{frame.address:#x} {NO_SYMBOL}")


def line_name(frame: Frame, line: int) -> str:
    installed = _INSTALLED.fullmatch(frame.file)
    return printable(f"{installed[1] if installed else frame.file}:{line} ({frame.name})")


def role_of(frame: Frame, name: str) -> Role:
    if name.startswith(_MACHINERY) or name == "_start":
        return Role.MACHINERY
    if frame.kind == PYTHON:
        return Role.PYTHON
    if _SYSTEM.fullmatch(os.path.basename(frame.file)):
        return Role.SYSTEM
    return Role.UNNAMED if name.endswith(NO_SYMBOL) else Role.NATIVE


@cache
def _module(path: str) -> str:
    if frozen := _FROZEN.fullmatch(path):
        return frozen[1]
    if installed := _INSTALLED.fullmatch(path):
        name = installed[1]
    else:
        folder, name = os.path.split(path)
        while os.path.basename(folder) and os.path.exists(os.path.join(folder, "__init__.py")):
            folder, package = os.path.split(folder)
            name = f"{package}/{name}"
    return name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
