"""`passtime report` against ClangBuildAnalyzer, on clang's traces.

    python benchmarks/traces.py PATH/TO/ClangBuildAnalyzer [FOLDER] [--rounds N]

Without a folder it makes 300 MB of traces with many_traces.py, at the default granularity and at 0.
Then it does so again with googletest's namespace renamed in every copy, for many distinct templates.
"""

import argparse
import tempfile
from functools import partial
from math import ceil
from pathlib import Path
from statistics import median

from many_traces import COMPONENT, DEFAULT_GRANULARITY, real_traces, write_copies
from measuring import PASSTIME, Usage, describe_machine, interleave, ratio, usage_of

LEAST_BYTES = 300_000_000
PEER = "ClangBuildAnalyzer"
VIEWS = ([], ["--view", "flat"], *(["--by", kind] for kind in ("file", "header", "template", "function")))


def peer_usage(peer: Path, folder: Path) -> Usage:
    """The peer reads the traces into a capture, and then analyses that."""
    with tempfile.TemporaryDirectory() as scratch:
        capture = Path(scratch, "capture")
        steps = [usage_of([peer, "--all", folder, capture]), usage_of([peer, "--analyze", capture])]
    return Usage(sum(s.wall for s in steps), sum(s.cpu for s in steps), max(s.peak_bytes for s in steps))


def measure(peer: Path, folder: Path, rounds: int) -> None:
    sizes = [path.stat().st_size for path in folder.rglob("*.json")]
    print(f"{len(sizes)} traces, {sum(sizes) / 1e6:.0f} MB; medians of {rounds} rounds")
    contenders = {PEER: partial(peer_usage, peer, folder)}
    for view in VIEWS:
        command = [*PASSTIME, "report", folder, *view]
        contenders[" ".join(["passtime report", *view])] = partial(usage_of, command)
    results = interleave(contenders, rounds)

    print(f"{'':30}  CPU s  wall s  peak MB  times as fast in CPU time (95% interval)")
    for name, runs in results.items():
        cpu = [run.cpu for run in runs]
        wall, peak = median(run.wall for run in runs), median(run.peak_bytes for run in runs)
        speed = "" if name == PEER else ratio([run.cpu for run in results[PEER]], cpu)
        print(f"{name:30}  {median(cpu):5.2f}  {wall:6.2f}  {peak / 1e6:7.0f}  {speed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--googletest", type=Path, default="/usr/src/googletest", help="its sources")
    parser.add_argument("--clang", default="clang++-19")
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    describe_machine()
    if options.folder:
        measure(options.peer.resolve(), options.folder, options.rounds)
        return
    for granularity in (DEFAULT_GRANULARITY, 0):
        with tempfile.TemporaryDirectory() as scratch:
            traces = real_traces(options.googletest, options.clang, Path(scratch), granularity)
            count = len(traces) * ceil(LEAST_BYTES / sum(map(len, traces)))
            for sharing in (COMPONENT, 1):
                write_copies(traces, range(count), Path(scratch, "copies"), sharing)
                print(f"Granularity {granularity}, a namespace for every {sharing}:", end=" ")
                measure(options.peer.resolve(), Path(scratch, "copies"), options.rounds)


if __name__ == "__main__":
    main()
