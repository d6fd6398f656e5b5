import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from passtime.advising.recipes.plan import Plan
from passtime.analysis.advice.build import Unit, grouped
from passtime.analysis.advice.remedy import AddFlag, Change, Header, Relink
from passtime.compilers import compiler_of

ENDING = ".mk"
SWAP_NAME = "swap-source.sh"
SWAP = """\
# sh swap-source.sh NAME BATCH COMMAND...
# Runs the command with BATCH in place of the source file of that name.
name=$1 batch=$2
shift 2
for word; do
    shift
    case $word in "$name" | */"$name") word=$batch ;; esac
    set -- "$@" "$word"
done
exec "$@"
"""

_HERE = "$(PASSTIME_DIR)/"
_EMPTY = f"{_HERE}empty.o"


def lines(change: Change, plan: Plan) -> Iterator[str]:
    yield "# Add `include PATH/TO/THIS/FILE` at the end of each Makefile that compiles these files."
    yield "# Its rules must use $(CC) or $(CXX), and name the source as $< and not as $^."
    # make cannot have a space in a path, so this one stays relative.
    yield "PASSTIME_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))"
    for name, header in plan.headers.items():
        yield from _precompiling(name, header, plan)
    for batch in list(plan.batches.values())[:1]:
        yield "# The first object of each batch gets all its code. The others are empty, and pass on changes."
        yield "# Clean the build if you remove this file."
        yield f"{_EMPTY}:\n\t$({_variables(batch[0])[0]}) -c -x c /dev/null -o $@"
    for name, batch in plan.batches.items():
        yield from _in_folder(batch[0], plan, _batching(name, batch, plan))
    if isinstance(change, AddFlag):
        for _, flags in dict.fromkeys(map(_variables, change.units)):
            yield f"override {flags} += {change.flag}"
    elif isinstance(change, Relink):
        yield f"override LDFLAGS += -fuse-ld={change.linker}"


def _precompiling(name: str, header: Header, plan: Plan) -> Iterator[str]:
    first = header.units[0]
    (compiler, flags), costs = _variables(first), compiler_of(first.tool).precompiling
    path, given = _HERE + name, f"$(CPPFLAGS) $({flags})"
    if line := plan.lines.get(first.index):
        yield "\n# These are the flags of the build that was profiled. They must stay those of the objects."
        given = shlex.join(line.arguments).replace("$", "$$")
    words = f"$({compiler})", given, *costs.flags, "-MD -MP -MF $@.d -x", f"{first.compile.language}-header"
    yield f"{path}{costs.suffix}: {path}\n\t{' '.join(words)} $< -o $@\n-include {path}{costs.suffix}.d"
    for units in grouped(header.units, lambda unit: unit.compile.folder):
        objects = " ".join(map(_object, units))
        rules = (
            f"{objects}: {path}{costs.suffix}",
            f"{objects}: private override {compiler} += -include {path}",
        )
        yield from _in_folder(units[0], plan, iter(rules))


def _batching(name: str, batch: list[Unit], plan: Plan) -> Iterator[str]:
    first, others, compiler = _object(batch[0]), " ".join(map(_object, batch[1:])), _variables(batch[0])[0]
    sources = " ".join(_path(unit.file, plan) for unit in batch[1:])
    swap = f"sh {_HERE}{SWAP_NAME} {_escaped(os.path.basename(batch[0].file))} {_HERE}{name}"
    yield f"\n{first}: {others} {sources}"
    yield f"{first}: private override {compiler} := {swap} $({compiler})"
    yield f"{others}: {_EMPTY}\n\t@mkdir -p $(@D) && cp {_EMPTY} $@"


def _in_folder(unit: Unit, plan: Plan, rules: Iterator[str]) -> Iterator[str]:
    """Each Makefile of a recursive build names objects from its own folder, so its rules are for it alone."""
    if all(other.compile.folder == unit.compile.folder for other in plan.units):
        yield from rules
    else:
        yield f"ifeq ($(realpath .),$(realpath {_path(unit.compile.folder, plan)}))"
        yield from rules
        yield "endif"


def _variables(unit: Unit) -> tuple[str, str]:
    return ("CC", "CFLAGS") if unit.compile.language == "c" else ("CXX", "CXXFLAGS")


def _escaped(text: str) -> str:
    return re.sub(r"[^\w.+/@,-]", r"\\\g<0>", re.sub(r"[$\n;]", "_", text))


def _path(name: str, plan: Plan) -> str:
    path = plan.path(name)
    return ("" if os.path.isabs(path) else _HERE) + _escaped(path)


def _object(unit: Unit) -> str:
    return _escaped(unit.compile.output or f"{Path(unit.file).stem}.o")
