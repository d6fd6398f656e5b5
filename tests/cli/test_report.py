import io
import json
import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

import passtime
from passtime.cli.main import main
from passtime.cli.run import show_default
from passtime.model.profile import Profile

from support.profiles import MS, add_process, example_build, profile_named

REPORT = [sys.executable, "-m", "passtime", "report"]


@pytest.fixture(autouse=True)
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    example_build().save("build.passtime")


def report(*arguments, charset="utf-8", **options):
    return CliRunner(charset).invoke(main, ["report", *arguments], catch_exceptions=False, **options)


def as_json(*arguments, **options):
    return json.loads(report(*arguments, "--format", "json", **options).stdout)


def test_the_version_is_printed():
    assert CliRunner().invoke(main, ["--version"]).stdout == f"passtime {passtime.__version__}\n"


def test_run_s_report_is_the_default_report():
    stream = io.StringIO()
    show_default(example_build(), stream)
    assert stream.getvalue() == report("build.passtime").stdout


def test_wrappers_are_hidden_from_people_only():
    for form, visible in {"text": False, "markdown": False, "json": True, "csv": True}.items():
        assert ("PassManager" in report("build.passtime", "--format", form).stdout) == visible


def test_json_is_cut_only_when_asked():
    profile_named(*map(str, range(100))).save("many")
    assert [len(as_json("many", *top)["passes"]) for top in ([], ["--top=7"], ["--top=0"])] == [100, 7, 100]


def test_csv_leaves_warnings_to_standard_error():
    result = report("build.passtime", "--format", "csv")
    assert "SIGKILL" in result.stderr
    assert "SIGKILL" not in result.stdout


def test_a_profile_can_come_from_standard_input(tmp_path):
    assert as_json("-", input=(tmp_path / "build.passtime").read_bytes())["work_ns"] == 2000 * MS


def test_a_report_written_to_a_file_has_no_colour(tmp_path):
    assert report("build.passtime", "-o", "out.txt", env={"FORCE_COLOR": "1"}).stdout == ""
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == report("build.passtime").stdout


@pytest.mark.parametrize(("given", "ms"), [("10.1s", 10_100), ("250ms", 250), ("1m30s", 90_000), ("2", 2000)])
def test_wall_time_can_be_given(given, ms):
    assert as_json("build.passtime", "--wall", given)["wall_ns"] == ms * MS


def test_a_name_with_an_equals_sign_can_be_renamed():
    profile_named("operator=").save("odd")
    assert as_json("odd", "--rename", "operator==assign")["passes"][0]["name"] == "assign"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "passtime: error: missing: cannot be read"),
        ("--focus prase", "passtime: error: No pass matches 'prase'. Did you mean 'Parse'?"),
        ("--callers zzz", "No pass matches 'zzz'."),
        ("--subject function=mian", "Did you mean 'main'?"),
        ("--by module", "Its kinds are: file, function, function-set."),
        ("-o no/such/folder", "cannot be written"),
        ("--subject main", "KIND=GLOB"),
        ("--rename Parse", "OLD=NEW"),
        ("--wall soon", "not a duration"),
        ("--wall 0", "not a duration"),
        ("--top -1", "--top"),
        ("--format csv --view tree --by file", "CSV holds one table"),
    ],
)
def test_a_mistake_is_explained_and_exits_with_2(arguments, message):
    result = report("build.passtime", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_bad_file_in_a_folder_is_a_warning_or_under_strict_an_error(tmp_path):
    (tmp_path / "notes.json").write_text("{")
    (tmp_path / os.fsdecode(b"torn\xff")).write_bytes(b"PASSTIME\x01")
    result = as_json(".")
    assert result["work_ns"] == 2000 * MS
    assert [warning[:14] for warning in result["warnings"]] == ["Skipped ./torn", "toy was killed"]
    assert report(".", "--strict").exit_code == 2


def test_an_interrupt_exits_with_130_and_no_traceback():
    os.mkfifo("pipe")
    with (
        subprocess.Popen(
            [*REPORT, "pipe"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        open("pipe", "wb") as writer,  # which waits for the command to open the other end
    ):
        process.send_signal(signal.SIGINT)
        writer.close()  # Python sees a signal that comes just before a read only once that returns
        assert (process.stdout.read(), process.wait()) == (b"", 130)


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        result = subprocess.run([*REPORT, "build.passtime"], stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_an_error():
    with open("/dev/full", "wb") as full:
        result = subprocess.run([*REPORT, "build.passtime"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2
    assert result.stderr == "passtime: error: Standard output cannot be written (No space left on device).\n"


def test_text_follows_the_locale_and_json_is_always_utf_8():
    profile_named("größe").save("german")
    assert report("german", charset="ascii").stdout_bytes.isascii()
    assert "größe".encode() in report("german", "--format", "json", charset="ascii").stdout_bytes


@pytest.mark.parametrize(
    ("name", "form"), [("r.json", "json"), ("r.CSV", "csv"), ("r.md", "markdown"), ("r.dot", "text")]
)
def test_the_ending_of_the_output_chooses_the_format_unless_one_is_given(name, form, tmp_path):
    report("build.passtime", "-o", name)
    report("build.passtime", "-o", "given.html", "--format", form)
    assert (tmp_path / name).read_bytes() == (tmp_path / "given.html").read_bytes()


@pytest.mark.parametrize(("compiler_ms", "is_overloaded"), [(140, False), (160, True)])
def test_time_off_the_processor_is_warned_of_although_a_driver_is_busy_outside_passes(
    compiler_ms, is_overloaded
):
    profile = add_process(Profile(), {"parse": compiler_ms * MS}, cpu_ns=100 * MS)
    add_process(profile, {"configure": MS}, cpu_ns=100 * MS, unattributed_ns=99 * MS).save("p")
    assert any("1.3 times the CPU time" in text for text in as_json("p")["warnings"]) == is_overloaded
    assert len(as_json("p")["warnings"]) == is_overloaded
