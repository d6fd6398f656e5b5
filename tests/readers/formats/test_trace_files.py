"""Traces as files: long, re-encoded, cut off, damaged, and added to a batch."""

import gzip
import json
import random
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from passtime.errors import InputError
from passtime.model import soundness
from passtime.readers.formats.traces import TraceBatch
from passtime.readers.inputs import load

from support.running import report
from support.traces import SAMPLES, US, passes, span, subjects, write

pytestmark = pytest.mark.usefixtures("folder")

WORDS = SAMPLES / "clang-time-trace/clang19-words-O2.json"
RUST = SAMPLES / "rustc-self-profile/small.mm_profdata"


def load_bytes(data):
    Path("input").write_bytes(data)
    return load(["input"])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True).replace("\n", "\r\n").encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: gzip.compress(text.encode("utf-16")),
    ],
    ids=["bom", "utf-16", "utf-16-be", "crlf", "gzip", "gzipped utf-16"],
)
def test_a_trace_gives_the_same_however_it_is_saved(save):
    saved, plain = load_bytes(save(WORDS.read_text())), load([WORDS])
    assert passes(saved) == passes(plain)
    assert subjects(saved, "header") == subjects(plain, "header")


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_a_trace_can_come_through_a_pipe(path):
    command = [sys.executable, "-m", "passtime", "report", path, "--format", "json"]
    piped = subprocess.run(command, input=gzip.compress(RUST.read_bytes()), capture_output=True, check=True)
    assert json.loads(piped.stdout) == report(RUST)


@pytest.mark.parametrize("bare", [False, True])
def test_a_long_trace_is_not_misread_where_strings_and_arguments_look_like_events(bare):
    decoy = span("decoy", 0, 1)
    arguments = {"list": [decoy] * 3, "text": '},{"ph":"X"},{' * 3, "end": "},{"}
    events = [span("A", 2 * index, 1, args=arguments) for index in range(3000)]
    document = events if bare else {"before": [decoy] * 3000, "traceEvents": events, "after": [decoy] * 3000}
    assert passes(load_bytes(json.dumps(document).encode())) == {"A": (3000, 3000, 3000)}


def test_a_cut_off_trace_is_refused_with_the_place_and_the_likely_cause():
    with pytest.raises(
        InputError, match=r"input: the trace ends .* \(byte 81,920\). Was the compiler killed"
    ):
        load_bytes(WORDS.read_bytes()[:81920])


@pytest.mark.parametrize(("ending", "warnings"), [("]", 0), ("", 1), (",\n", 1), (',{"name":"B', 1)])
def test_a_bare_list_that_stays_open_is_read_with_a_warning(ending, warnings):
    profile = load_bytes(f"[{json.dumps(span('A', 0, 5))}{ending}".encode())
    assert passes(profile) == {"A": (5, 5, 1)}
    assert len(profile.warnings) == warnings


def self_profile(events, strings, metadata=b"{}"):
    """Events are (label's offset after the header, start, end), and may add the offset of their kind."""
    rows = b"".join(
        struct.pack("<QQIIII", 100_000_011 + kind[0] if kind else 0, 100_000_011 + at, 1, start, end, 0)
        for at, start, end, *kind in events
    )
    index = struct.pack("<QQ", 100_000_001, 8 + len(strings))
    streams = [
        b"MMES\t\0\0\0" + rows,
        b"MMSD\t\0\0\0" + strings + metadata + b"\xff",
        b"MMSI\t\0\0\0" + index,
    ]
    return b"MMPD\t\0\0\0" + b"".join(struct.pack("<BI", tag, len(s)) + s for tag, s in enumerate(streams))


def splice(offset):
    return b"\xfe" + struct.pack("<Q", 100_000_011 + offset)


@pytest.mark.parametrize(
    ("kind", "count"),
    [
        (b"IncrementalResultHashing", 1),
        (b"IncrementalLoadResult", 1),
        (b"QueryBlocked", 1),
        (b"GenericActivity", 3),
    ],
)
def test_handling_a_querys_result_adds_time_but_no_call(kind, count):
    events = [(0, 1000, 2000, 13), (0, 0, 5000, 7), (0, 6000, 8000, 13)]
    profile = load_bytes(self_profile(events, b"typeck\xffQuery\xff" + kind + b"\xff"))
    assert passes(profile) == {"typeck": (7, 7, count)}


