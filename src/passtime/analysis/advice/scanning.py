"""Reads from C and C++ text what advice must not break: its directives, and the names that it declares.

It does not preprocess, so it tends to find too much. Only a compiler can say that a change compiles.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

_NOT_CODE = re.compile(
    r"""//(?:\\\r?\n|[^\n])*|/\*.*?\*/|^[ \t]*\#[ \t]*include[ \t]*[<"][^\n>"]*[>"]"""
    r"""|\bR"(\w{0,16})\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<![0-9a-fA-F])'(?:\\.|[^'\\\n])*'""",
    re.DOTALL | re.MULTILINE,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)((?:\\\r?\n|[^\n])*)", re.MULTILINE)
_WORD = re.compile(r"[A-Za-z_]\w*")
_TOKEN = re.compile(r"\w+|::|->|(?<=\()\*|[{}()\[\];=,<>:]")
_ELSEWHERE = re.compile(
    r"(?:defined)?[\s(]*(?:0|_?WIN(?:32|64)|_MSC_VER|__(?:APPLE|CYGWIN|MINGW\d+|BORLANDC)__)\b[^|]*"
)
"""A condition that does not hold on this platform."""
_LASTING_PRAGMA = re.compile(
    r"#\s*pragma\s+(?:pack|STDC|scalar_storage_order|GCC\s+(?:optimize|target|visibility)"
    r"|clang\s+(?:fp|optimize|section))"
)
_CLOSERS = {"{": "}", "(": ")", "[": "]"}
_CONSTANT = ("const", "constexpr")
_STATE = "@"
"""It ends the head of a function that has a static variable."""
_TYPES = {"struct", "class", "union", "enum"}
_OF_ONE_FILE = {"static", "const", "constexpr", "inline", "template", "typedef", "using"}
_KEYWORDS = {
    *_TYPES, *_OF_ONE_FILE, "void", "bool", "char", "short", "int", "long", "float", "double", "signed",
    "unsigned", "auto", "extern", "final", "noexcept", "decltype", "alignas", "operator", "static_assert",
    "_Static_assert", "namespace", "typename", "volatile", "requires", "__attribute__", "__declspec", "asm",
}  # fmt: skip


class Directive(NamedTuple):
    kind: str
    """`include`, `define` or `undef`."""
    name: str
    text: str
    """All that follows the kind, or the whole of a #define."""
    line: int
    is_conditional: bool


class Names(NamedTuple):
    """At namespace scope, without their namespaces."""

    declared: set[str]
    defined: set[str]
    """Those that another definition in the same compile would clash with."""
    functions: set[str]
    state: set[str]
    """The variables of which each compile has its own, and the functions that hold such."""


