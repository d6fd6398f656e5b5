"""Each command on a large build and on a tenth of it.

    python benchmarks/large_builds.py [--processes 30000] [--googletest /usr/src/googletest]

The default writes 10 GB of traces under TMPDIR. `run` profiles as many processes of the C++ example compiler,
and a tenth as many of clang. For `run`, the time is that of passtime's own process.
"""

import argparse
import json
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from many_traces import real_traces, with_mean_size, write_copies
from measuring import EXAMPLES, PASSTIME, Usage, describe_machine, interleave, ratio, usage_of

TRACE_BYTES = 10e9 / 30_000
ON_A_PROFILE = [
    ["report"],
    ["report", "--view", "flat"],
    ["report", "--by", "template"],
    ["report", "--by", "header"],
    ["whatif"],
    ["whatif", "--remove", "Optimizer"],
    ["report", "--format", "html", "-o", "page.html"],
]


def grow(name: str, small: Callable[[], Usage], large: Callable[[], Usage], rounds: int) -> list[float]:
    """Returns the CPU times of the large one."""
    results = interleave({"small": small, "large": large}, rounds)
    times = {size: [usage.cpu for usage in usages] for size, usages in results.items()}
    peak = max(usage.peak_bytes for usage in results["large"])
    print(
        f"{name}: {median(times['small']):.1f} s to {median(times['large']):.1f} s of CPU time, "
        f"times {ratio(times['large'], times['small'])}; {peak / 1e6:,.0f} MB",
        flush=True,
    )
    return times["large"]


def on_traces(folder: Path, traces: list[bytes], processes: int, rounds: int) -> None:
    small, large = "traces/first", "traces"
    size = write_copies(traces, range(processes // 10), folder / small)
    size += write_copies(traces, range(processes // 10, processes), folder / large)
    print(f"{processes:,} traces, {size / 1e9:.1f} GB")

    def passtime(*words: str) -> Callable[[], Usage]:
        return partial(usage_of, [*PASSTIME, *words], folder)

    merges = passtime("merge", small, "-o", "small"), passtime("merge", large, "-o", "large")
    merging = grow("merge", *merges, rounds)
    for words in ON_A_PROFILE:
        times = grow(" ".join(words[:3]), passtime(*words, "small"), passtime(*words, "large"), rounds)
        print(f"  against merge: {ratio(times, merging)}")
    profile, page = ((folder / name).stat().st_size / 1e6 for name in ("large", "page.html"))
    print(f"The profile has {profile:,.0f} MB, and its page {page:.1f} MB")


def under_run(folder: Path, name: str, command: str, processes: int, rounds: int) -> None:
    def own_usage(count: int) -> Usage:
        loop = f"seq {count} | xargs -P2 -I@ {command}"
        whole = usage_of([*PASSTIME, "run", "--", "sh", "-c", loop], folder)
        words = [*PASSTIME, "report", "profile.passtime", "--format", "json"]
        data = json.loads(subprocess.check_output(words, cwd=folder))
        if data["process_count"] < count:
            raise SystemExit(f"only {data['process_count']} of {count} processes were recorded")
        return Usage(whole.wall, whole.cpu - data["cpu_ns"] / 1e9, whole.peak_bytes)

    grow(
        f"run, {processes:,} of {name}",
        partial(own_usage, processes // 10),
        partial(own_usage, processes),
        rounds,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=30_000)
    parser.add_argument("--googletest", type=Path, default="/usr/src/googletest", help="its sources")
    parser.add_argument("--clang", default="clang++-19")
    parser.add_argument("--rounds", type=int, default=4, help="`run` gets half as many")
    options = parser.parse_args()
    describe_machine()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        traces = with_mean_size(real_traces(options.googletest, options.clang, folder), TRACE_BYTES)
        on_traces(folder, traces, options.processes, options.rounds)
        rounds = max(options.rounds // 2, 2)
        include = subprocess.check_output([*PASSTIME, "--include-dir"], text=True).strip()
        usage_of([options.clang, "-O2", "-I", include, EXAMPLES / "calculator/calculator.cpp"], folder)
        under_run(folder, "the example", "./a.out 3", options.processes, rounds)
        compile_ = f"{options.clang} -xc -O1 -c {EXAMPLES / 'blocks/recurse.c'} -o /dev/null"
        under_run(folder, "clang", compile_, options.processes // 10, rounds)


if __name__ == "__main__":
    main()
