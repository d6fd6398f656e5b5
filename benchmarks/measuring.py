"""What the benchmarks share: interleaved rounds, and ratios with confidence intervals."""

import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import exp, log
from pathlib import Path
from statistics import fmean, stdev
from typing import TypeVar

from scipy import stats

EXAMPLES = Path(__file__).parents[1] / "examples"
PASSTIME = [sys.executable, "-m", "passtime"]
# Without cached bytecode, imports would dominate every short command.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

T = TypeVar("T")


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    """Seconds, with the children that were waited for."""
    peak_bytes: int


def usage_of(command: Sequence[object], cwd: Path | None = None) -> Usage:
    """GNU time finds the peak, because a direct child would inherit the benchmark's own."""
    words = list(map(str, command))
    with tempfile.NamedTemporaryFile() as peak:
        start = time.perf_counter()
        timed = ["time", "--format=%M", f"--output={peak.name}", *words]
        process = subprocess.Popen(timed, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, process.returncode, used = os.wait4(process.pid, 0)
        if process.returncode:
            raise SystemExit(f"failed: {' '.join(words)}")
        return Usage(time.perf_counter() - start, used.ru_utime + used.ru_stime, int(peak.read()) * 1024)


def interleave(contenders: Mapping[str, Callable[[], T]], rounds: int) -> dict[str, list[T]]:
    """Each round runs every contender once, in a shuffled order. A warm-up round is thrown away."""
    results: dict[str, list[T]] = {name: [] for name in contenders}
    shuffler = random.Random(0)
    for _ in range(rounds + 1):
        for name in shuffler.sample(list(contenders), len(contenders)):
            results[name].append(contenders[name]())
    return {name: values[1:] for name, values in results.items()}


def side_by_side(
    commands: Sequence[Sequence[object]], folders: Sequence[Path], rounds: int
) -> list[list[float]]:
    """The CPU times of each. All run at once on one core, so whatever slows the machine slows them alike."""
    pinned = [["taskset", "-c", min(os.sched_getaffinity(0)), *command] for command in commands]
    with ThreadPoolExecutor(len(commands)) as pool:
        times = [[usage.cpu for usage in pool.map(usage_of, pinned, folders)] for _ in range(rounds)]
    return list(map(list, zip(*times, strict=True)))


def ratio(numerators: Sequence[float], denominators: Sequence[float]) -> str:
    """The geometric mean of the paired ratios, and its 95% confidence interval."""
    logs = [log(a / b) for a, b in zip(numerators, denominators, strict=True)]
    mean, margin = fmean(logs), stats.t.ppf(0.975, len(logs) - 1) * stdev(logs) / len(logs) ** 0.5
    return f"{exp(mean):.3f} ({exp(mean - margin):.3f} to {exp(mean + margin):.3f})"


def describe_machine() -> None:
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPUs, Python {platform.python_version()}"
    )
