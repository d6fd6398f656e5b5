"""Makes the traces of a large build out of a few real ones.

In a real build some names are in every file, some in one component, and some in one file. So each copy keeps
the standard library's names, renames googletest's for every 50 files, and renames its tests' for itself.
"""

import re
import subprocess
from pathlib import Path
from statistics import fmean

DEFAULT_GRANULARITY = 500
COMPONENT = 50
JOBS = 64
"""The copies' start times are those of a build with so many jobs."""

_START = re.compile(rb'"beginningOfTime":\d+')


def real_traces(
    googletest: Path, clang: str, folder: Path, granularity: int = DEFAULT_GRANULARITY
) -> list[bytes]:
    """Those of googletest's samples."""
    root, flags = googletest / "googletest", ["-ftime-trace", f"-ftime-trace-granularity={granularity}"]
    for source in sorted(root.glob("samples/*.cc")):
        words = [clang, "-O2", *flags, "-I", root / "include", "-c", source]
        subprocess.run(words, cwd=folder, check=True)
    return [path.read_bytes() for path in sorted(folder.glob("*.json"))]


def with_mean_size(traces: list[bytes], size: float) -> list[bytes]:
    """Repeats some, for a mean just above `size`, since a trace's size depends on the machine's speed."""
    mix, smallest, largest = list(traces), min(traces, key=len), max(traces, key=len)
    if not len(smallest) < size < len(largest):
        raise SystemExit(
            f"the traces have {len(smallest):,} to {len(largest):,} bytes, so no mix has that size"
        )
    while fmean(map(len, mix)) < size:
        mix.append(largest)
    while fmean(map(len, [*mix, smallest])) >= size:
        mix.append(smallest)
    return mix


def write_copies(traces: list[bytes], numbers: range, folder: Path, sharing: int = COMPONENT) -> int:
    """Returns their size in bytes. So many copies share each name for googletest's namespace."""
    size = 0
    for number in numbers:
        component = folder / f"component{number // COMPONENT}"
        component.mkdir(parents=True, exist_ok=True)
        # The new names are as long as the old, so that mangled ones stay valid.
        text = traces[number % len(traces)].replace(b"testing", b"c%06d" % (number // sharing))
        text = text.replace(b"gtest/", b"g%04d/" % (number // COMPONENT))
        text = text.replace(b"_Test", b"%05d" % number).replace(b"samples/", b"%07d/" % number)
        text = _START.sub(b'"beginningOfTime":%d' % (10**15 + number * 2 * 10**6 // JOBS), text)
        size += (component / f"{number}.json").write_bytes(text)
    return size
