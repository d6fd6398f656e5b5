"""The steps of a run of cargo, from the arguments and variables that it gave each job.

    a crate        follows each crate of its --extern, and the run of the build script that has its OUT_DIR
    a library      needs only the .rmeta of other libraries, and cargo then names that in --extern
    what is linked needs the whole of every crate below it
    a script's run follows its compile, and the runs for those dependencies that have a `links` key

`cargo metadata` would tell less, and may write the lock file. Probes of rustc, and tests, have no step.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from passtime.model.lineage import printable
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.steps import Graph, Step
from passtime.readers.graphs.build import Build, Joins, jobs_option, known

TOOL = "cargo"

_SCRIPT = "build_script_"
_FEEDING, _IN_WORKERS = "codegen_crate", ("codegen_module_optimize", "codegen_module_perform_lto")
"""Outermost passes of rustc. In the first, its main thread hands units of code to the workers."""
_UNIT = "LLVM_module_codegen"


@dataclass
class _Unit:
    name: str
    key: str
    """How other units refer to it. For a crate that is the path of its files, less `lib` and the suffix."""
    out_dir: str
    """Its OUT_DIR."""
    program: str = ""
    """For the run of a build script, the key of its compile."""
    has_links: bool = False
    externs: dict[str, bool] = field(default_factory=dict)
    """By key, whether only the metadata was named."""
    metadata_path: str = ""
    """Only if it goes on after writing that."""
    metadata_times: tuple[int, ...] = ()


class CargoBuild(Build):
    def __init__(self, words: Sequence[str], epoch_ns: int) -> None:
        super().__init__(words, epoch_ns)
        self._units: list[_Unit | None] = []

    def add_job(self, texts: Sequence[str], value: int) -> None:
        words, out_dir = texts[0].split("\n"), texts[1]
        folder, program = os.path.split(words[0])
        if out_dir and program.replace("-", "_").startswith(_SCRIPT):
            name = f"{_package(folder)} build script (run)"
            self._units.append(_Unit(name, out_dir, out_dir, program=folder, has_links=bool(texts[2])))
        else:
            self._units.append(_compile(words, out_dir))

    def end_job(self, number: int) -> None:
        if (unit := self._units[number]) and unit.metadata_path:
            with suppress(OSError):
                status = os.stat(unit.metadata_path)
                # An incremental build may link to the old file, which changes only the second.
                unit.metadata_times = status.st_mtime_ns - self.epoch_ns, status.st_ctime_ns - self.epoch_ns

    def finish(self, jobs: Sequence[tuple[int, Process]], names: Names) -> Graph:
        units = [(number, unit, process) for number, process in jobs if (unit := self._units[number])]
        native = _native_dependencies([unit for _, unit, _ in units])
        joins, steps = Joins(), dict[str, tuple[int, _Unit]]()
        with_all_below: dict[str, int | None] = {}
        for number, unit, process in units:
            externs = [key for key in unit.externs if key in steps]
            early = {key for key in externs if unit.externs[key] and steps[key][1].metadata_path}
            others = [unit.program, *native.get(unit.key, ())] if unit.program else [unit.out_dir]
            after = [with_all_below[key] for key in externs if key not in early]
            after += [steps[key][0] for key in others if key in steps]
            start_ns, end_ns = process.start_ns or 0, process.end_ns or 0
            written = (ns - start_ns for ns in unit.metadata_times if start_ns <= ns <= end_ns)
            process.step = Step(
                printable(unit.name),
                number,
                known(after),
                known(steps[key][0] for key in early),
                next(written, None),
                None,
                *_parallel_work(process, names),
            )
            with_all_below[unit.key] = joins.of([number, *(with_all_below[key] for key in externs)])
            steps[unit.key] = number, unit
        return Graph(TOOL, jobs_option(self.words), joins.all())


def _compile(words: Sequence[str], out_dir: str) -> _Unit | None:
    """rustc and rustdoc, and wrappers of them, all get these options."""
    options = dict(pairwise(words)) | dict(word.partition("=")[::2] for word in words if "=" in word)
    name, folder = options.get("--crate-name"), options.get("--out-dir") or options.get("-o")
    if not name or not folder:
        return None
    stem = name + options.get("extra-filename", "")
    unit = _Unit(name, os.path.join(folder, stem), out_dir)
    if name.startswith(_SCRIPT):
        unit.name, unit.key = f"{_package(folder)} build script", folder
    if {"metadata", "link"} <= set(options.get("--emit", "").split(",")):
        unit.metadata_path = os.path.join(folder, f"lib{stem}.rmeta")
    for path in (value.partition("=")[2] for option, value in pairwise(words) if option == "--extern"):
        place, file = os.path.split(path)
        stem, suffix = os.path.splitext(file.removeprefix("lib"))
        key = os.path.join(place, stem)
        unit.externs[key] = unit.externs.get(key, True) and suffix == ".rmeta"
    return unit


def _package(folder: str) -> str:
    return re.sub(r"-[0-9a-f]{16}$", "", os.path.basename(folder))


def _native_dependencies(units: Sequence[_Unit]) -> dict[str, set[str]]:
    """For the run of each build script, the runs that it gets DEP_ variables from."""
    linking = {unit.key for unit in units if unit.has_links}
    scripts = {unit.key: unit.out_dir for unit in units if unit.out_dir in linking}
    found: dict[str, set[str]] = {}
    for unit in units:
        # The package's library comes first. Later ones may be tests, with dependencies of their own.
        if unit.out_dir and not unit.program:
            found.setdefault(unit.out_dir, {scripts[key] for key in unit.externs if key in scripts})
    return found


def _parallel_work(process: Process, names: Names) -> tuple[int, int]:
    """`Step.parallel_ns` and `Step.threads`. rustc takes a slot of cargo's for each worker that it starts."""
    tree, calls = names.calls, process.calls
    by_root, units = Counter[str](), 0
    for node, flat_ns, count in zip(calls.node, calls.flat_ns, calls.count, strict=True):
        units += count if names.passes[tree.labels[node]].name == _UNIT else 0
        while tree.parents[node] >= 0:
            node = tree.parents[node]
        by_root[names.passes[tree.labels[node]].name] += flat_ns
    work_ns = by_root[_FEEDING] + sum(by_root[name] for name in _IN_WORKERS)
    threads = min(units, round(work_ns / max(by_root[_FEEDING], 1)))
    return (work_ns, threads) if threads > 1 else (0, 1)
