"""Input past a limit is refused in bounded memory, and input just inside one works. See docs/formats.md."""

import base64
import gzip
import io
import json
import os
import pickle
import random
import resource
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

import msgspec
import pytest

from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.trace_file import BEFORE_PROFILE, FIRST_LINE
from passtime.readers import logs, registry
from passtime.readers.inputs import load

from support.logs import bytes_of
from support.running import passtime
from support.traces import span

pytestmark = pytest.mark.usefixtures("folder")

MIB = 1 << 20
MEMORY_BYTES = 600 * MIB
GCC = bytes_of("gcc-time-report/gcc12-words-O2.txt")
PROFILE = b"PASSTIME\x01\0\0\0"
EVENTS = b'{"traceEvents":['
EVENT = b'{"ph":"X","name":"a","ts":0,"dur":1,"pid":1,"tid":1},'
MLIR = b"... Execution time report ...\n"
GHC = b'{"program":"p","total_ticks":9999,"tick_interval":1000,"cost_centres":['
SARIF = b'{"gcc/timeReport":'
BOMB = "200 times its size, which is passtime's limit against compression bombs"


def capped(*arguments, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))

    # Each of malloc's arenas and OpenBLAS's threads reserves address space that it does not use.
    environment = {"MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}
    return passtime(*arguments, preexec_fn=cap, env=environment, **options)


def is_refused(result, name, reason):
    assert result.returncode == 2, result.stderr[-2000:]
    assert result.stderr.startswith(f"passtime: error: {name}: "), result.stderr[-2000:]
    return reason in result.stderr and result.stderr.count("\n") == 1


def gzip_bomb(start, unit, level=9):
    """8 GiB, as many members of 8 MiB, which is quick to make."""
    return gzip.compress(start) + gzip.compress(unit * (8 * MIB // len(unit)), level) * 1024


def framed(*frames):
    return PROFILE + b"".join(struct.pack("<I", len(frame)) + frame for frame in frames)


def profile_bomb(level):
    deflater = zlib.compressobj(level)
    first, later = (deflater.compress(bytes(8 * MIB)) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return framed(first + later * 1024)


def endless_processes():
    Profile().save("empty")
    header = msgspec.msgpack.decode(zlib.decompress(Path("empty").read_bytes()[16:]))
    start = framed(zlib.compress(msgspec.msgpack.encode(header | {"process_count": 1 << 40})))
    return gzip_bomb(start, framed(zlib.compress(b"\x81\xa7program\xa0"))[len(PROFILE) :])


def noise(size):
    return base64.encodebytes(random.Random(0).randbytes(size))


def trace(events):
    return json.dumps({"traceEvents": events}).encode()


def deep_trace(depth):
    return trace([span(f"p{n}", n, 2 * (depth - n)) for n in range(depth)])


def deep_stack(depth):
    return ";".join(f"p{n}" for n in range(depth)).encode() + b" 5000000\n"


def deep_indentation(depth):
    return MLIR + b"".join(b"  0.0100 (  1.0%%)  %sp%d\n" % (b" " * n, n) for n in range(depth))


def deep_ghc(depth):
    centres = ",".join(f'{{"id":{n},"label":"p{n}"}}' for n in range(depth))
    stacks = "".join(f'{{"id":{n},"entries":1,"alloc":8,"ticks":1,"children":[' for n in range(depth))
    return GHC + f'{centres}],"profile":{stacks}{"]}" * depth}}}'.encode()


def deep_mlir(depth):
    rows = "".join(f'{{"wall":{{"duration":1.0}},"name":"p{n}","passes":[' for n in range(depth))
    return f'[{rows}{"{}]}" + ",{}]}" * (depth - 1)},{{"wall":{{"duration":1.0}},"name":"Total"}}]'.encode()


PAST_A_LIMIT = {
    "gzip of zeros": (lambda: gzip_bomb(b"", b"\0"), "33,554,432 bytes in one line"),
    "gzip of empty lines": (lambda: gzip_bomb(GCC, b"\n"), BOMB),
    "gzip after a plain start": (lambda: gzip_bomb(noise(8 * MIB), b"y\n"), BOMB),
    "gzip of UTF-16": (lambda: gzip_bomb(b"\xff\xfe", b"\n\0"), BOMB),
    "gzip of rows": (lambda: gzip_bomb(MLIR, b"  0.0100 (  1.0%)  Canonicalizer\n"), BOMB),
    "gzip of stacks": (lambda: gzip_bomb(b"", b"compile;optimise;inline 1200\n"), BOMB),
    "gzip of events": (lambda: gzip_bomb(EVENTS, EVENT), BOMB),
    "gzip of one event": (lambda: gzip_bomb(EVENTS + b'{"name":"', b"a", 1), "67,108,864 bytes in one event"),
    "gzip of a self-profile": (lambda: gzip_bomb(b"MMPD\x09\0\0\0\0\xff\xff\xff\xff", b"\0"), BOMB),
    "gzip of SARIF": (lambda: gzip_bomb(SARIF, b" "), BOMB),
    "gzip of an export": (lambda: gzip_bomb(FIRST_LINE, b" "), BOMB),
    "gzip of gzip": (lambda: gzip.compress(gzip_bomb(b"", b"\0")), "compressed twice"),
    "gzip of processes": (endless_processes, BOMB),
    "profile": (lambda: profile_bomb(9), BOMB),
    "profile at level 1": (lambda: profile_bomb(1), BOMB),
    "profile in an export": (
        lambda: FIRST_LINE + b"\n" + BEFORE_PROFILE + base64.b64encode(profile_bomb(9)),
        BOMB,
    ),
    "long name in a trace": (lambda: trace([span("n" * 17 * MIB, 0, 1)]), "16,777,216 bytes in one name"),
    "long name in a stack": (lambda: b"a;" + b"n" * 17 * MIB + b" 5\n", "16,777,216 bytes in one name"),
    "deep trace": (lambda: deep_trace(20_001), "20,000 spans inside one another"),
    "deep stack": (lambda: deep_stack(20_001), "20,000 passes inside one another"),
    "deep indentation": (lambda: deep_indentation(20_001), "20,000 passes inside one another"),
    "deep GHC JSON": (lambda: deep_ghc(401), "400 passes inside one another"),
    "very deep GHC JSON": (lambda: deep_ghc(100_000), "400 passes inside one another"),
    "deep MLIR JSON": (lambda: deep_mlir(401), "400 passes inside one another"),
    "very deep MLIR JSON": (lambda: deep_mlir(100_000), "400 passes inside one another"),
    "deep SARIF": (lambda: SARIF + b"[" * MIB, "400 passes inside one another"),
    "huge time in a trace": (lambda: trace([span("a", 0, 1e300)]), "126 years"),
    "huge time in a stack": (lambda: b"a;b 1e99\n", "292 years"),
}
_SLOW = (
    *("gzip of empty lines", "gzip after a plain start", "gzip of UTF-16", "gzip of rows", "gzip of stacks"),
    *("gzip of one event", "gzip of an export", "deep indentation"),
)


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=pytest.mark.slow if case in _SLOW else ()) for case in PAST_A_LIMIT]
)
def test_a_file_past_a_limit_is_refused_with_the_limit(case):
    make, reason = PAST_A_LIMIT[case]
    Path("given").write_bytes(make())
    assert is_refused(capped("report", "given"), "given", reason)


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        (b"", "33,554,432 bytes in one line"),
        (SARIF, "268,435,456 bytes of JSON"),
        (b"MMPD\x09\0\0\0\0\xff\xff\xff\xff", "2,147,483,648 bytes"),
        (PROFILE + b"\xff\xff\xff\xff", "damaged"),
    ],
    ids=["log", "JSON", "self-profile", "profile"],
)
def test_a_huge_file_is_refused_without_being_held(start, reason):
    Path("given").write_bytes(start)
    os.truncate("given", 8 << 30)
    assert is_refused(capped("report", "given"), "given", reason)


