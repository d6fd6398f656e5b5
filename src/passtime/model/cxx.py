"""C++ names: from symbols to signatures, and from signatures to their sets and their plain names."""

import re
from collections.abc import Callable
from functools import cache

SOURCE_LANGUAGES = {".c": "c", **dict.fromkeys((".cc", ".cpp", ".cxx", ".C", ".c++", ".cp"), "c++")}
"""By the suffix of a file."""

_MANGLED = ("_Z", "?", "_R")
"""Itanium, MSVC and Rust. Without such a check, the demangler turns a function called `i` into `int`."""
_LONGEST_SYMBOL = 10_000
"""The demangler recurses, and a longer symbol can overflow the stack."""

# In `operator<<char>`, clang means `operator<` with the argument `char`.
_OPERATOR = re.compile(r"\boperator(?:<=>|<<(?![\w:])|<|>>?)|->")
_MASK = str.maketrans("<>", "\ufdd0\ufdd1")
_BEFORE_PARAMETERS = re.compile(r"(?>(?:operator\(\)|\(anonymous namespace\)|[^(o]++|o)*)")
_RETURN_TYPE = re.compile(r"(?:[^<]*<\$>)*[^<]* (?!namespace\))")
_NOT_IN_SOURCE = re.compile(r"\[abi:\w+\]|__(?:cxx11|1|ndk1)::")


@cache
def _demangler() -> Callable[[str], str | None]:
    import pycxxfilt

    return pycxxfilt.demangle


def demangled(name: str) -> str:
    """The name as it is, unless it is a symbol that can be demangled."""
    if not name.startswith(_MANGLED) or len(name) > _LONGEST_SYMBOL:
        return name
    try:
        return _demangler()(name) or name
    except ValueError:
        return name


def masked(name: str) -> str:
    """The name with its only angle brackets being those of template arguments. `unmasked` undoes it."""
    if "operator" not in name and "->" not in name:
        return name
    return _OPERATOR.sub(lambda match: match[0].translate(_MASK), name)


def unmasked(name: str) -> str:
    return name if name.isascii() else name.replace("\ufdd0", "<").replace("\ufdd1", ">")


def collapsed(name: str) -> str:
    """`std::vector<$>::at` for `std::vector<int>::at`. A name whose brackets do not pair stays as it is."""
    if "<" not in name:
        return name
    first, *parts = masked(name).split("<")
    kept, depth = [first], 0
    for part in parts:
        depth += 1 - part.count(">")
        if depth < 0:
            return name
        if not depth:
            kept.append(part.rpartition(">")[2])
    return name if depth else unmasked("<$>".join(kept))


def plain_name(signature: str) -> str:
    """What clang's front end calls a function: `ns::twice<int>` for `int ns::twice<int>(int) const`."""
    name, _, rest = signature.partition("(")
    may_go_on = name.endswith("operator") or rest.startswith("anonymous")
    if may_go_on and (head := _BEFORE_PARAMETERS.match(signature)):
        name = head[0]
    # Only a template's symbol has its return type.
    if name.endswith(">") and (returned := _RETURN_TYPE.match(name)):
        name = name[returned.end() :]
    return _NOT_IN_SOURCE.sub("", name) if "__" in name or "[" in name else name
