"""The C and C++ files that a remedy adds. A trial compiles the same text as `--write` saves."""

import os
from pathlib import Path

from passtime.analysis.advice.build import Unit
from passtime.analysis.advice.remedy import Header


def path_from(folder: Path, path: Path) -> str:
    """Relative, so that it holds in another clone, unless the two have only the root in common."""
    return os.path.relpath(path, folder) if folder.parts[:2] == path.parts[:2] else str(path)


def header_text(header: Header, home: Path, folder: Path) -> str:
    names = (
        name if name.startswith("<") else f'"{path_from(folder, home / name)}"' for name in header.includes
    )
    return "".join(f"#include {name}\n" for name in names)


def batch_text(batch: list[Unit], home: Path, folder: Path) -> str:
    return "".join(f'#include "{path_from(folder, home / unit.file)}"\n' for unit in batch)


def suffix_of(unit: Unit) -> str:
    return ".c" if unit.compile.language == "c" else ".cpp"
