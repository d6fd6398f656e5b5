"""Saves the files that apply each remedy."""

import difflib
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from passtime.advising import recipes
from passtime.advising.project import top_folder
from passtime.advising.texts import batch_text, header_text, suffix_of
from passtime.analysis.advice.ranking import Advice
from passtime.analysis.advice.remedy import AddFlag, Change, Edit, Precompile, Relink, Unity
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
    """Not those that a trial has ruled out."""
    places, kinds = recipes.Places(home, Path(folder).resolve(), advice.build.units, lines), Counter[str]()
    for remedy in advice.remedies:
        if remedy.change and remedy.is_worthwhile:
            kinds[remedy.kind] += 1
            stem = _numbered(remedy.kind, kinds[remedy.kind])
            for name, text in _files(remedy.change, stem, places, repository).items():
                remedy.written.append(os.path.join(folder, name))
                with replacing(remedy.written[-1]) as stream:
                    stream.write(os.fsencode(text))


def _numbered(stem: str, number: int) -> str:
    return stem if number == 1 else f"{stem}-{number}"


def _files(change: Change, stem: str, places: recipes.Places, repository: Path) -> dict[str, str]:
    files: dict[str, str] = {}
    match change:
        case Edit():
            return {f"{stem}.patch": _patch(change, places.home, top_folder(repository) or places.home)}
        case Precompile():
            headers = {f"{_numbered(stem, at)}.h": each for at, each in enumerate(change.headers, start=1)}
            files = {name: header_text(each, places.home, places.folder) for name, each in headers.items()}
            found = recipes.precompiling(headers, places)
        case Unity():
            batches = {
                f"{stem}_{at}{suffix_of(each[0])}": each for at, each in enumerate(change.batches, start=1)
            }
            files = {name: batch_text(each, places.home, places.folder) for name, each in batches.items()}
            found = recipes.batching(batches, places)
        case AddFlag():
            found = recipes.adding(change, places)
        case Relink():
            found = recipes.relinking(change, places)
    return files | {stem + ending: "\n".join(lines) + "\n" for ending, lines in found.items()}


def _patch(edit: Edit, home: Path, top: Path) -> str:
    """As git writes one, so that its paths count from the top wherever `git apply` is run."""
    paths = [home / name for name in edit.texts]
    if not all(path.is_relative_to(top) for path in paths):
        top = Path(os.path.commonpath([path.parent for path in paths]))
    parts = []
    for path, (old, new) in zip(paths, edit.texts.values(), strict=True):
        name = path.relative_to(top)
        parts.append(f"diff --git a/{name} b/{name}\n")
        for line in difflib.unified_diff(lines_of(old), lines_of(new), f"a/{name}", f"b/{name}"):
            parts.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(parts)
