"""Fuzzes the native readers under AddressSanitizer and UndefinedBehaviorSanitizer.

By default each gets a short run with a fixed seed. PASSTIME_FUZZ_SECONDS=600 gives each that much CPU
time, with new seeds. An input that fails is left in the test's folder. Once it is mended, keep it in
findings/READER/.
"""

import json
import os
import re
import struct
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.reading import SAMPLES
from support.running import need_flags

HERE = Path(__file__).parent
FOLD = HERE.parents[1] / "src" / "passtime" / "readers" / "fold"
SECONDS = int(os.environ.get("PASSTIME_FUZZ_SECONDS", "0"))
RUNS = 20_000

SANITIZED = [
    "-D_GLIBCXX_ASSERTIONS",
    "-fsanitize=fuzzer,address,undefined",
    "-fno-sanitize-recover=all",
    "-gline-tables-only",
]
FLAGS = ["-std=c++17", "-DNDEBUG", "-w"]
FIRST_OFFSET_ID = 100_000_003


@pytest.fixture(scope="module")
def fuzzer(tmp_path_factory):
    compiler = need_flags("clang++-19", "-fsanitize=fuzzer-no-link,address,undefined")
    simdjson = find_spec("simdjson") or pytest.skip("pysimdjson is not installed")
    folder = tmp_path_factory.mktemp("fuzzer")
    common = [compiler, *FLAGS, f"-I{FOLD}", f"-I{simdjson.submodule_search_locations[0]}"]
    # simdjson's first stage is not ours, and would take most of the build's time with the sanitizers.
    subprocess.run([*common, "-O1", "-c", FOLD / "library.cpp"], cwd=folder, check=True)
    sources = [HERE / "harness.cpp", "library.o"]
    subprocess.run([*common, "-O1", *SANITIZED, *sources, "-o", "fuzzer"], cwd=folder, check=True)
    return folder / "fuzzer"


def chrome_seeds():
    """A whole sample is too large to mutate usefully, so each gives a few runs of its events."""
    for path in sorted(SAMPLES.glob("*-trace/**/*trace*")) + sorted(SAMPLES.glob("*-time-trace/**/*.json")):
        if path.name == "facts.json":
            continue
        trace = json.loads(path.read_bytes())
        events = trace["traceEvents"] if isinstance(trace, dict) else trace
        for start in range(0, len(events), len(events) // 4 + 1):
            some = events[start : start + 10] + events[-4:]
            yield json.dumps(trace | {"traceEvents": some} if isinstance(trace, dict) else some).encode()


def entries_seeds():
    """The complete events of those seeds, and their headers, in the layout of fold/entries.h."""
    for seed in chrome_seeds():
        trace, records = json.loads(seed), []
        for event in trace["traceEvents"] if isinstance(trace, dict) else trace:
            if event.get("ph") in ("X", "b"):
                name, detail = event["name"].encode(), str(event.get("args", {}).get("detail", "")).encode()
                times = int(event["ts"]) * 1000, int(event["ts"] + event.get("dur", 1)) * 1000
                head = struct.pack("=2q3I4x", *times, len(name), len(detail), event["ph"] == "b")
                records.append(head + name + detail)
        yield struct.pack("=8s3q", b"PTENTRY1", 1, 0, len(records)) + b"".join(records)


def rustc_seeds():
    """Runs of each sample's events, with only the strings and the index that they need."""
    for path in sorted(SAMPLES.glob("rustc-self-profile/*.mm_profdata")):
        data, streams, at = path.read_bytes(), [b"", b"", b""], 8
        while at < len(data):
            stream, size = struct.unpack_from("<BI", data, at)
            streams[stream] += data[at + 5 : at + 5 + size]
            at += 5 + size
        events, strings, index = streams
        offsets = dict(struct.iter_unpack("<QQ", index[8:]))
        for start in range(8, len(events), len(events) // 32 // 8 * 32):
            some, kept, entries = events[start : start + 16 * 32], strings[:8], index[:8]
            for _, label in struct.iter_unpack("<QQ16x", some):
                offset = offsets.get(label, label - FIRST_OFFSET_ID)
                some = some.replace(struct.pack("<Q", label), struct.pack("<Q", len(entries)))
                entries += struct.pack("<QQ", len(entries), len(kept))
                kept += strings[offset:].partition(b"\xff")[0].partition(b"\xfe")[0][:60] + b"\xff"
            # The function has the times of the first event, so it is inside that.
            function = some[20:24] + bytes(4) + some[24:28] + bytes(4) + struct.pack("<Q", 1) + b"f"
            pages = enumerate([events[:8] + some, kept, entries, function])
            yield data[:8] + b"".join(struct.pack("<BI", stream, len(page)) + page for stream, page in pages)


def fuzz(fuzzer, reader, *arguments):
    command = [fuzzer, "-timeout=20", "-rss_limit_mb=2048", "-malloc_limit_mb=512", *arguments]
    environment = os.environ | {"PASSTIME_FUZZ_READER": reader}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, f"In {Path.cwd()}:\n{result.stderr[-8000:]}"
    return result.stderr


def cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def lengths():
    """libFuzzer counts elapsed time, so on a busy machine it takes several runs."""
    if not SECONDS:
        yield ["-seed=1", f"-runs={RUNS}"]
    end = cpu_seconds() + SECONDS
    while (left := end - cpu_seconds()) > 0:
        yield [f"-max_total_time={int(left) + 5}"]


@pytest.mark.slow
@pytest.mark.usefixtures("folder")
def test_no_input_crashes_a_native_reader_or_breaks_the_rules_of_the_numbers(fuzzer):
    """One test, so that parallel workers do not each build the fuzzer."""
    for reader, seeds, samples in (
        ("chrome", chrome_seeds(), "*-trace/**/*.*"),
        ("entries", entries_seeds(), "rustc-self-profile/*"),  # files of another kind must do no harm
        ("rustc", rustc_seeds(), "rustc-self-profile/*"),
    ):
        fuzz(fuzzer, reader, *SAMPLES.glob(samples), *HERE.glob(f"findings/{reader}/*"))
        Path(reader).mkdir()
        for number, seed in enumerate(seeds):
            Path(reader, f"seed-{number}").write_bytes(seed)
        runs, start = 0, cpu_seconds()
        for length in lengths():
            log = fuzz(fuzzer, reader, *length, "-max_len=8192", f"-dict={HERE / reader}.dict", reader)
            done, edges = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", log).groups()
            runs += int(done)
        print(
            f"{reader}: {runs:,} inputs in {cpu_seconds() - start:.0f} s of CPU time, {edges} edges",
            flush=True,
        )
