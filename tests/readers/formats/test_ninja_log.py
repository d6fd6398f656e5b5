import shutil
import subprocess

import pytest

import passtime

from support.logs import text_of
from support.reading import MS, SAMPLES, reported
from support.running import need

pytestmark = pytest.mark.usefixtures("folder")

CLEAN = "ninja-log/ninja111-clean.ninja_log"
TRACE = SAMPLES / "clang-time-trace/clang19-tiny.json"
T = 1_800_000_000_000


def log(*rows, version=5):
    """A row is a start, an end, an output, and perhaps an mtime in milliseconds."""
    lines = (f"{start}\t{end}\t{sum(mtime) * MS}\t{name}\t{name}0\n" for start, end, name, *mtime in rows)
    return f"# ninja log v{version}\n{''.join(lines)}"


@pytest.mark.parametrize(
    ("text", "outputs"),
    [
        pytest.param(log((0, 100, "a"), (100, 300, "b"), (0, 50, "c")), "c", id="times restart"),
        pytest.param(log((0, 100, "a"), (0, 300, "b"), (100, 250, "c")), "abc", id="out of order"),
        pytest.param(log((0, 100, "a"), (0, 200, "b"), (0, 900, "a")), "a", id="an output is made again"),
        pytest.param(log((0, 90, "a"), (0, 99, "b"), (0, 50, "c"), (50, 200, "b")), "bc", id="shown late"),
        pytest.param(log((500, 900, "a", T + 900), (0, 100, "b", T + 100)), "ab", id="mtimes agree"),
        pytest.param(
            log((0, 90, "a", T + 90), (0, 99, "b", T + 99), (0, 900, "c", T + 9000)), "c", id="a longer build"
        ),
        pytest.param(log((0, 90, "a", T - 10**7), (0, 99, "b", T + 99)), "ab", id="an output left as it was"),
        pytest.param(log((0, 900, "a", T), (5, 100, "b", T + 5), version=7), "ab", id="a newer version"),
    ],
)
def test_only_the_last_build_is_used(text, outputs):
    assert sorted(reported(text, "--by", "file")["subjects"]) == list(outputs)


def test_a_command_with_several_outputs_is_named_after_the_first():
    files = reported(text_of(CLEAN), "--by", "file")["subjects"]
    assert files["gen.h"]["cumulative_ns"] == 226 * MS
    assert "gen two.h" not in files


def test_a_torn_line_is_left_out_with_a_warning():
    data = reported(text_of(CLEAN) + "694\t7")
    assert data["process_count"] == 5
    assert data["warnings"][0].startswith("build.log:8: ")


def test_in_a_folder_the_log_is_used_only_if_nothing_else_times_the_build(folder):
    shutil.copy(SAMPLES / CLEAN, folder / ".ninja_log")
    assert passtime.load(folder).work_ns == 1324 * MS
    shutil.copy(TRACE, folder)
    assert passtime.load(folder).work_ns == passtime.load(TRACE).work_ns
    assert any("counted twice" in warning for warning in passtime.load(".ninja_log", TRACE).warnings)


def test_a_real_ninja_s_second_build_is_told_from_its_first(folder):
    need("ninja")
    rules = "rule t\n  command = touch $out\nbuild a.o: t\nbuild b.o: t\nbuild app: t a.o b.o\n"
    (folder / "build.ninja").write_text(rules)
    subprocess.run(["ninja"], check=True, capture_output=True)
    (folder / "app").unlink()
    subprocess.run(["ninja"], check=True, capture_output=True)
    assert [process.file for process in passtime.load(".ninja_log").processes] == ["app"]
