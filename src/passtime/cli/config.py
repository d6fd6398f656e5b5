"""The `[tool.passtime]` table of the nearest pyproject.toml: a project's own --timer, --hide and --rename."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import click
import msgspec

from passtime.analysis.query import ProjectRules
from passtime.cli.options import renaming, timer_rule
from passtime.errors import PasstimeError
from passtime.model.lineage import printable
from passtime.reports.humanize import counted

_T = TypeVar("_T")

_MENTION = re.compile(rb"""^[ \t\[]*["']?tool["' ]*\.["' ]*passtime(?![\w-])""", re.MULTILINE)
"""How a file that cannot be parsed shows that it is meant for us."""

switch = click.option("--no-config", is_flag=True, help="Ignore [tool.passtime] in pyproject.toml.")


class NotTomlError(PasstimeError):
    """The file has the table, but its error may be anywhere."""


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    timer: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    rename: tuple[str, ...] = ()


@dataclass(frozen=True)
class Config:
    timers: tuple[str, ...] = ()
    rules: ProjectRules = field(default_factory=ProjectRules)

    def timers_note(self) -> str | None:
        if not self.timers:
            return None
        return f"Added {counted(len(self.timers), 'timer')} from {self.rules.file}; see --no-config."


def load(no_config: bool = False) -> Config:
    path = None if no_config else _nearest()
    if path is None:
        return Config()
    file = printable(os.path.relpath(path))
    found = _table_in(path, file)
    if found is None:
        return Config()
    try:
        table = msgspec.convert(found, _Table)
        timers, rename = _each(timer_rule, table.timer, "timer"), _each(renaming, table.rename, "rename")
    except msgspec.ValidationError as error:
        reason = str(error).replace("Object contains unknown field", "Unknown key").replace("`$.", "`")
        keys = ", ".join(_Table.__struct_fields__)
        raise PasstimeError(
            f"{file}: [tool.passtime]: {reason}. The keys are {keys}, and each is an array of strings."
        ) from None
    except ValueError as error:
        raise PasstimeError(f"{file}: [tool.passtime]: {error}") from None
    return Config(timers, ProjectRules(file=file, hide=table.hide, rename=rename))


def _nearest() -> Path | None:
    with suppress(OSError):  # the working folder may be gone
        for folder in (Path.cwd(), *Path.cwd().parents):
            if os.path.isfile(path := folder / "pyproject.toml"):
                return path
    return None


def _table_in(path: Path, file: str) -> object:
    """None if there is none. A file that is not meant for us may be as broken as it likes."""
    try:
        data = path.read_bytes()
    except OSError:
        return None
    if b"passtime" not in data:
        return None
    import tomllib

    try:
        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except ValueError as error:
        if _MENTION.search(data):
            raise NotTomlError(
                f"{file}: [tool.passtime] cannot be read, as this is not TOML: {error}."
            ) from None
        return None
    return tools.get("passtime") if isinstance(tools, dict) else None


def _each(parse: Callable[[str], _T], texts: tuple[str, ...], key: str) -> tuple[_T, ...]:
    try:
        return tuple(map(parse, texts))
    except ValueError as error:
        raise ValueError(f"in `{key}`, {error}") from None