def test_a_rustc_label_ends_before_its_arguments_and_a_codegen_unit_is_a_module():
    profile = load_bytes(
        self_profile([(15, 0, 5000)], b"codegen_module\xff" + splice(0) + b"\x1ecgu.0\x1e77\xff")
    )
    assert passes(profile) == {"codegen_module": (5, 5, 1)}
    assert subjects(profile, "module") == {"cgu.0": (5, 5, 1)}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"traceEvents":[1]}', "not a JSON list of events"),
        (b'{"traceEvents":[]}', "no timed events"),
        (WORDS.read_bytes() * 2, "Did two compilers write to it"),
        (gzip.compress(WORDS.read_bytes())[:-20], "compressed file is cut off"),
        (b"MMPD\t\0\0\0", "no timed events. Was rustc killed"),
        (b"MMPD\x08\0\0\0" + RUST.read_bytes()[8:], "format version 8"),
        (RUST.read_bytes()[:-9], "cut off"),
        (RUST.read_bytes() + struct.pack("<BIQQQ", 3, 24, 0, 1, 2**63), "a function is cut off"),
        (self_profile([(0, 0, 1)], splice(0) + b"\xff"), "expand without end"),
        (self_profile([(0, 0, 1)], b"a\xff", b'{"counter":{"name":"instructions:u"}}'), "not time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_that_names_it(data, message):
    with pytest.raises(InputError, match=f"^input: .*{message}"):
        load_bytes(data)


def add_compile(batch, path):
    return batch.add_compile(str(path), "mycc", b"", False).process


@pytest.mark.parametrize(
    "sample", [WORDS, RUST, SAMPLES / "chrome-trace/tsc7-trace.json"], ids=lambda p: p.name
)
def test_damage_gives_an_error_or_a_sound_process_and_never_harms_the_batch(sample):
    rng, batch, added = random.Random(0), TraceBatch(), []
    for _ in range(150):
        data = bytearray(sample.read_bytes())
        at = rng.randrange(len(data))
        data[at : at + rng.choice([1, 1, 30, len(data)])] = rng.choice(
            [b"", b"9", b"{", b'"', rng.randbytes(1)]
        )
        Path("input").write_bytes(data)
        try:
            added.append(add_compile(batch, "input"))
        except InputError as error:
            assert str(error).startswith("input: ")
    last = add_compile(batch, sample)
    profile = batch.finish()
    soundness.check(profile)
    assert 0 < len(added) < 150
    assert list(map(id, profile.processes)) == list(map(id, [*added, last]))
    del profile.processes[:-1]
    alone = TraceBatch()
    add_compile(alone, sample)
    assert passes(profile) == passes(alone.finish())


def test_threads_can_add_to_one_batch_and_delete_their_files():
    def add(number):
        path = write(f"{number}.json", [span(f"P{number % 5}", 0, number), span("Q", 0, 1, pid=2)])
        process = add_compile(batch, path)
        Path(path).unlink()
        return process

    batch = TraceBatch()
    with ThreadPoolExecutor(8) as pool:
        processes = list(pool.map(add, range(200)))
    profile = batch.finish()
    assert sorted(map(id, profile.processes)) == sorted(map(id, processes))
    assert [process.work_ns for process in processes] == [(n + 1) * US for n in range(200)]
    assert sorted(profile.names.passes) == [("mycc", name) for name in ["P0", "P1", "P2", "P3", "P4", "Q"]]
    assert passes(profile)["P1"][0] == sum(range(1, 200, 5))


def test_without_the_extension_a_trace_gets_a_clear_error():
    code = "import sys; sys.modules['passtime.readers._fold'] = None; import passtime.cli.main as m; m.main()"
    result = subprocess.run([sys.executable, "-c", code, "report", WORDS], capture_output=True, text=True)
    assert result.returncode == 2
    assert "Install a C++17 compiler" in result.stderr
