"""Finding timing among the files of a build."""

import io
import os
import shutil
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

import pytest

from passtime.errors import InputError
from passtime.readers import progress
from passtime.readers.inputs import load

from support.traces import SAMPLES, US, passes, span, write

pytestmark = pytest.mark.usefixtures("folder")

GCC_REPORT = SAMPLES / "gcc-time-report/gcc12-tiny.txt"


def test_other_files_in_a_folder_are_ignored_without_a_word():
    write("build/deep/a.anything", [span("A", 0, 5)])
    Path("build/compile_commands.json").write_text('[{"directory": ".", "command": "cc -ftime-trace a.c"}]')
    Path("build/unrelated.json").write_text("{not json")
    Path("build/nested.json").write_text('{"settings": {"traceEvents": true}}')
    Path("build/a.o").write_bytes(b"\x7fELF\0" * 1000)
    Path("build/broken.tar.gz").write_bytes(b"\x1f\x8bnonsense")
    Path("build/configure.log").write_text("checking for cc... yes\n")
    Path("build/empty.json").touch()
    os.mkfifo("build/pipe")
    os.symlink("nowhere", "build/dangling")
    os.symlink(".", "build/loop")
    profile = load(["build"], strict=True)
    assert (passes(profile), profile.warnings) == ({"A": (5, 5, 1)}, [])


def test_a_bad_trace_never_costs_a_good_one():
    write("build/a.json", [span("A", 0, 5)])
    write("build/b.json", [span("lost", 0, 5), 1])
    write("build/c.json", [span("A", 0, 2)])
    profile = load(["build"])
    assert passes(profile) == {"A": (7, 7, 2)}
    assert [warning.startswith("Skipped build/b.json: ") for warning in profile.warnings] == [True]
    with pytest.raises(InputError, match=r"^build/b\.json"):
        load(["build"], strict=True)


def test_a_folder_or_file_without_timing_says_how_to_get_some():
    Path("notes.json").write_text('{"a": 1}')
    for name in (".", "notes.json"):
        with pytest.raises(InputError, match=r"no timing in this .*-ftime-trace"):
            load([name])


def test_processes_are_in_the_order_of_their_files_whichever_is_read_first():
    write("build/0.json", [span("A", index, 1) for index in range(100_000)])
    for number in range(1, 9):
        write(f"build/{number}.json", [span("A", 0, 1)])
    processes = load(["build"]).processes
    assert [(process.file, process.run) for process in processes] == [(f"build/{n}", n) for n in range(9)]


def test_a_file_name_that_is_not_utf8_can_be_saved():
    write(os.fsdecode(b"build/\xff.json"), [span("A", 0, 1)])
    load(["build"]).save("saved")
    assert load(["saved"]).processes[0].file == "build/\\xff"


def test_formats_mix_in_one_folder_and_a_report_is_found_late_in_a_log():
    load([write("first.json", [span("A", 0, 5)])]).save("saved")
    write("build/a.json", [span("A", 0, 2)])
    shutil.move("saved", "build")
    Path("build/make.log").write_text("compiling\n" * 50_000 + GCC_REPORT.read_text())
    profile = load(["build"])
    assert passes(profile)["A"] == (7, 7, 2)
    assert profile.work_ns == (7 + 20_000) * US


def test_a_named_text_file_is_searched_whatever_it_is_called():
    Path("output.42").write_text("compiling\n" * 50_000 + GCC_REPORT.read_text())
    assert load(["output.42"]).work_ns == 20_000 * US


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_read_shows_progress_only_on_a_terminal(monkeypatch, is_terminal):
    job = Future()

    class Stderr(io.StringIO):
        def isatty(self):
            if not is_terminal:
                threading.Thread(target=job.set_result, args=[None]).start()
            return is_terminal

        def write(self, text):
            if not job.done():
                job.set_result(None)
            return super().write(text)

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stderr := Stderr())
    monkeypatch.setattr(progress, "PATIENCE_S", 0)
    progress.wait_for({job: 1000})
    assert ("Reading traces" in stderr.getvalue()) == is_terminal
