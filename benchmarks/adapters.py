"""Each adapter's coverage of a compile, and what `passtime run` adds to the CPU time of its example.

    python benchmarks/adapters.py [--rounds N] [COMPILER...]

Every compile starts with empty caches, except that torch keeps the C++ that it has built, so that the figure
is the adapter's and not that of GCC's timers. The CPU time is that of the command and its children, without
passtime's own process. Coverage needs a quiet machine.
"""

import argparse
import importlib.metadata
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measuring import EXAMPLES, PASSTIME, describe_machine, interleave, ratio, usage_of

import passtime


@dataclass(frozen=True)
class Workload:
    package: str
    module: str
    tools: tuple[str, ...]
    driver: str | None = None
    """A pass that only runs others, whose flat time does not count as covered."""
    call: str = "build()"
    flags: tuple[str, ...] = ()


_KERNELS = "summarise.compile('(int64,)')"
_CYTHONIZE = "cythonize('*.pyx', force=True)"
WORKLOADS = {
    "numba": Workload("numba", "kernels", ("numba",), "compile", _KERNELS),
    "cython": Workload("Cython", "Cython.Build", ("cython",), "cythonize_one", _CYTHONIZE),
    "xdsl": Workload("xdsl", "xdsl_pipeline", ("xdsl",), "apply_passes"),
    "qiskit": Workload("qiskit", "qiskit_transpile", ("qiskit",), "_run_workflow"),
    "vyper": Workload("vyper", "vyper_contract", ("vyper",)),
    "mypy": Workload("mypy", "mypy_check", ("mypy",)),
    "jax": Workload("jax", "jax_grad", ("jax", "xla")),
    "triton": Workload("triton", "triton_matmul", ("triton",), "compile"),
    "torch": Workload("torch", "torch_block", ("torch",), "dynamo"),
    "numba-llvm": Workload("numba", "kernels", ("numba", "llvm"), "compile", _KERNELS, ("--llvm-passes",)),
    "cython-allocations": Workload(
        "Cython", "Cython.Build", ("cython",), "cythonize_one", _CYTHONIZE, ("--allocations",)
    ),
}
WHOLE = "whole compile"


def coverage(path: Path, workload: Workload) -> float:
    """The share of the compile that is in the compiler's passes, or in Python's rows under them."""
    command = [*PASSTIME, "report", str(path), "--view", "tree", "--format", "json"]
    tree = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["tree"]
    whole = covered = 0
    for node in tree:
        chain = [node]
        while chain[-1]["parent"] is not None:
            chain.append(tree[chain[-1]["parent"]])
        if chain[-1]["name"] == WHOLE:
            own = next((each for each in chain if each["tool"] != "python"), node)
            whole += node["flat_ns"]
            if own["tool"] in workload.tools and own["name"] != workload.driver:
                covered += node["flat_ns"]
    return covered / whole


def measure(name: str, workload: Workload, folder: Path, rounds: int) -> None:
    script = f"import passtime, {workload.module} as m\nwith passtime.timer({WHOLE!r}): m.{workload.call}"
    command, path = [sys.executable, "-c", script], folder / "profile.passtime"
    coverages = []

    def cpu_of(prefix: list[str]) -> float:
        shutil.rmtree(os.environ["TRITON_CACHE_DIR"], ignore_errors=True)
        return usage_of([*prefix, *command], folder).cpu

    def profiled() -> float:
        cpu_of([*PASSTIME, "run", *workload.flags, "--"])
        coverages.append(coverage(path, workload))
        return (passtime.load(path).cpu_ns or 0) / 1e9

    cpu = interleave({"plain": lambda: cpu_of([]), "run": profiled}, rounds)
    print(
        f"{name} {importlib.metadata.version(workload.package)}: coverage {median(coverages[1:]):.1%}, "
        f"{median(cpu['plain']):.2f} s of CPU time, times {ratio(cpu['run'], cpu['plain'])} under run",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("compilers", nargs="*", metavar="COMPILER", help=f"any of {', '.join(WORKLOADS)}")
    options = parser.parse_args()
    if unknown := set(options.compilers) - set(WORKLOADS):
        parser.error(f"no workload for {', '.join(sorted(unknown))}")
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(EXAMPLES / "cython_build", folder, dirs_exist_ok=True)
        os.environ |= {
            "PYTHONPATH": f"{EXAMPLES / 'python_compilers'}{os.pathsep}{EXAMPLES / 'numba_kernels'}",
            "TRITON_CACHE_DIR": f"{folder}/triton",
            "TORCHINDUCTOR_CACHE_DIR": f"{folder}/inductor",
            "TORCHINDUCTOR_FX_GRAPH_CACHE": "0",
            "TORCHINDUCTOR_AUTOGRAD_CACHE": "0",
        }
        for name in options.compilers or WORKLOADS:
            if importlib.util.find_spec(WORKLOADS[name].package):
                measure(name, WORKLOADS[name], Path(folder), options.rounds)
            else:
                print(f"{name}: not installed")


if __name__ == "__main__":
    main()
