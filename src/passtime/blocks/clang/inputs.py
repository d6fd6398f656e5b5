"""Finds what a command can read only once, without reading it."""

import os
import re
import shlex
import stat
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

_DESCRIPTOR = re.compile(r"/dev/(stdin|fd/)|/proc/[^/]+/fd/")
_FILE_OF_OPTIONS = re.compile(r"(?:@|--config=|-Wl,(?:.*,)?@)([^,]+).*")
_NAMES_AN_OUTPUT = ("-o", "-MF", "-MJ", "-dependency-file")
_NAMES_A_FOLDER = ("-I", "-iquote", "-isystem", "-idirafter")
_INCLUDED = re.compile(rb'(?:include(?:_next)?|import|embed|\.incbin)[ \t]*\\?["<]([^">\\\n\0]+)')


def is_stream(path: str) -> bool:
    """Whether it is a pipe, a terminal or the like, or a descriptor, which may be any of them."""
    if _DESCRIPTOR.match(path):
        return True
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode) or os.path.realpath(path) == os.devnull)


def with_response_files(arguments: Sequence[str]) -> list[str]:
    """The arguments, and then those of each response or configuration file that can be read again."""
    found, seen = list(arguments), set()
    for index, word in enumerate(found):
        match = _FILE_OF_OPTIONS.fullmatch(word)
        path = match[1] if match else word if index and found[index - 1] == "--config" else None
        if path and path not in seen and not is_stream(path):
            seen.add(path)
            text = os.fsdecode(_read(path))
            try:
                found += shlex.split(text)
            except ValueError:  # clang accepts a quote that is not closed
                found += text.split()
    return found


def stream_among(arguments: Sequence[str]) -> str | None:
    """Any part of a word may be a file's name, as in `-Wl,-T,FILE` and `-includeFILE`."""
    for before, word in pairwise(arguments):
        if before not in _NAMES_AN_OUTPUT:
            parts = [word, *re.split(r'[,=@"]', word), re.sub(r"^-(include|imacros|T)", "", word)]
            if found := next(filter(is_stream, parts), None):
                return found
    return None


def stream_included_by(job: Sequence[str], stdin: bytes | None) -> str | None:
    """Follows every `#include` that spells its file out, whatever its condition, but not into the system."""
    folders = [".", *_values(job, _NAMES_A_FOLDER)]
    pending = [job[-1], *_candidates(_values(job, ("-include", "-imacros")), folders)]
    pending += _candidates(_included_in(stdin or b""), folders)
    seen = set()
    while pending:
        path = pending.pop()
        if is_stream(path):
            return path
        if (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            pending += _candidates(_included_in(_read(path)), [os.path.dirname(path), *folders])
    return None


def _values(job: Sequence[str], options: Sequence[str]) -> list[str]:
    return [value for option, value in pairwise(job) if option in options]


def _included_in(text: bytes) -> set[str]:
    return set(map(os.fsdecode, _INCLUDED.findall(text)))


def _candidates(names: Iterable[str], folders: Sequence[str]) -> Iterator[str]:
    return filter(os.path.exists, (os.path.join(folder, name) for name in names for folder in folders))


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError):
        return b""
