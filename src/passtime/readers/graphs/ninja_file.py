"""Reads a ninja manifest, such as build.ninja, and its dyndep files.

ninja's own tools will not do. `-t query` opens the logs for writing, `-t graph` has no commands, `-t compdb`
leaves out edges without inputs, and none tells an edge's pool. Text is Latin-1 here, which keeps every byte.
"""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from passtime.errors import InputError

_DIGEST_MODULUS = 44534042262981121
"""As in launch/preload/jobs.c."""
_MAX_DEPTH = 64

_LINE = re.compile(r"(?m)^(?: *#.*|( *)((?>(?:[^\n$]++|\$\r?\n|\$.)*)))")
_CONTINUATION = re.compile(r"(\$\$)|\$\r?\n *")
_BINDING = re.compile(r"([\w.-]+) *= *(.*)", re.ASCII | re.DOTALL)
_TOKEN = re.compile(r"(?>(?:[^$ :|]++|\$.)+)|:|\|[|@]?")
_ESCAPE = re.compile(r"\$(?:\{([\w.-]+)\}|([\w-]+)|(.))", re.ASCII)
_NEEDS_QUOTES = re.compile(r"[^\w+./-]", re.ASCII)


class Edge(NamedTuple):
    outputs: list[str]
    inputs: list[str]
    """Explicit, implicit and order-only. Validations hold nothing up."""
    pool: str
    dyndep: str


@dataclass
class Manifest:
    edges: list[Edge] = field(default_factory=list)
    producers: dict[str, int] = field(default_factory=dict)
    """By output, the index of its edge."""
    by_command: dict[int, list[int]] = field(default_factory=dict)
    """By the digest of a command, the edges that have it."""
    pools: dict[str, int] = field(default_factory=lambda: {"console": 1})


class _Scope(NamedTuple):
    variables: ChainMap[str, str]
    rules: ChainMap[str, dict[str, str]]


class _Statement(NamedTuple):
    """A build statement. Its rule's variables are evaluated once all files have been read."""

    rule: dict[str, str] | None
    paths: dict[str, list[str]]
    """By the mark that they follow: "" and "|" before the colon, and ":", ":|", ":||" and ":|@" after it."""
    bindings: dict[str, str]
    scope: _Scope


def read_manifest(folder: str, name: str) -> Manifest:
    """Raises InputError."""
    manifest, statements = Manifest(), list[_Statement]()
    _read(folder, name, _Scope(ChainMap(), ChainMap()), manifest.pools, statements, 0)
    for index, statement in enumerate(statements):
        paths, dyndep = statement.paths, _variable(statement, "dyndep")
        inputs = [*paths[":"], *paths[":|"], *paths[":||"]]
        edge = Edge(
            paths[""] + paths["|"], inputs, _variable(statement, "pool"), dyndep and canonical(dyndep)
        )
        manifest.edges.append(edge)
        manifest.producers.update(dict.fromkeys(edge.outputs, index))
        if statement.rule:
            digest = int.from_bytes(_variable(statement, "command").encode("latin-1")) % _DIGEST_MODULUS
            manifest.by_command.setdefault(digest, []).append(index)
    return manifest


def add_dyndeps(manifest: Manifest, folder: str, name: str) -> None:
    """Add the inputs and outputs that the build found as it went, such as modules. Raises InputError."""
    for edge in read_manifest(folder, name).edges:
        if (index := manifest.producers.get(edge.outputs[0])) is not None:
            manifest.edges[index].inputs.extend(edge.inputs)
            manifest.producers.update(dict.fromkeys(edge.outputs, index))


def canonical(path: str) -> str:
    return os.path.normpath(path)


def from_system(text: str) -> str:
    return os.fsencode(text).decode("latin-1")


def to_system(text: str) -> str:
    return os.fsdecode(text.encode("latin-1"))


