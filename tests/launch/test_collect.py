"""`--collect` puts a command's own timing in place of its single row, and the user still sees it."""

import os
from pathlib import Path

import pytest

from support.native import leaves_no_mark, rows
from support.running import need, run, write

pytestmark = pytest.mark.usefixtures("folder")

REPORT = (
    "BenchmarkCompile:{0}:fe:parse 1 {1} ns/op 100.00 %\nBenchmarkCompile:{0}:total 1 {1} ns/op 100.00 %\n"
)
BUSY = "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done"


@pytest.mark.parametrize(("stream", "redirect"), [("stdout", ""), ("stderr", ">&2")])
def test_a_stream_is_read_and_still_shown(stream, redirect):
    script = f"{BUSY}; cat report {redirect}; printf 'no line end' {redirect}; exit 3"
    ran = run(
        "sh",
        "-c",
        f"cat >report <<E\n{REPORT.format('lex', 2_000_000)}E\n{script}",
        flags=["--collect", stream],
    )
    assert ran.status == 3 and REPORT.format("lex", 2_000_000) + "no line end" in getattr(ran, stream)
    assert ran.passes["fe:parse"]["flat_ns"] == 2_000_000
    assert ran.json["work_ns"] == ran.json["cpu_ns"]
    assert not any("No passes" in text for text in ran.warnings)


def test_only_what_this_run_has_written_is_read():
    write("logs/stale.txt", REPORT.format("stale", 1000)), write("logs/all.txt", REPORT.format("old", 1000))
    write("new", REPORT.format("new", 3000)), write("other", REPORT.format("other", 4000))
    script = f"{BUSY}; cat new >>logs/all.txt; cp other logs/other.txt"
    ran = run("sh", "-c", script, flags=["--collect", "logs/*.txt", "--collect", "logs/all.txt"])
    assert {name: row["flat_ns"] for name, row in ran.subjects("package").items()} == {
        "new": 3000,
        "other": 4000,
    }


def test_reports_never_add_to_the_cpu_time():
    write("report", REPORT.format("lex", 10**12))
    ran = run("cat", "report", flags=["--collect", "stdout"])
    assert ran.json["work_ns"] == ran.json["cpu_ns"] < 10**10
    assert any("scaled alike" in text for text in ran.warnings)


def test_nothing_to_collect_is_a_warning():
    ran = run("echo", "hello", flags=["--collect", "stdout", "--collect", "absent/*.json"])
    assert (ran.status, ran.stdout) == (0, "hello\n")
    assert [text.partition(":")[0] for text in ran.warnings if "--collect" in text] == [
        "--collect absent/*.json",
        "--collect stdout",
    ]


def test_a_server_that_keeps_the_stream_open_is_not_waited_for():
    os.mkfifo("hold")
    ran = run("sh", "-c", "cat hold 2>/dev/null & echo done", flags=["--collect", "stdout"])
    Path("hold").write_text("")
    assert (ran.status, ran.stdout) == (0, "done\n")


def test_a_compiler_that_run_times_is_not_counted_twice():
    write("main.c", "int f(void) { return 1; }\n")
    ran = run(need("gcc"), "-ftime-report", "-c", "main.c", flags=["--collect", "stderr"])
    assert "TOTAL" in ran.stderr and [row["file"] for row in ran.json["processes"] if row["file"]] == [
        "main.c"
    ]
    assert any("left out" in text for text in ran.warnings)


@pytest.mark.slow
def test_tsc_gives_its_passes_and_the_same_output():
    script = f"{need('tsc')} --lib es5 --generateTrace ../trace a.ts"
    ran = leaves_no_mark(script, {"a.ts": "let x: number = 1;\n"}, flags=["--collect", "../trace/trace.json"])
    assert "checkSourceFile" in rows(ran, "tsc")
    assert ran.json["work_ns"] == pytest.approx(ran.json["cpu_ns"], rel=1e-6)
