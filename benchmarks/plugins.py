"""What it costs a process to look for adapter plug-ins, beside `importlib.metadata`."""

import subprocess
import sys
from functools import partial
from importlib import metadata
from statistics import median

from measuring import describe_machine, interleave

WAYS = {
    "passtime": "plugins.installed()",
    "importlib.metadata": "from importlib import metadata; metadata.entry_points(group=plugins.GROUP)",
}
PROGRAM = """
import time
from passtime.adapters import plugins
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""


def seconds(way: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PROGRAM.format(way)]))


def main() -> None:
    describe_machine()
    print(f"{len(list(metadata.distributions()))} distributions")
    for name, times in interleave({name: partial(seconds, way) for name, way in WAYS.items()}, 21).items():
        print(f"{name}: {median(times) * 1000:.2f} ms (median)")


if __name__ == "__main__":
    main()