def _read(
    folder: str, name: str, scope: _Scope, pools: dict[str, int], statements: list[_Statement], depth: int
) -> None:
    def evaluated(text: str) -> str:
        return _evaluate(text, lambda variable: scope.variables.get(variable, ""))

    if depth > _MAX_DEPTH:
        raise InputError(f"{to_system(name)} includes itself")
    for line, bindings in _blocks(_text(folder, name)):
        keyword, _, rest = line.partition(" ")
        if keyword == "build":
            own = {key: evaluated(value) for key, value in bindings.items()}
            statements.append(_statement(rest, own, scope))
            if not statements[-1].paths[""] + statements[-1].paths["|"]:
                raise InputError(f"{to_system(name)} has a build statement without an output")
        elif keyword == "rule":
            scope.rules[rest.strip()] = bindings
        elif keyword == "pool":
            size = re.match(r"\d{1,9}", evaluated(bindings.get("depth", "")), re.ASCII)
            pools[rest.strip()] = int(size[0]) if size else 0
        elif keyword in ("include", "subninja"):
            inner = _Scope(scope.variables.new_child(), scope.rules.new_child())
            path = evaluated(rest.strip())
            _read(folder, path, scope if keyword == "include" else inner, pools, statements, depth + 1)
        elif binding := _BINDING.match(line):
            scope.variables[binding[1]] = evaluated(binding[2])


def _text(folder: str, name: str) -> str:
    path = Path(folder, to_system(name))
    try:
        # Reading a pipe would take the text from ninja.
        if path.is_file() and not os.path.abspath(path).startswith(("/dev/fd/", "/dev/std", "/proc/")):
            return path.read_bytes().decode("latin-1")
    except OSError as error:
        raise InputError(f"{to_system(name)} could not be read ({error.strerror})") from error
    raise InputError(f"{to_system(name)} was gone, or is not a regular file")


def _blocks(text: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each line that is not indented, with the bindings under it."""
    head, bindings = "", dict[str, str]()
    for match in _LINE.finditer(text):
        line = (match[2] or "").removesuffix("\r")
        if "\n" in line:
            line = _CONTINUATION.sub(r"\1", line)
        if line and not match[1]:
            yield head, bindings
            head, bindings = line, {}
        elif binding := _BINDING.match(line):
            bindings[binding[1]] = binding[2]
    yield head, bindings


def _statement(text: str, bindings: dict[str, str], scope: _Scope) -> _Statement:
    def look_up(name: str) -> str:
        return bindings[name] if name in bindings else scope.variables.get(name, "")

    paths: dict[str, list[str]] = {mark: [] for mark in ("", "|", ":", ":|", ":||", ":|@")}
    tokens, rule, side, current = iter(_TOKEN.findall(text)), None, "", paths[""]
    for token in tokens:
        if token == ":":
            rule, side, current = scope.rules.get(next(tokens, "")), ":", paths[":"]
        elif token[0] == "|":
            current = paths.get(side + token, [])
        else:
            current.append(canonical(_evaluate(token, look_up)))
    return _Statement(rule, paths, bindings, scope)


def _variable(statement: _Statement, name: str, depth: int = 0) -> str:
    if name in ("in", "in_newline", "out"):
        paths = map(_quoted, statement.paths["" if name == "out" else ":"])
        return ("\n" if name == "in_newline" else " ").join(paths)
    # To ninja, an edge without bindings has those of its file, which then come before its rule's.
    own = statement.bindings or statement.scope.variables.maps[0]
    if name in own:
        return own[name]
    if not statement.rule or name not in statement.rule:
        return statement.scope.variables.get(name, "")
    if depth > _MAX_DEPTH:
        raise InputError(f"the variable {name} of a rule refers to itself")
    return _evaluate(statement.rule[name], lambda inner: _variable(statement, inner, depth + 1))


def _quoted(path: str) -> str:
    return "'" + path.replace("'", "'\\''") + "'" if _NEEDS_QUOTES.search(path) else path


def _evaluate(text: str, look_up: Callable[[str], str]) -> str:
    if "$" not in text:
        return text
    return "".join(look_up(part) if is_variable else part for part, is_variable in _parts(text))


@lru_cache(maxsize=1024)
def _parts(text: str) -> list[tuple[str, bool]]:
    parts, end = [], 0
    for match in _ESCAPE.finditer(text):
        escaped = "\n" if match[3] == "^" else match[3]
        parts += [(text[end : match.start()], False), (escaped or match[1] or match[2], not escaped)]
        end = match.end()
    return [*parts, (text[end:], False)]
