"""The lines that apply a change under CMake, Meson and Make."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from passtime.advising.texts import path_from
from passtime.analysis.advice.build import Unit, grouped
from passtime.analysis.advice.remedy import AddFlag, Header, Relink
from passtime.compilers import compiler_of
from passtime.model.compiles import CommandLine

_HERE = "${CMAKE_CURRENT_LIST_DIR}/"
_IN_CMAKE = "# Add include(PATH/TO/THIS/FILE) at the end of the top CMakeLists.txt. It needs CMake 3.18."
_IN_MAKE = (
    "# Add `include PATH/TO/THIS/FILE` at the end of the Makefile, whose rules must use $(CC) or $(CXX)."
)
_MAKE_FOLDER = "PASSTIME_DIR := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))"
_EMPTY = "$(PASSTIME_DIR)/empty.o"

Recipes = dict[str, list[str]]
"""The lines for each build system, by the ending of their file."""


@dataclass(frozen=True)
class Places:
    home: Path
    folder: Path
    """Where the recipes go."""
    units: list[Unit]
    """All those of the build."""
    lines: Mapping[int, CommandLine]

    def meson_path(self, name: str) -> str:
        """It is whole, since the folder of the target's meson.build is not known."""
        return "'" + re.sub(r"[\\']", r"\\\g<0>", str(self.folder / name)) + "'"

    def cmake_path(self, unit: Unit) -> str:
        path = path_from(self.folder, self.home / unit.file)
        return f'"{"" if os.path.isabs(path) else _HERE}{_cmake_text(path)}"'


def precompiling(headers: Mapping[str, Header], places: Places) -> Recipes:
    """`headers` is by the name of its file."""
    cmake, meson, make = [_IN_CMAKE], list[str](), [_IN_MAKE, _MAKE_FOLDER]
    for name, header in headers.items():
        first = header.units[0]
        language, (compiler, flags) = first.compile.language, _make_names(first)
        # The target that was done first depends on none of the others, so they can all wait for it.
        targets = sorted(
            grouped(header.units, _target), key=lambda units: max(u.process.end_ns or 0 for u in units)
        )
        owner = _target(targets[0][0])
        for units in targets:
            target = _target(units[0])
            others = [unit for unit in places.units if _target(unit) == target and unit not in units]
            # A target with another language or other flags as well cannot take over another's header.
            if target == owner or any(unit.compile.language != language for unit in others):
                only = f"$<$<COMPILE_LANGUAGE:{'C' if language == 'c' else 'CXX'}>:{_HERE}{name}>"
                cmake.append(f'target_precompile_headers({target} PRIVATE "{only}")')
            else:
                cmake.append(f"target_precompile_headers({target} REUSE_FROM {owner})")
            if skipped := [unit for unit in others if unit.compile.language == language]:
                cmake += _source_properties(skipped, "SKIP_PRECOMPILE_HEADERS ON", places)
                meson.append(
                    f"# First move to another target: {' '.join(_plain(unit.file) for unit in skipped)}"
                )
            meson += [
                f"# In the target {target}:",
                f"{'c' if language == 'c' else 'cpp'}_pch: {places.meson_path(name)},",
            ]
        costs, line = compiler_of(first.tool).precompiling, places.lines.get(first.index)
        path, given = (
            f"$(PASSTIME_DIR)/{name}",
            shlex.join(line.arguments).replace("$", "$$") if line else None,
        )
        words = [
            f"$({compiler})",
            given or f"$(CPPFLAGS) $({flags})",
            *costs.flags,
            f"-MD -MF $@.d -x {language}-header",
        ]
        make += [
            "",
            f"{path}{costs.suffix}: {path}",
            f"\t{' '.join(words)} $< -o $@",
            f"-include {path}{costs.suffix}.d",
        ]
        for objects in _objects(header.units, make):
            make += [
                f"{objects}: {path}{costs.suffix}",
                f"{objects}: private override {compiler} += -include {path}",
            ]
    return {".cmake": cmake, ".meson": meson, ".mk": make}


