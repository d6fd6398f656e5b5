"""The options that say how to write a command's result, and the writing of it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from passtime.cli import html, options
from passtime.cli.emit import emit, emit_data, terminal_for, warn
from passtime.reports.formats import csv, json, markdown, text
from passtime.reports.page import Page, Table
from passtime.reports.top import limit

_Command = Callable[..., None]


@dataclass(frozen=True)
class Writer:
    form: str
    top: int | None
    output: str | None

    @property
    def is_for_people(self) -> bool:
        return self.form not in ("json", "csv")

    def cut(self, rows: list[Any]) -> list[Any]:
        return rows[: limit(self.top)]

    def write(
        self,
        page: Callable[[int | None], Page],
        fields: Mapping[str, object],
        csv_table: Table | None = None,
    ) -> None:
        """`page` takes the number of rows: None for its own choice, 0 for all. CSV is its first table."""
        if self.form == "json":
            whole = page(0)
            emit_data(json.render(fields, whole.warnings, whole.measure), self.output)
        elif self.form == "csv":
            whole = page(self.top or 0)
            warn(whole.warnings)
            emit_data(csv.render(csv_table or whole.tables[0]), self.output)
        elif self.form == "markdown":
            emit(markdown.render(page(self.top)), self.output)
        else:
            terminal = terminal_for(self.output)
            emit(text.render(page(self.top), terminal), self.output, terminal.encoding)


def written(*more_forms: str, has_top: bool = True, note: str = "") -> Callable[[_Command], _Command]:
    """Adds --top, --format and -o to a command, which gets them as `writer`. `note` is --format's help."""

    def decorate(function: _Command) -> _Command:
        forms = ["text", "json", "markdown", *more_forms]
        help_text = f"{note}  [default: by the ending of -o, or text]".lstrip()

        @click.option("--format", "form", type=click.Choice(forms), help=help_text)
        @options.output
        @wraps(function)
        def command(form: str | None, output: str | None, top: int | None = None, **others: object) -> None:
            ending = os.path.splitext(output or "")[1][1:].lower()
            ending = "markdown" if ending == "md" else ending
            form = form or (ending if ending in forms else "text")
            if form == "html":
                html.check_target(output)
            function(writer=Writer(form, top, output), **others)

        return options.top(command) if has_top else command

    return decorate
