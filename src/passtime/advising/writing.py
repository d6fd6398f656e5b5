"""Saves the files that apply each remedy."""

import difflib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from passtime.advising.project import top_folder
from passtime.advising.recipes import cmake, make, meson
from passtime.advising.recipes.plan import Plan
from passtime.advising.texts import batch_text, header_text, suffix_of
from passtime.analysis.advice.ranking import Advice
from passtime.analysis.advice.remedy import Change, Edit, Precompile, Unity
from passtime.analysis.advice.scanning import lines_of
from passtime.errors import PasstimeError
from passtime.model.compiles import CommandLine
from passtime.output import replacing


def make_folder(folder: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise PasstimeError(f"{folder}: the folder cannot be made ({error.strerror}).") from error


def write_remedies(
    advice: Advice, folder: str, home: Path, repository: Path, lines: Mapping[int, CommandLine]
) -> None:
    """Not those that a trial has ruled out. No file is changed: earlier advice may be in use."""
    plan = Plan(home, Path(folder).resolve(), advice.build.units, lines)
    project = top_folder(repository) or home
    for remedy in advice.remedies:
        if remedy.change is None or not remedy.is_worthwhile:
            continue
        top = project
        if isinstance(remedy.change, Edit):
            top = _common_folder(project, [home / name for name in remedy.change.texts])
            remedy.apply_in = None if Path.cwd() == top else str(top)
        for number in count(1):
            files = _files(
                remedy.change, remedy.kind if number == 1 else f"{remedy.kind}-{number}", plan, top
            )
            if all(_is_free(plan.folder / name, text) for name, text in files.items()):
                break
        for name, text in files.items():
            remedy.written.append(os.path.join(folder, name))
            if not os.path.exists(remedy.written[-1]):
                with replacing(remedy.written[-1]) as stream:
                    stream.write(os.fsencode(text))


def _is_free(path: Path, text: str) -> bool:
    """The one file that all unity builds share may have been edited."""
    with suppress(OSError):
        return not path.exists() or path.name == make.SWAP_NAME or path.read_bytes() == os.fsencode(text)
    return not os.path.lexists(path)


def _common_folder(top: Path, paths: list[Path]) -> Path:
    if all(path.is_relative_to(top) for path in paths):
        return top
    return Path(os.path.commonpath([path.parent for path in paths]))


def _files(change: Change, stem: str, plan: Plan, top: Path) -> dict[str, str]:
    files: dict[str, str] = {}
    if isinstance(change, Edit):
        return {f"{stem}.patch": _patch(change, plan.home, top)}
    if isinstance(change, Precompile):
        names = (f"{stem}.h", *(f"{stem}_{at + 1}.h" for at in range(1, len(change.headers))))
        plan = replace(plan, headers=dict(zip(names, change.headers, strict=True)))
        files = {name: header_text(each, plan.home, plan.folder) for name, each in plan.headers.items()}
    elif isinstance(change, Unity):
        batches = {
            f"{stem}_{at}{suffix_of(each[0])}": each for at, each in enumerate(change.batches, start=1)
        }
        plan = replace(plan, batches=batches)
        files = {name: batch_text(each, plan.home, plan.folder) for name, each in batches.items()}
        files[make.SWAP_NAME] = make.SWAP
    for system in (cmake, meson, make):
        files[stem + system.ENDING] = "".join(f"{line}\n" for line in system.lines(change, plan))
    return files


def _patch(edit: Edit, home: Path, top: Path) -> str:
    """As git writes one, so that its paths count from the top wherever `git apply` is run."""
    paths = [home / name for name in edit.texts]
    parts = []
    for path, (old, new) in zip(paths, edit.texts.values(), strict=True):
        name = path.relative_to(top)
        parts.append(f"diff --git a/{name} b/{name}\n")
        for line in difflib.unified_diff(lines_of(old), lines_of(new), f"a/{name}", f"b/{name}"):
            parts.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(parts)
