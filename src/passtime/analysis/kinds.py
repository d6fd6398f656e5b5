"""The kinds of subject that a report can be by, and what it calls the subjects of each."""

import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress, count
from operator import eq, not_
from typing import NamedTuple

from passtime.analysis.patterns import NoMatchError, match_names
from passtime.compilers import compiler_of
from passtime.errors import PasstimeError
from passtime.model import rust
from passtime.model.code import CALLS_UNNAMED, CODE, SAMPLED_KINDS
from passtime.model.columns import Column, collapse, numbered, scatter
from passtime.model.cxx import demangled, plain_name
from passtime.model.includes import HEADER as HEADER
from passtime.model.names import Names
from passtime.model.process import WHOLE_KINDS
from passtime.model.profile import Profile
from passtime.model.tables import indices
from passtime.model.texts import TextsAt, collapsed_at, texts_at

FILE = "file"
FUNCTION, TEMPLATE = "function", "template"
SETS = {"template-set": TEMPLATE, "function-set": FUNCTION}
"""Each is the subjects of another kind, with those that differ only in template arguments taken as one."""


def shown_names(profile: Profile, kind: str) -> dict[int, str]:
    """The name to report for each subject label of a kind. Labels with the same name are one subject.

    It can be empty: subjects of whole processes have no labels, and only generics are in function sets.
    A kind that the profile lacks is an error.
    """
    stored = _stored(profile.names, kind)
    if stored and kind == HEADER:
        return dict(zip(stored, map(posixpath.normpath, stored.values()), strict=True))
    if stored and kind == CODE:
        return dict(zip(stored, map(_code_name, stored.values()), strict=True))
    if stored:
        return function_names(profile.names, stored) if kind == FUNCTION else stored
    if kind in SETS and (stored := _stored(profile.names, SETS[kind])):
        if SETS[kind] == FUNCTION:
            return _function_sets(profile.names, stored)
        return dict(zip(stored, _collapsed(list(stored.values())), strict=True))
    if whole_subjects(profile, kind):
        return {}
    raise PasstimeError(f"The profile has no subject of the kind {kind!r}. {_remedy(profile, kind)}")


class Grouping(NamedTuple):
    """`shown_names` as columns."""

    names: Sequence[str]
    numbers: Column
    """For each subject label of the profile, the index of its name or NO_GROUP."""


def grouping_of(profile: Profile, kind: str) -> Grouping:
    names = profile.names
    # These two are most of a large build's subjects, and need no dictionary.
    if SETS.get(kind, kind) == TEMPLATE and (labels := labels_of(names, TEMPLATE)):
        if kind == TEMPLATE:
            return apart(names, labels)
        numbers, shown = collapsed_at(names.subject_names, labels)
        return Grouping(shown, scatter(len(names.subject_names), labels, numbers))
    return grouped(len(names.subject_names), shown_names(profile, kind))


def apart(names: Names, labels: Column) -> Grouping:
    """Each under the name that it is stored with."""
    return Grouping(TextsAt(names.subject_names, labels), numbered(len(names.subject_names), labels))


def grouped(size: int, shown: dict[int, str]) -> Grouping:
    """Of the labels below `size`."""
    numbers = dict(zip(dict.fromkeys(shown.values()), count()))
    column = indices(map(numbers.__getitem__, shown.values()))
    return Grouping(list(numbers), scatter(size, indices(shown), column))


def labels_of(names: Names, kind: str) -> Column:
    return names.by_kind().get(kind, ())


def matching_subjects(profile: Profile, kind: str, shown: dict[int, str], pattern: str) -> set[str]:
    """A subject answers to the name that reports show, and to those that the compiler gave it."""
    stored = dict(zip(shown, texts_at(profile.names.subject_names, list(shown)), strict=True))
    if exact := {name for label, name in shown.items() if stored[label] == pattern}:
        return exact
    names = {*shown.values(), *whole_subjects(profile, kind)}
    if kind not in (FILE, HEADER) or pattern in names:
        return match_names(names, pattern, kind)
    folders = {run.folder for run in profile.runs if run.folder}
    spellings = {posixpath.join(folder, name): name for folder in folders for name in names}
    spellings |= {stored[label]: name for label, name in shown.items()} | {name: name for name in names}
    # A pattern such as `*test*` is not meant for the name of the folder that all of them are in.
    with suppress(NoMatchError):
        return {
            spellings[each] for each in match_names(spellings if "/" in pattern else names, pattern, kind)
        }
    raise NoMatchError(kind, pattern, names)


