"""`--timer MODULE:QUALNAME[=NAME]`: turns the functions of a module into passes once it is imported."""

import sys

from passtime.recorder import native
from passtime.recorder.cost import charged
from passtime.recorder.decorator import name_of
from passtime.recorder.globs import is_glob as is_glob
from passtime.recorder.globs import matches
from passtime.recorder.wrapper import CAN_LEND_FRAMES, FunctionType, unwrapped, wrap, wrap_in_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

IMPORTED, MATCHED = "timer imported", "timer matched"
"""The scopes of the notes from which `run` tells why a timer never fired."""

_FRAMES_PER_CALL = 3
"""A timed function takes two frames, and a timed generator three."""
_OURS = ("passtime", "importlib", "_frozen_importlib", "_frozen_importlib_external")


class Rule:
    def __init__(self, text: str) -> None:
        """Raises ValueError unless `text` has the form of a rule."""
        self.text = text
        target, _, self.name = text.partition("=")
        self.module, _, self.qualname = target.partition(":")
        if not self.module or not self.qualname or "\n" in text or text.endswith("="):
            raise ValueError(text)


class Rules:
    def __init__(self, texts: list[str]) -> None:
        self.rules = [Rule(text) for text in texts]
        self._passes: dict[object, str] = {}
        """The tool and name of each function that is timed. The first rule to match one decides."""

    def for_module(self, *names: str) -> list[Rule]:
        return [rule for rule in self.rules if any(matches(name, rule.module) for name in names)]

    def for_import(self, name: str) -> list[Rule]:
        return [] if name.partition(".")[0] in _OURS or name == "__main__" else self.for_module(name)

    def on_import(self, name: str, module: object) -> None:
        if hasattr(module, "__dict__"):
            charged(lambda: self.apply(self.for_import(name), vars(module), name.partition(".")[0]))

    def apply(self, rules: list[Rule], namespace: "dict[str, Any]", tool: str | None, known: int = 0) -> None:
        """A glob passes over the first `known` names of the namespace."""
        for rule in rules:
            native.note(IMPORTED, rule.text)
            for owner, key, qualname in _find(rule.qualname, namespace, known):
                if not isinstance(owner, dict) and key not in vars(owner):
                    self._time_inherited(owner, key, rule.name or qualname, tool)
                member = owner[key] if isinstance(owner, dict) else vars(owner)[key]
                for function in _functions(member):
                    if is_glob(rule.qualname) and _looks_at_its_caller(function):
                        continue
                    name = rule.name or (name_of(function) if "<" not in function.__name__ else qualname)
                    if function not in self._passes:
                        self._time(owner, key, function, native.timer(name, tool=tool))
                        self._passes[function] = name
                    native.note(MATCHED, f"{rule.text}\n{self._passes[function]}")

    def _time_inherited(self, kind: type, key: str, name: str, tool: str | None) -> None:
        """Passes often inherit their `run`, and must be told apart even so."""
        method = wrap(getattr(kind, key), native.timer(name, tool=tool))
        setattr(kind, key, method)
        self._passes[method] = name

    def _time(self, owner: "Any", key: str, function: "Any", timer: "native.Timer") -> None:
        if not self._passes and not CAN_LEND_FRAMES:
            _stretch_recursion_limit()
        if isinstance(function, FunctionType):
            wrap_in_place(function, timer)
        elif isinstance(owner, dict):
            owner[key] = native.Hook(function, timer, None)
        else:
            setattr(owner, key, native.Hook(function, timer, None))


def _find(pattern: str, namespace: "dict[str, Any]", known: int) -> "Iterator[tuple[Any, str, str]]":
    """Each match's owner (the namespace or a class), its key there, and its qualified name."""
    if not is_glob(pattern):
        yield from _find_exactly(pattern, namespace)
        return
    module = namespace.get("__name__")
    pending: list[tuple[Any, str]] = [(namespace, "")]
    seen = set()
    while pending:
        owner, prefix = pending.pop()
        for key, member in list(owner.items())[known:] if owner is namespace else list(vars(owner).items()):
            # A glob leaves alone what the module has imported from another package.
            if issubclass(type(member), type):
                if id(member) not in seen and _belongs(member, module) and not _is_immutable(member):
                    seen.add(id(member))
                    pending.append((member, f"{prefix}{key}."))
            elif matches(f"{prefix}{key}", pattern) and any(_belongs(f, module) for f in _functions(member)):
                yield owner, key, f"{prefix}{key}"


def _find_exactly(qualname: str, namespace: "dict[str, Any]") -> "Iterator[tuple[Any, str, str]]":
    *classes, key = qualname.split(".")
    if not classes:
        if key in namespace:
            yield namespace, key, qualname
        return
    outer = namespace.get(classes[0])
    for name in classes[1:]:
        outer = getattr(outer, name, None)
    owners = [base for base in getattr(outer, "__mro__", ()) if key in vars(base)]
    if owners and owners[0] is not outer and type(vars(owners[0])[key]) is FunctionType:
        yield outer, key, qualname
    elif owners and not _is_immutable(owners[0]):
        yield owners[0], key, qualname


def _looks_at_its_caller(function: object) -> bool:
    """Such a function would find the wrapper there."""
    if not isinstance(function, FunctionType):
        return False
    code = unwrapped(function.__code__)
    keywords = {word for value in code.co_consts if isinstance(value, tuple) for word in value}
    return (
        bool({"_getframe", "_getframemodulename", "currentframe"} & {*code.co_names})
        or "stacklevel" in keywords
    )


def _is_immutable(kind: type) -> bool:
    return bool(kind.__flags__ & 1 << 8)  # Py_TPFLAGS_IMMUTABLETYPE


def _belongs(member: object, module: object) -> bool:
    return f"{getattr(member, '__module__', None)}.".startswith(f"{module}.")


def _functions(member: "Any") -> "list[Any]":
    """What runs when `member` is used. Only its type is looked at: a lazy proxy acts on any other touch."""
    kind = type(member)
    if kind is FunctionType or kind.__name__ in ("builtin_function_or_method", "cython_function_or_method"):
        return [member]
    if issubclass(kind, property):
        inner = [member.fget, member.fset]
    elif issubclass(kind, staticmethod | classmethod) or kind.__name__ == "_lru_cache_wrapper":
        inner = [member.__wrapped__]
    else:
        inner = [member.func] if (kind.__module__, kind.__name__) == ("functools", "cached_property") else []
    return [function for function in inner if type(function) is FunctionType]


def _stretch_recursion_limit() -> None:
    """Make room for the added frames. The program still sees, and sets, the limit that it knows.

    From Python 3.12 this limit no longer guards the C stack, so raising it is safe.
    """
    real_get, real_set = sys.getrecursionlimit, sys.setrecursionlimit

    def setrecursionlimit(limit: int, /) -> None:
        real_set(min(limit * _FRAMES_PER_CALL, 2**31 - 1))

    def getrecursionlimit() -> int:
        return real_get() // _FRAMES_PER_CALL

    setrecursionlimit(real_get())
    sys.getrecursionlimit, sys.setrecursionlimit = getrecursionlimit, setrecursionlimit
