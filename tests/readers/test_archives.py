import bz2
import io
import lzma
import zipfile
from pathlib import Path

import pytest

import passtime
from passtime.errors import InputError

from support.logs import bytes_of
from support.reading import MS, SAMPLES

pytestmark = pytest.mark.usefixtures("folder")

LOG, WORK_NS = bytes_of("gcc-time-report/gcc12-words-O2.txt"), 4160 * MS
TRACE = "clang-time-trace/clang19-tiny.json"
ROW = b"Simplifier [A]: alloc=1 time=1.000" + b" " * 10_000 + b"\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


PACKERS = {
    "xz": lambda data: lzma.compress(data, preset=0),
    "bz2": bz2.compress,
    "zip": lambda data: zipped({"logs/build.txt": data, "README.txt": b"no timing"}),
}


def saved(name, data):
    Path(name).write_bytes(data)
    return name


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_packed_log_is_read_by_name_and_in_a_folder(suffix):
    name = saved(f"build.log.{suffix}", PACKERS[suffix](LOG))
    assert passtime.load(name).work_ns == passtime.load(".", strict=True).work_ns == WORK_NS


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize(
    "damage", [lambda data: data[:300], lambda data: data[:200] + bytes(50) + data[250:]]
)
def test_a_damaged_one_is_an_error_or_in_a_folder_a_warning(suffix, damage):
    name = saved(f"build.log.{suffix}", damage(PACKERS[suffix](LOG)))
    with pytest.raises(InputError, match=rf"{name}.*(cut off|damaged)"):
        passtime.load(name)
    saved("other.log", LOG)
    assert any(name in warning for warning in passtime.load(".").warnings)


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_bomb_is_refused(suffix):
    with pytest.raises(InputError, match="compression bombs"):
        passtime.load(saved(f"a.log.{suffix}", PACKERS[suffix](ROW * 4000)))


def test_the_files_of_an_archive_share_one_allowance():
    with pytest.raises(InputError, match="compression bombs"):
        passtime.load(saved("a.zip", zipped({f"{n}.log": ROW * 1000 for n in range(4)})))


def test_a_job_that_github_stores_whole_and_in_steps_counts_once():
    files = {"0_build.txt": LOG, "build/3_Run make.txt": LOG, "test/2_Run make.txt": LOG}
    assert passtime.load(saved("logs.zip", zipped(files))).work_ns == 2 * WORK_NS


def test_traces_in_an_archive_are_read_and_other_zip_files_in_a_folder_are_not():
    saved("a.zip", zipped({"a.json": bytes_of(TRACE), "b.json": bytes_of(TRACE), "c.json": b"{}"}))
    saved("a.jar", zipped({"build.log": LOG}))
    assert passtime.load(".", strict=True).work_ns == 2 * passtime.load(SAMPLES / TRACE).work_ns


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a.txt": b"hello"}), "no timing in this archive"),
        (zipped({"a.log": LOG}, zipfile.ZIP_BZIP2), "not packed with deflate"),
        (zipped({"a.log.bz2": bz2.compress(LOG)}), "compressed twice"),
    ],
    ids=["no timing", "another method", "twice"],
)
def test_an_archive_that_gives_nothing_says_why(data, cause):
    with pytest.raises(InputError, match=cause):
        passtime.load(saved("a.zip", data))
