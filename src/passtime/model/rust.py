"""Rust's function names: from symbols to paths, and from paths to their generic functions.

rustc has two kinds of symbol. A legacy one, the default up to 1.95 at least, has the generic function's own
path and a hash for the instance. A v0 one spells out the instance's arguments.

    legacy  core::option::Option<T>::map::h0123456789abcdef
    v0      <core[c1f1a4ba060b9bfa]::option::Option<u8>>::map::<u32, app[337c36fca893a389]::double>
"""

import re
from collections import defaultdict

from passtime.model.cxx import demangled

_MANGLED_HASH = re.compile(r"17h[0-9a-f]{16}E(?:\..*)?$")
_HASH = re.compile(r"::h([0-9a-f]{16})(?: ?\(?\..*)?$")
_CRATE_HASH = re.compile(r"(?<=\w)\[[0-9a-f]{8,16}\](?=::)")
_ESCAPE = re.compile(r"(?<![^:])_(?=\$)|\.\.|\$(?:[A-Z]{1,2}|u[0-9a-f]{2,5})\$")
_ESCAPED = {"_": "", "..": "::", "$SP$": "@", "$BP$": "*", "$RF$": "&", "$C$": ","}
_ESCAPED |= {"$LT$": "<", "$GT$": ">", "$LP$": "(", "$RP$": ")"}
_BRACKET = re.compile(r"(->|[<>])")
_DROP = re.compile(r"(core::ptr::drop_\w+)<.*")
"""The only legacy symbol that has its instance's arguments."""


def is_rust(name: str) -> bool:
    """A large C++ build has half a million names, so each pattern has a quicker test before it."""
    if name.startswith("_Z") and "17h" not in name:
        return False
    return bool(
        name.startswith("_R")
        or ("17h" in name and _MANGLED_HASH.search(name))
        or ("::h" in name and _HASH.search(name))
        or ("]::" in name and _CRATE_HASH.search(name))
    )


def path_of(name: str) -> str:
    """Without hashes, so the instances of a legacy symbol have one path."""
    return _split(name)[0]


def generic_functions(names: dict[int, str]) -> dict[int, str]:
    """By label, the generic function that a name is an instance of, if any.

    A legacy symbol does not tell whether it is generic, unless another has the same path.
    """
    generics: dict[int, str] = {}
    hashes: defaultdict[str, set[str]] = defaultdict(set)
    for label, name in names.items():
        path, instance = _split(name)
        if instance:
            generics[label] = _DROP.sub(r"\1<$>", path)
            hashes[generics[label]].add(instance)
        else:
            generics[label] = _collapsed(path)
    return {label: name for label, name in generics.items() if "<$>" in name or len(hashes[name]) > 1}


def _split(name: str) -> tuple[str, str | None]:
    """The path, and a legacy symbol's hash."""
    text = demangled(name)
    if legacy := _HASH.search(text):
        return _ESCAPE.sub(_unescaped, text[: legacy.start()]), legacy[1]
    return _CRATE_HASH.sub("", text), None


def _unescaped(escape: re.Match[str]) -> str:
    text = escape[0]
    character = chr(int(text[2:-1], 16)) if text.startswith("$u") else _ESCAPED.get(text, text)
    return character if character.isprintable() else text


def _collapsed(path: str) -> str:
    """`<Vec<$> as Drop>::drop` for `<Vec<u8> as Drop>::drop`. Only brackets after a name hold arguments."""
    kept, depth, before = [], 0, ""
    for piece in _BRACKET.split(path):
        if depth:
            depth += (piece == "<") - (piece == ">")
        elif piece == "<" and (before[-1:].isalnum() or before.endswith((":", "_"))):
            kept.append("<$>")
            depth = 1
        else:
            kept.append(piece)
        before = piece
    return path if depth else "".join(kept)
