"""Sends a result to standard output or to a file, and warnings to standard error."""

import sys
from collections.abc import Iterable

from passtime.errors import PasstimeError
from passtime.output import replacing
from passtime.reports.formats.terminal import Terminal
from passtime.reports.formats.text import warning_lines
from passtime.reports.humanize import harmless


def terminal_for(output: str | None) -> Terminal:
    return Terminal.of(sys.stdout if output in (None, "-") else None)


def emit(text: str, output: str | None, encoding: str = "utf-8") -> None:
    emit_bytes([text.encode(encoding)], output)


def emit_bytes(parts: Iterable[bytes], output: str | None) -> None:
    """Write to the file `output`, or to standard output if that is None or `-`."""
    if output is not None and output != "-":
        with replacing(output) as stream:
            stream.writelines(parts)
        return
    if sys.stdout is None:
        raise PasstimeError("Standard output is closed. Name a file with -o.")
    unwritten = memoryview(b"".join(parts))
    try:
        while unwritten:  # An unbuffered stream (python -u) may take only a part.
            unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        sys.stdout = None  # Or Python would try to flush it again as it exits.
        raise PasstimeError(f"Standard output cannot be written ({error.strerror}).") from error


def emit_data(text: str, output: str | None) -> None:
    """Like `emit`, for JSON and CSV. Their names are exact, so they are made harmless only on a terminal."""
    if output in (None, "-") and sys.stdout is not None and sys.stdout.isatty():
        text = "\n".join(map(harmless, text.replace("\r\n", "\n").split("\n")))
    emit(text, output)


def warn(warnings: Iterable[str]) -> None:
    terminal = Terminal.of(sys.stderr)
    for warning in warnings:
        print(*warning_lines(warning, terminal), sep="\n", file=sys.stderr)