class Scan:
    def __init__(self, text: str) -> None:
        self.text = text
        self._code = _NOT_CODE.sub(_blanked, text.removeprefix("\ufeff"))

    @cached_property
    def words(self) -> set[str]:
        return set(_WORD.findall(re.sub(r"(?m)^[ \t]*#[ \t]*include.*", "", self._code)))

    @cached_property
    def guard(self) -> str | None:
        """The macro that keeps it from being read twice, or `once`."""
        if re.search(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once", self._code):
            return "once"
        found = re.match(
            r"\s*#\s*(?:ifndef\s+|if\s*!\s*defined[\s(]*)(\w+)[\s)]*#\s*define\s+\1\b", self._code
        )
        # Three lines that only give a macro its default guard nothing.
        is_default = found and re.match(r"[^\n]*\s*#\s*endif", self._code[found.end() :])
        return found[1] if found and not is_default else None

    @cached_property
    def has_state(self) -> bool:
        """A library in one header has its implementation after its guard, for just one file."""
        guarded = lines_of(self.text)[: None if self.guard in (None, "once") else self.guard_end]
        return bool(Scan("".join(guarded)).names.state)

    @cached_property
    def directives(self) -> list[Directive]:
        found, line, position = [], 1, 0
        lines = lines_of(self.text)
        is_off: list[bool] = []
        for match in _DIRECTIVE.finditer(self._code):
            line, position = line + self._code.count("\n", position, match.start()), match.start()
            kind, text = match[1], " ".join(match[2].replace("\\", " ").split())
            if kind in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
                del is_off[len(is_off) - (not kind.startswith("if")) :]
                is_off += [kind != "ifndef" and bool(_ELSEWHERE.fullmatch(text))] * (kind != "endif")
            elif kind in ("include", "define", "undef") and not any(is_off):
                name = re.match(r'[<"](.*?)[>"]' if kind == "include" else r"(\w+)", text)
                if kind == "define":  # with its literals
                    text = " ".join("".join(lines[line - 1 : line + match[2].count("\n")]).split())
                if name and name[1] != self.guard:
                    found.append(
                        Directive(kind, name[1], text, line, len(is_off) > (self.guard not in (None, "once")))
                    )
        return found

    @cached_property
    def guard_end(self) -> int | None:
        """The line of the #endif that closes its first condition."""
        depth = 0
        for match in _DIRECTIVE.finditer(self._code):
            depth += match[1].startswith("if") - (match[1] == "endif")
            if match[1] == "endif" and not depth:
                return self._code.count("\n", 0, match.start()) + 1
        return None

    @cached_property
    def tested(self) -> set[str]:
        """The macros in its conditions."""
        conditions = (
            match[2] for match in _DIRECTIVE.finditer(self._code) if match[1].startswith(("if", "elif"))
        )
        return set(_WORD.findall(" ".join(conditions)))

    @cached_property
    def has_lasting_pragma(self) -> bool:
        """One that changes the code of all that follows."""
        return bool(_LASTING_PRAGMA.search(self._code))

    @cached_property
    def macros(self) -> dict[str, str]:
        """Those that are still defined at its end."""
        last = {each.name: each for each in self.directives if each.kind != "include"}
        return {name: each.text for name, each in last.items() if each.kind == "define"}

    @cached_property
    def names(self) -> Names:
        names = Names(set(), set(), set(), set())
        for head, is_anonymous in _declarations(iter(_TOKEN.findall(_DIRECTIVE.sub("", self._code)))):
            declared = set(_declarators(head))
            names.declared.update(declared)
            names.functions.update(declared if "(" in head else ())
            if (is_anonymous or "static" in head) and _has_state(head):
                names.state.update(declared)
            is_definition = "{" in head and not _TYPES.isdisjoint(head)
            if (
                is_anonymous
                or is_definition
                or ("extern" not in head and not _OF_ONE_FILE.isdisjoint(_specifiers(head)))
            ):
                names.defined.update(declared)
        return names


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `str.splitlines`, it does not end one at a form feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _blanked(match: re.Match[str]) -> str:
    return match[0] if match[0].lstrip().startswith("#") else " " + "\n" * match[0].count("\n")


def _has_state(head: list[str]) -> bool:
    start = {*(head[: head.index("=")] if "=" in head else head)}
    is_type = "{" in start and not _TYPES.isdisjoint(start)
    return _STATE in head or (not is_type and start.isdisjoint({"(", "using", "typedef", *_CONSTANT}))


def _specifiers(head: list[str]) -> list[str]:
    """A function that returns a constant is not thereby its file's own."""
    return [token for token in head if token != "const" or "(" not in head]


def _enclosed(opener: str, tokens: Iterator[str]) -> list[str]:
    inside, depth = [], 1
    for token in tokens:
        depth += (token == opener) - (token == _CLOSERS[opener])
        if not depth:
            break
        inside.append(token)
    return inside


def _declarations(tokens: Iterator[str]) -> Iterator[tuple[list[str], bool]]:
    """Each without what is in brackets, and whether it is in an anonymous namespace."""
    head: list[str] = []
    scopes: list[bool] = []
    for token in tokens:
        if token == "{" and ("namespace" in head or head[-1:] == ["extern"]):
            scopes.append(head[-1] == "namespace")
            head = []
        elif token in _CLOSERS:
            inside = _enclosed(token, tokens)
            if token == "(" and inside[:1] == ["*"] and "(" not in head and "=" not in head:
                head += [each for each in inside if each not in ("*", "const")][:1]  # a pointer to a function
            head.append(token)
            if token == "{" and "enum" in head and "class" not in head:
                firsts = [name for before, name in zip([",", *inside], inside, strict=False) if before == ","]
                yield from ((["const", name, ";"], False) for name in firsts)
            elif token == "{" and "(" in head and "=" not in _outside_arguments(head):
                is_changing = any(a == "static" and b not in _CONSTANT for a, b in pairwise(inside))
                yield head + [_STATE] * is_changing, any(scopes)
                head = []
        elif token in ";}":
            if token == "}":
                del scopes[-1:]
            elif "namespace" not in head or "=" in head:
                yield [*head, ";"], any(scopes)
            head = []
        else:
            head.append(token)


def _outside_arguments(head: list[str]) -> Iterator[str]:
    """Without the parameters and arguments of templates, nor the sign of an operator."""
    depth = 0
    for token in head:
        if not depth and token not in "<>":
            yield token
        if token == "operator":
            return
        depth = max(depth + (token == "<") - (token == ">"), 0)


def _declarators(head: list[str]) -> Iterator[str]:
    head, is_past_name = [token for token in _outside_arguments(head) if token != "final"], False
    for before, token, after in zip(["", *head], head, head[1:], strict=False):
        is_macro = after == "(" and token.isupper()
        if after in "([=,;{:" and not (is_past_name or is_macro or before == "::" or token in _KEYWORDS):
            yield from _WORD.findall(token) if not token[0].isdigit() else ()
        if token in ("=", ":", "->") or (token == "(" and not before.isupper() and before not in _KEYWORDS):
            is_past_name = True
        elif token in ",{" and ":" not in head:
            is_past_name = False
