"""Takes apart the command line of a GCC or clang driver, and of a linker."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from passtime.model.cxx import SOURCE_LANGUAGES

PATH_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
"""They name a folder of headers."""

_WITH_VALUE = frozenset({
    *PATH_OPTIONS, "-o", "-x", "-D", "-U", "-L", "-l", "-B", "-u", "-T", "-z", "-include", "-imacros",
    "-include-pch", "-isysroot", "--sysroot", "-iprefix", "-iwithprefix", "-iwithprefixbefore", "-target",
    "-arch", "-Xclang", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-mllvm", "--param", "-MF", "-MT", "-MQ",
    "-MJ", "-dumpdir", "-dumpbase", "-dumpbase-ext", "-aux-info", "--serialize-diagnostics", "-ivfsoverlay",
    "-resource-dir",
})  # fmt: skip
_OF_OUTPUT = re.compile(
    r"-[cSov]|-o.+|-M.*|-Wp,-M.*|-dump.*|-aux-info|--?save-(?:temps|stats).*|--serialize-diagnostics.*|-Wa,.*-a[a-z]*=.*"
    r"|-f(?:time-|dump-|opt-info|stack-usage|callgraph-info|crash-diagnostics|proc-stat|deps-|random-seed"
    r"|(?:no-)?diagnostics-|(?:no-)?color-diagnostics|(?:save-)?optimization-record|profile-note).*"
    r"|-[lL].*|-Wl,.*|-Xlinker|-shared|-static.*|-r?dynamic|-(?:no-)?pie|-fuse-ld=.*"
)
"""Options that only say what to write or how to link."""
_UNFIT = re.compile(
    r"-E|-M|-MM|-|@.*|-f(?:cxx-)?modules?\b.*|-fplugin.*|-emit-pch|-load|-dependency-.*|-fsyntax-only"
)
"""The compile makes no object, or could write where no option says."""
_NOTABLE = re.compile(r"-O.*|-g.*|-flto.*|-std=.*|-f(?:no-)?var-tracking.*|-fsanitize=.*")
_LINK_OUTPUTS = ("-o", "-Map", "--Map", "--dependency-file", "--out-implib", "-plugin")


class Parts(NamedTuple):
    language: str
    arguments: tuple[str, ...]
    output: str | None

    @property
    def notable(self) -> tuple[str, ...]:
        return tuple(filter(_NOTABLE.fullmatch, self.arguments))


def _options(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each with its value. An input is alone."""
    rest = iter(words)
    for word in rest:
        joined = next((name for name in PATH_OPTIONS if word.startswith(name) and word != name), None)
        if joined and not word.startswith(("-I-", "-isystem-")):
            yield joined, word.removeprefix(joined)
        else:
            yield (word, next(rest, "")) if word in _WITH_VALUE else (word,)


def compile_parts(words: Sequence[str], source: str, folder: str) -> Parts | None:
    """None unless it compiles C or C++ to an object, in a way that can be done again elsewhere."""
    options = list(_options(words[1:]))
    if any(_UNFIT.fullmatch(word) for option in options for word in option):
        return None
    language = SOURCE_LANGUAGES.get(os.path.splitext(source)[1])
    if language == "c" and "++" in os.path.basename(words[0]):
        language = "c++"
    language = next((option[1] for option in reversed(options) if option[0] == "-x"), language)
    if language not in SOURCE_LANGUAGES.values():
        return None
    arguments: list[str] = []
    for name, *value in options:
        if name.startswith("-") and name != "-x" and not _OF_OUTPUT.fullmatch(name):
            is_path = name in PATH_OPTIONS or (
                name == "-include" and os.path.isfile(os.path.join(folder, *value))
            )
            is_path = is_path and not value[0].startswith(("=", "$"))
            arguments += [name, os.path.realpath(os.path.join(folder, *value))] if is_path else [name, *value]
    outputs = [
        option[-1].removeprefix("-o") if len(option) == 1 else option[1]
        for option in options
        if option[0][:2] == "-o"
    ]
    default = os.path.splitext(os.path.basename(source))[0] + ".o"
    return Parts(language or "", tuple(arguments), (outputs or [default])[-1] if "-c" in words else None)


def link_parts(words: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The output, and the arguments that name none. GCC's plug-in is left out, as only LTO needs it."""
    output, arguments, rest = "a.out", [], iter(words[1:])
    for word in rest:
        if word in _LINK_OUTPUTS:
            value = next(rest, "")
            output = value if word == "-o" else output
        elif word.partition("=")[0] not in (*_LINK_OUTPUTS, "-plugin-opt"):
            arguments.append(word)
    return output, tuple(arguments)
