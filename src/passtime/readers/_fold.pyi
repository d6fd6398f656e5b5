"""Parses and folds traces without the GIL. A bad file raises ValueError, with a reason for the user.

Tables may be shared between threads, and a reader or a fold may not.
"""

from collections.abc import Sequence
from typing import NewType, TypeAlias, TypeVar

from passtime.model.tables import IntArray

Tables = NewType("Tables", object)
Reader = NewType("Reader", object)
Fold = NewType("Fold", object)
Texts = NewType("Texts", object)

_Columns: TypeAlias = tuple[IntArray, ...]
_Scoped: TypeAlias = tuple[IntArray, list[str]]
_Tree: TypeAlias = tuple[IntArray, IntArray]
_Folds: TypeAlias = list[tuple[Fold, str, str, str, str, str, str, int | None, int, int, int, list[str]]]
_T = TypeVar("_T")
NameColumns: TypeAlias = tuple[_Scoped, _Scoped, tuple[IntArray, _T], IntArray, _Tree, _Tree]

def new_tables() -> Tables: ...
def chrome_reader(by_pid: bool, likely_bytes: int, /) -> Reader: ...
def entries_reader() -> Reader: ...
def rustc_reader() -> Reader: ...
def feed(reader: Reader, data: bytes, /) -> None: ...
def feed_file(reader: Reader, descriptor: int, offset: int, /) -> None:
    """Feed it the rest of a plain file, without taking the GIL for each part."""

def close(reader: Reader, span_limit: int, subject_limit: int, pauses: bytes, cpu_only: bool, /) -> _Folds:
    """The fields of a `Folded` for each process, or none if the file is not a trace. Call it once.

    Passes lose the time that `pauses` (see fold/pauses.h) has as queued, and with `cpu_only` as blocked too.
    """

def fold_files(files: list[tuple[bytes, int]], span_limit: int, subject_limit: int, /) -> list[_Folds]:
    """What `close` gives for each path and size, or nothing where it is not a sound Chrome trace."""

def graft(tables: Tables, folds: list[tuple[Fold, str]], /) -> list[tuple[_Columns, ...]]:
    """Add processes' names to the tables, once, under their tools.

    Returns the calls, subjects, tags and stated totals of each.
    """

def spans(fold: Fold, /) -> tuple[_Columns, int]:
    """After `graft`, the longest `span_limit` spans of a process, and how many more it had."""

def blocked(fold: Fold, /) -> IntArray:
    """For each row of its calls, the time that was spent blocked."""

def marked(fold: Fold, /) -> tuple[IntArray, IntArray]:
    """After `graft`: the marks of the samples that fell inside a pass, and the call node of each."""

def names_from(
    tables: Tables, passes: int, subjects: int, calls: int, nesting: int, /
) -> NameColumns[list[str]]:
    """As `take_names`, but a copy, and without the first so many of each. The tools are all there."""

def take_names(tables: Tables, /) -> NameColumns[Texts]:
    """Empty the tables: tools, passes by tool, subjects by kind, wrappers, the call tree and the nesting."""

def some_texts(texts: Texts, labels: Sequence[int], /) -> list[str]: ...
def collapse_texts(texts: Texts, labels: Sequence[int], /) -> tuple[IntArray, list[str]]: ...
def drain_texts(texts: Texts, /) -> list[str]: ...
