import struct
import zlib
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.errors import InputError, PasstimeError
from passtime.model.process import Host
from passtime.readers.inputs import load

from support.profiles import MS, example_build, quick

VERSION_1 = Path(__file__).parent / "fixtures" / "version-1.passtime"
"""Written once, and never again: it stands for the files that users already have."""
SOUND = VERSION_1.read_bytes()


def frames(data):
    """Each part's MessagePack, read as docs/profile-file.md tells other programs to."""
    at = 12
    while at < len(data):
        (size,) = struct.unpack_from("<I", data, at)
        yield zlib.decompress(data[at + 4 : at + 4 + size])
        at += 4 + size


def framed(parts):
    return SOUND[:12] + b"".join(struct.pack("<I", len(frame)) + frame for frame in map(zlib.compress, parts))


def loaded(folder, data):
    (folder / "given.passtime").write_bytes(data)
    return load([folder / "given.passtime"])


def column(*values):
    return msgspec.msgpack.Ext(4, struct.pack(f"<{len(values)}i", *values))


def test_a_file_of_version_1_keeps_its_figures():
    profile = load([VERSION_1])
    result = budget(profile, Query(by="function", view="tasks"))
    assert (result.wall_ns, result.work_ns, result.unattributed_ns) == (1200 * MS, 2000 * MS, 120 * MS)
    parse = result.passes[0]
    assert (parse.name, parse.flat_ns, parse.cumulative_ns, parse.count) == ("Parse", 550 * MS, 800 * MS, 2)
    assert [(row.name, row.flat_ns) for row in result.subjects] == [("main", 480 * MS), ("helper", 120 * MS)]
    assert [(row.name, row.task_ns) for row in result.tasks] == [("Optimize", 710 * MS)]
    assert result.counters == {"spills": 7, "symbols loaded": 1500}
    assert (profile.runs[0].host, profile.versions) == (Host("example", "Linux", 2), {("toy", "1.0")})


def test_a_new_file_has_the_documented_layout(tmp_path):
    example_build().save(tmp_path / "new")
    data = (tmp_path / "new").read_bytes()
    header, make, *others = map(msgspec.msgpack.decode, frames(data))
    assert data[:12] == b"PASSTIME\x01\0\0\0"
    assert (header["process_count"], len(others), header["passes"][0]) == (4, 3, ["make", "make"])
    assert make["calls"]["flat_ns"] == msgspec.msgpack.Ext(8, struct.pack("<q", 20 * MS))


def test_fields_added_by_a_later_passtime_are_passed_over(tmp_path):
    parts = (msgspec.msgpack.decode(part) | {"novelty": [1, 2]} for part in frames(SOUND))
    assert loaded(tmp_path, framed(map(msgspec.msgpack.encode, parts))).work_ns == 2000 * MS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no timing in this file"),
        (SOUND[:8] + b"\x03\0\0\0" + SOUND[12:], "format version is 3"),
        (SOUND * 2, "passtime merge"),
    ],
    ids=["empty", "newer", "concatenated"],
)
def test_an_unusable_file_is_named_with_the_reason(tmp_path, data, message):
    with pytest.raises(InputError, match=f"given.passtime: .*{message}"):
        loaded(tmp_path, data)


@quick
@given(st.integers(8, len(SOUND) - 1))
def test_a_file_cut_anywhere_is_said_to_be_cut_off(tmp_path, length):
    with pytest.raises(InputError, match="cut off"):
        loaded(tmp_path, SOUND[:length])


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"calls": {"node": column(99), "flat_ns": column(1), "count": column(1)}}, "points nowhere"),
        ({"calls": {"node": column(0), "flat_ns": column(-1), "count": column(1)}}, "negative"),
        ({"calls": {"node": column(0)}}, "differ in length"),
        ({"calls": {"node": msgspec.msgpack.Ext(4, b"odd")}}, "damaged"),
        ({"run": 7}, "points nowhere"),
        ({"end_ns": 0}, "ends before it starts"),
    ],
)
def test_a_process_that_breaks_the_model_is_refused(tmp_path, change, fault):
    header, first, *others = frames(SOUND)
    changed = msgspec.msgpack.encode(msgspec.msgpack.decode(first) | change)
    with pytest.raises(InputError, match=fault):
        loaded(tmp_path, framed([header, changed, *others]))


@settings(quick, max_examples=300)
@given(st.data())
def test_any_changed_byte_gives_a_report_that_adds_up_or_a_clear_error(tmp_path, data):
    parts = [bytearray(part) for part in frames(SOUND)]
    target = data.draw(st.sampled_from([*range(len(parts)), None]))
    victim = bytearray(SOUND) if target is None else parts[target]
    victim[data.draw(st.integers(0, len(victim) - 1))] = data.draw(st.integers(0, 255))
    try:
        profile = loaded(tmp_path, victim if target is None else framed(parts))
    except InputError as error:
        assert "given.passtime: " in str(error)
        return
    result = budget(profile, Query(view="tasks", by="file"))
    if result.work_ns is not None:
        assert sum(row.flat_ns or 0 for row in result.passes) + result.unattributed_ns == result.work_ns


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "kept").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(PasstimeError, match="No space left"):
        example_build().save(tmp_path / "kept")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
