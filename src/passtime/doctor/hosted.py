"""The compilers in one Python environment. Each is imported under `run`, in a process of its own."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from passtime.adapters import ADAPTERS
from passtime.doctor.trial import Trial, attempt
from passtime.launch.profiling import Settings
from passtime.model.diagnosis import Diagnosis
from passtime.model.lineage import printable
from passtime.recorder import native

_T = TypeVar("_T")

_SCRIPT = "import sys\nfrom passtime.doctor.probe import main\nmain(*sys.argv[1:])\n"
"""Run from a file, and not with -c, which would let the working folder hide the standard library."""


class _Compiler(msgspec.Struct):
    module: str
    name: str
    kind: Literal["adapter", "plug-in"]
    version: str | None


class _Survey(msgspec.Struct):
    version: str
    compilers: list[_Compiler]


class _Adapter(msgspec.Struct):
    tool: str | None
    tried: list[str]


def usual_pythons() -> list[str]:
    """passtime's own, and the one that a command would get from PATH if that is another environment."""
    other = shutil.which("python") or shutil.which("python3")
    if other is None or os.path.samefile(os.path.dirname(other) or ".", os.path.dirname(sys.executable)):
        return [sys.executable]
    return [sys.executable, other]


def hosted_compilers(python: str) -> Iterator[Diagnosis]:
    """The Python itself comes first."""
    host = Diagnosis(name="python", kind="python", path=printable(python))
    if not hasattr(native, "start"):
        yield replace(host, status="failed", reason="It cannot be tried without passtime's recorder.")
        return
    trial, survey = _probe(python, _Survey)
    if survey is None:
        refusals = trial.of_kind("not attached")
        reason = " ".join(refusals) or f"passtime could not attach to it ({trial.failure or 'no answer'})."
        remedy = "Use CPython 3.11 or later, without -I, -E and -S, or name another with --python."
        yield replace(host, status="failed", reason=f"{reason} {remedy}")
        return
    yield replace(host, version=survey.version)
    for compiler in survey.compilers:
        yield _try(python, compiler)


def _try(python: str, compiler: _Compiler) -> Diagnosis:
    diagnosis = Diagnosis(
        name=compiler.name, kind=compiler.kind, version=compiler.version, path=printable(python)
    )
    trial, adapter = _probe(python, _Adapter, compiler.module)
    if adapter is None:
        remedy = "Does that work without passtime?"
        if compiler.kind == "plug-in":
            remedy += " A plug-in's entry point must be named after its compiler's module."
        reason = f"`import {compiler.module}` failed ({trial.failure or 'it ended the program'}). {remedy}"
        return replace(diagnosis, status="failed", reason=reason)
    version = dict(trial.profile.versions).get(adapter.tool or "", compiler.version)
    diagnosis = replace(diagnosis, name=adapter.tool or diagnosis.name, version=version)
    refusals = trial.of_kind("not attached")
    if own := sorted(text for text, target in refusals.items() if _is_part_of(compiler, target)):
        return replace(diagnosis, status="failed", reason=" ".join(own))
    if adapter.tried and ".".join((version or "").split(".")[:2]) not in adapter.tried:
        reason = (
            f"The adapter attached, but has only been tried with {', '.join(adapter.tried)}. "
            "If passes are missing, name their functions with --timer."
        )
        return replace(diagnosis, status="untried", reason=reason)
    return diagnosis


def _is_part_of(compiler: _Compiler, target: str) -> bool:
    """One compiler may import another, which has a row of its own."""
    others = tuple(module for module in ADAPTERS if module != compiler.module)
    return target == compiler.module if compiler.kind == "plug-in" else not target.startswith(others)


def _probe(python: str, answer: type[_T], *arguments: str) -> tuple[Trial, _T | None]:
    with TemporaryDirectory(prefix="passtime-") as folder:
        script, output = Path(folder, "passtime_probe.py"), Path(folder, "answer.json")
        script.write_text(_SCRIPT)
        trial = attempt([python, str(script), str(output), *arguments], Settings(preload=False))
        try:
            return trial, msgspec.json.decode(output.read_bytes(), type=answer)
        except (OSError, msgspec.DecodeError):
            return trial, None