def test_an_endless_device_is_refused_by_name_and_as_standard_input():
    assert is_refused(capped("report", "/dev/zero"), "/dev/zero", "67,108,864 bytes from a device")
    with open("/dev/urandom", "rb") as device:
        assert is_refused(capped("report", "-", stdin=device), "-", "67,108,864 bytes from a device")


def test_an_endless_pipe_is_refused_before_it_fills_the_disk():
    """With a lower limit, to spare the disk."""
    program = (
        "from passtime.cli.main import main; from passtime.model import limits\n"
        "limits.PIPE_BYTES = limits.PIPE_BYTES._replace(most=5_000_000); main(['report', '-'])"
    )
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        command = [sys.executable, "-c", program]
        result = subprocess.run(command, stdin=endless.stdout, capture_output=True, text=True, timeout=600)
    assert is_refused(result, "-", "5,000,000 bytes from a pipe")


def test_a_bomb_on_standard_input_is_refused():
    Path("bomb").write_bytes(gzip_bomb(EVENTS, b" "))
    with open("bomb", "rb") as bomb:
        assert is_refused(capped("report", "-", stdin=bomb), "-", "passtime's limit")


@pytest.mark.slow
def test_in_a_folder_a_file_past_a_limit_is_a_warning_and_the_others_count():
    os.mkdir("build")
    bad = {"a.json.gz": "gzip of events", "b.log.gz": "gzip of empty lines", "c.passtime": "profile"}
    for name, case in bad.items():
        Path("build", name).write_bytes(PAST_A_LIMIT[case][0]())
    Path("build/good.json").write_bytes(trace([span("parse", 0, 7)]))
    result = json.loads(capped("report", "build", "--format", "json").stdout)
    assert (result["process_count"], result["work_ns"]) == (1, 7000)
    skipped = [text.partition(":")[0] for text in result["warnings"] if BOMB in text]
    assert skipped == [f"Skipped build/{name}" for name in bad]
    assert is_refused(capped("report", "build", "--strict"), "build/b.log.gz", BOMB)