def batching(batches: Mapping[str, list[Unit]], places: Places) -> Recipes:
    """`batches` is by the name of its file."""
    cmake, meson, make = [_IN_CMAKE], list[str](), [_IN_MAKE, _MAKE_FOLDER]
    make.append("# The last object of each batch gets all its code, and the others are left empty.")
    make += [f"{_EMPTY}:", f"\t$({_make_names(next(iter(batches.values()))[0])[0]}) -c -x c /dev/null -o $@"]
    for target in dict.fromkeys(_target(batch[0]) for batch in batches.values()):
        cmake.append(f"set_target_properties({target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)")
    for name, batch in batches.items():
        cmake += _source_properties(batch, f"UNITY_GROUP {Path(name).stem}", places)
        files = " ".join(_plain(unit.file) for unit in batch)
        meson.append(f"# In the target {_target(batch[0])}, in place of {files}:")
        meson.append(f"files({places.meson_path(name)}),")
        compiler, _ = _make_names(batch[0])
        sources = [_make_path(places, unit) for unit in batch[:-1]]
        for last in _objects(batch[-1:], make):
            # The empty objects still pass on their dependencies.
            make += ["", f"{last}: {' '.join([*sources, *map(_object, batch[:-1])])}"]
            make.append(
                f"{last}: private override {compiler} += {' '.join(f'-include {each}' for each in sources)}"
            )
        for others in _objects(batch[:-1], make):
            make += [f"{others}: | {_EMPTY}", f"\t@mkdir -p $(@D) && cp {_EMPTY} $@"]
    return {".cmake": cmake, ".meson": meson, ".mk": make}


def adding(change: AddFlag, _places: Places) -> Recipes:
    cmake, make = [_IN_CMAKE], [_IN_MAKE]
    for units in grouped(change.units, _target):
        cmake.append(f"target_compile_options({_target(units[0])} PRIVATE {change.flag})")
    for units in grouped(change.units, _make_names):
        make.append(f"override {_make_names(units[0])[1]} += {change.flag}")
    languages = ", ".join(
        sorted({"'c'" if unit.compile.language == "c" else "'cpp'" for unit in change.units})
    )
    meson = ["# After project():", f"add_project_arguments('{change.flag}', language: [{languages}])"]
    return {".cmake": cmake, ".meson": meson, ".mk": make}


def relinking(change: Relink, _places: Places) -> Recipes:
    flag = f"-fuse-ld={change.linker}"
    return {
        ".cmake": ["# Add include(PATH/TO/THIS/FILE) just after project().", f"add_link_options({flag})"],
        ".meson": ["# After project():", f"add_project_link_arguments('{flag}', language: ['c', 'cpp'])"],
        ".mk": [_IN_MAKE, f"override LDFLAGS += {flag}"],
    }


def _plain(text: str) -> str:
    """A name from a profile must not become a command of the build system."""
    return re.sub(r"[^\w.+/@-]", "_", text)


def _target(unit: Unit) -> str:
    return _plain(unit.target) or "YOUR_TARGET"


def _cmake_text(text: str) -> str:
    return re.sub(r'[\\"$;]', r"\\\g<0>", text)


def _source_properties(units: list[Unit], properties: str, places: Places) -> list[str]:
    paths = (f"  {places.cmake_path(unit)}" for unit in units)
    return [
        "set_source_files_properties(",
        *paths,
        f"  TARGET_DIRECTORY {_target(units[0])} PROPERTIES {properties})",
    ]


def _make_names(unit: Unit) -> tuple[str, str]:
    return ("CC", "CFLAGS") if unit.compile.language == "c" else ("CXX", "CXXFLAGS")


def _make_text(text: str) -> str:
    return re.sub(r"[^\w.+/@,-]", r"\\\g<0>", re.sub(r"[$\n;]", "_", text))


def _make_path(places: Places, unit: Unit) -> str:
    path = path_from(places.folder, places.home / unit.file)
    return ("" if os.path.isabs(path) else "$(PASSTIME_DIR)/") + _make_text(path)


def _object(unit: Unit) -> str:
    return _make_text(unit.compile.output or f"{Path(unit.file).stem}.o")


def _objects(units: list[Unit], make: list[str]) -> Iterator[str]:
    """Each Makefile of a recursive build names objects from its own folder, so its lines are for it alone."""
    for group in grouped(units, lambda unit: unit.compile.folder):
        name = os.path.basename(group[0].compile.folder).strip(".")
        make += [f"ifeq ($(notdir $(CURDIR)),{_make_text(name)})"] if name else []
        yield " ".join(map(_object, group))
        make += ["endif"] if name else []
