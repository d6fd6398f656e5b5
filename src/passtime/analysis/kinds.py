"""The kinds of subject that a report can be by, and what it calls the subjects of each."""

from collections.abc import Callable
from itertools import compress, count

from passtime.analysis.cxx import collapsed, demangled, plain_name
from passtime.errors import PasstimeError
from passtime.model.names import Names
from passtime.model.profile import Profile

FILE = "file"
HEADER = "header"
FUNCTION = "function"
SETS = {"template-set": "template", "function-set": FUNCTION}
"""Each is the subjects of another kind, with those that differ only in template arguments taken as one."""


def shown_names(profile: Profile, kind: str) -> dict[int, str]:
    """The name to report for each subject label of a kind. Labels with the same name are one subject.

    It can be empty: compiled files have no labels, and only templates are in function sets.
    A kind that the profile lacks is an error.
    """
    stored = _stored(profile.names, kind)
    if stored:
        return _functions(stored, str) if kind == FUNCTION else stored
    if kind in SETS and (stored := _stored(profile.names, SETS[kind])):
        if SETS[kind] == FUNCTION:
            return {label: name for label, name in _functions(stored, collapsed).items() if "<$>" in name}
        return dict(zip(stored, map(collapsed, stored.values()), strict=True))
    if kind == FILE and compiled_files(profile):
        return {}
    kinds = kinds_in(profile)
    kinds.update(name for name, base in SETS.items() if base in kinds)
    remedy = f"Its kinds are: {', '.join(sorted(kinds))}." if kinds else "Give a timer one with `subject=`."
    raise PasstimeError(f"The profile has no subject of the kind {kind!r}. {remedy}")


def kinds_in(profile: Profile) -> set[str]:
    return {*profile.names.subject_kinds, *([FILE] if compiled_files(profile) else [])}


def compiled_files(profile: Profile) -> set[str]:
    return {process.file for process in profile.processes if process.file is not None}


def _stored(names: Names, kind: str) -> dict[int, str]:
    labels = compress(count(), map(kind.__eq__, names.subject_kinds))
    return {label: names.subject_names[label] for label in labels}


def _functions(stored: dict[int, str], spell: Callable[[str], str]) -> dict[int, str]:
    """clang's back end names a function by its symbol, and its front end without its parameters.

    The two are one subject where the plain name fits a single signature. That of an overloaded function
    stays a subject of its own, since nothing tells which overload had the time.
    """
    shown: dict[int, str] = {}
    plain: dict[int, str] = {}
    for label, name in stored.items():
        signature = demangled(name)
        (plain if signature is name else shown)[label] = spell(signature)
    signatures: dict[str, str | None] = {}
    for signature in set(shown.values()) if plain else ():
        key = plain_name(signature)
        signatures[key] = None if key in signatures else signature
    return shown | {label: signatures.get(name) or name for label, name in plain.items()}