@pytest.mark.slow
def test_a_log_that_compresses_hundreds_of_times_is_read():
    stored = gzip.compress(b"make[2]: Nothing to be done for 'all'.\n" * 200_000 + GCC) * 40
    assert 200_000 * 39 * 40 / len(stored) > 250
    Path("build.log.gz").write_bytes(stored)
    assert len(load(["build.log.gz"]).processes) == 40


def test_a_report_after_a_line_of_many_megabytes_is_read():
    Path("build.log").write_bytes(b"ld" + b" a.o" * 7 * MIB + b"\n" + GCC)
    assert len(load(["build.log"]).processes) == 1


@pytest.mark.parametrize("scanner", registry.scanners(), ids=lambda scanner: scanner.__module__)
def test_a_long_line_that_repeats_the_start_of_a_report_takes_no_quadratic_time(scanner):
    for trigger in scanner.triggers:
        start = time.process_time()
        logs.read(io.BytesIO(trigger.encode() * (2 * MIB // len(trigger))), "build.log", [scanner])
        assert time.process_time() - start < 20


def test_a_stack_of_many_megabytes_stays_one_stack():
    Path("deep.folded").write_bytes(b"outer;" + b"n" * 15 * MIB + b";inner 5000000\n")
    assert [len(name) for _, name in load(["deep.folded"]).names.passes] == [5, 15 * MIB, 5]


def test_a_number_of_a_million_digits_is_refused():
    Path("given").write_bytes(EVENTS + EVENT.replace(b'"dur":1', b'"dur":' + b"9" * MIB)[:-1] + b"]}")
    assert is_refused(capped("report", "given"), "given", "")


def saved_and_exported(profile):
    profile.save("saved")
    assert passtime("export", "saved", "--format", "perfetto", "-o", "exported.json.gz").returncode == 0
    return load(["saved"]), load(["exported.json.gz"])


@pytest.mark.slow
def test_a_profile_of_30_000_processes_opens_again():
    processes = [Process(program="cc", pid=pid, unattributed_ns=5) for pid in range(30_000)]
    assert [again.work_ns for again in saved_and_exported(Profile(processes=processes))] == [150_000] * 2


@pytest.mark.slow
def test_a_profile_that_compresses_like_a_bomb_opens_again():
    profile = Profile(processes=[Process(program="cc")])
    profile.names.subject_label("template", "a" * 200 * MIB)
    profile.save("saved")
    assert len(load(["saved"]).names.subject_names[0]) == 200 * MIB


JUST_INSIDE = {
    "trace": (deep_trace, 20_000),
    "stack": (deep_stack, 20_000),
    "GHC JSON": (deep_ghc, 400),
    "MLIR JSON": (deep_mlir, 400),
}


@pytest.mark.slow_after_first
@pytest.mark.parametrize("case", JUST_INSIDE)
def test_the_deepest_nesting_is_read_whole(case):
    make, depth = JUST_INSIDE[case]
    Path("given").write_bytes(make(depth))
    tree = json.loads(capped("report", "given", "--view", "tree", "--format", "json").stdout)["tree"]
    assert [row["parent"] for row in tree] == [None, *range(depth - 1)]


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    "command",
    [
        *(f"report --view {view}" for view in ("flat", "tree", "tasks", "processes", "commands")),
        *(f"report --view tree --format {form}" for form in ("csv", "markdown", "html")),
        "report --callers p1500",
        "whatif --remove p1500",
        *(f"export --format {form}" for form in ("perfetto", "speedscope", "pprof", "folded")),
    ],
)
def test_every_command_takes_nesting_deeper_than_python_s_stack(command):
    Path("given").write_bytes(deep_trace(2000))
    result = capped(*command.split(), "given", "-o", "output")
    assert result.returncode == 0, result.stderr[-2000:]


class _Trap:
    def __reduce__(self):
        return os.mkdir, ("code ran",)


@pytest.mark.parametrize(
    "wrap",
    [bytes, gzip.compress, PROFILE.__add__, lambda data: framed(zlib.compress(data))],
    ids=["bare", "gzip", "after the magic", "as the header"],
)
def test_opening_a_profile_never_runs_code(wrap):
    Path("profile.passtime").write_bytes(wrap(pickle.dumps(_Trap())))
    assert is_refused(capped("report", "profile.passtime"), "profile.passtime", "")
    assert os.listdir() == ["profile.passtime"]