def _remedy(profile: Profile, kind: str) -> str:
    kinds = kinds_in(profile)
    kinds.update(name for name, base in SETS.items() if base in kinds)
    tools = sorted({tool for tool, _ in profile.names.passes})
    hints = (compiler_of(tool).missing_subjects.get(SETS.get(kind, kind)) for tool in tools)
    if kind in SAMPLED_KINDS:
        return (
            "Only Python code has lines."
            if CODE in kinds
            else "It has no samples, which `run --sample` takes."
        )
    parts = [*filter(None, hints), *([f"Its kinds are: {', '.join(sorted(kinds))}."] if kinds else [])]
    return " ".join(parts) or "Give a timer one with `subject=`."


def noun_of(kind: str) -> str:
    """What one of its subjects is called in a sentence."""
    return "function" if kind == CODE else kind


def kinds_in(profile: Profile) -> set[str]:
    return {*profile.names.by_kind(), *(kind for kind in WHOLE_KINDS if whole_subjects(profile, kind))}


def whole_subjects(profile: Profile, kind: str) -> set[str]:
    """Those that are around all the work of some process, as a compiled file is."""
    return {name for process in profile.processes if (name := process.whole_subject(kind)) is not None}


def _stored(names: Names, kind: str) -> dict[int, str]:
    labels = labels_of(names, kind)
    return dict(zip(labels, texts_at(names.subject_names, labels), strict=True))


def _code_name(stored: str) -> str:
    symbol = stored.removesuffix(CALLS_UNNAMED)
    return (rust.path_of(symbol) if rust.is_rust(symbol) else demangled(symbol)) + stored[len(symbol) :]


def _by_language(stored: dict[int, str]) -> tuple[dict[int, str], dict[int, str]]:
    """Rust's functions, and all others."""
    of_rust = dict(compress(stored.items(), map(rust.is_rust, stored.values())))
    return of_rust, {
        label: name for label, name in stored.items() if label not in of_rust
    } if of_rust else stored


def function_names(names: Names, stored: dict[int, str]) -> dict[int, str]:
    of_rust, others = _by_language(stored)
    shown = _functions(names, others, list)
    shown.update((label, rust.path_of(name)) for label, name in of_rust.items())
    return shown


def _function_sets(names: Names, stored: dict[int, str]) -> dict[int, str]:
    of_rust, others = _by_language(stored)
    sets = {label: name for label, name in _functions(names, others, _collapsed).items() if "<$>" in name}
    return sets | rust.generic_functions(of_rust)


def _collapsed(names: list[str]) -> list[str]:
    numbers, sets = collapse(names)
    return list(map(sets.__getitem__, numbers))


def _functions(
    names: Names, stored: dict[int, str], spell: Callable[[list[str]], list[str]]
) -> dict[int, str]:
    """clang's back end names a function by its symbol, and its front end without its parameters.

    The two are one subject where the plain name fits a single signature. That of an overloaded function
    stays a subject of its own, since nothing tells which overload had the time.
    """
    texts = names.demangled(stored.values())
    is_plain, texts = list(map(eq, texts, stored.values())), spell(texts)
    plain, signatures = set(compress(texts, is_plain)), dict[str, str | None]()
    for signature in set(compress(texts, map(not_, is_plain))) if plain else ():
        if (key := plain_name(signature)) in plain:
            signatures[key] = None if key in signatures else signature
    for at in compress(count(), is_plain):
        texts[at] = signatures.get(texts[at]) or texts[at]
    return dict(zip(stored, texts, strict=True))
