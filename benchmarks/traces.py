"""`passtime report` against ClangBuildAnalyzer, on a folder of clang's traces.

python benchmarks/traces.py PATH/TO/ClangBuildAnalyzer FOLDER [--rounds N]
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from measuring import PASSTIME, Usage, describe_machine, interleave, ratio, usage_of

PEER = "ClangBuildAnalyzer"
VIEWS = ([], ["--by", "header"], ["--by", "template"])


def peer_usage(peer: Path, folder: Path) -> Usage:
    """The peer reads the traces into a capture, and then analyses that."""
    with tempfile.TemporaryDirectory() as scratch:
        capture = Path(scratch, "capture")
        steps = [usage_of([peer, "--all", folder, capture]), usage_of([peer, "--analyze", capture])]
    return Usage(sum(s.wall for s in steps), sum(s.cpu for s in steps), max(s.peak_bytes for s in steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()

    describe_machine()
    sizes = [path.stat().st_size for path in arguments.folder.rglob("*.json")]
    print(f"{len(sizes)} traces, {sum(sizes) / 1e6:.0f} MB; medians of {arguments.rounds} rounds")
    contenders = {PEER: partial(peer_usage, arguments.peer.resolve(), arguments.folder)}
    for view in VIEWS:
        command = [*PASSTIME, "report", arguments.folder, *view]
        contenders[" ".join(["passtime report", *view])] = partial(usage_of, command)
    results = interleave(contenders, arguments.rounds)

    print(f"{'':30}  CPU s  wall s  peak MB  times as fast in CPU time (95% interval)")
    for name, runs in results.items():
        cpu = [run.cpu for run in runs]
        wall, peak = median(run.wall for run in runs), median(run.peak_bytes for run in runs)
        speed = "" if name == PEER else ratio([run.cpu for run in results[PEER]], cpu)
        print(f"{name:30}  {median(cpu):5.2f}  {wall:6.2f}  {peak / 1e6:7.0f}  {speed}")


if __name__ == "__main__":
    main()
