"""`run` attaches to the `go` command, whose tools load no library."""

import os
import subprocess
from pathlib import Path

import pytest

from support.native import is_all_cpu_time, leaves_no_mark, rows
from support.running import need, run, write

pytestmark = pytest.mark.usefixtures("folder")

FUNCTIONS = 400
SOURCES = {
    "go.mod": "module demo\ngo 1.19\n",
    "lex/lex.go": "package lex\n"
    + "".join(
        f"func F{n}(a []int) (s int) {{ for _, x := range a {{ s += x * {n} }}; return }}\n"
        for n in range(FUNCTIONS)
    ),
    "main.go": 'package main\nimport "demo/lex"\nfunc main() { println(lex.F3([]int{1, 2})) }\n',
}
LOGGING = '#!/bin/sh\necho "${1##*/}" >>"${0%/*}/wrapped"\nexec "$@"\n'


@pytest.fixture(autouse=True)
def _module(folder, monkeypatch):
    need("go")
    monkeypatch.setenv("GOCACHE", str(folder / "cache"))
    monkeypatch.setenv("GOENV", str(folder / "settings"))
    monkeypatch.delenv("GOFLAGS", raising=False)
    for name, text in SOURCES.items():
        write(name, text)


@pytest.mark.parametrize("command", [["go", "build", "./lex"], ["make", "-s"]])
def test_the_phases_of_each_package_are_timed_and_the_cache_stays_valid(command):
    write("Makefile", "all:\n\tGOFLAGS=-mod=mod go build ./lex\n")
    ran = run(*command)
    assert (ran.status, ran.warnings) == (0, [])
    assert rows(ran, "go")["be:compilefuncs"]["flat_ns"] > rows(ran, "go")["fe:escapes"]["flat_ns"]
    assert set(ran.subjects("package")) == {"demo/lex"} and ran.json["counters"]["funcs"] == FUNCTIONS
    assert is_all_cpu_time(ran)
    plain = subprocess.run(["go", "build", "-x", "./lex"], capture_output=True, text=True, check=True)
    assert "/compile " not in plain.stderr


@pytest.mark.slow
def test_the_program_its_arguments_and_its_environment_are_those_of_a_plain_build():
    script = "rm -rf $GOCACHE; go build; go env GOFLAGS; go run ./echo -toolexec x -x; go vet ./lex"
    echo = (
        'package main\nimport "os"\nfunc main() { println(os.Args[1], len(os.Args), os.Getenv("GOFLAGS")) }'
    )
    ran = leaves_no_mark(script, SOURCES | {"echo/echo.go": echo})
    assert ran.stderr == "-toolexec 4 \n"
    assert {"demo/lex", "main"} <= set(ran.subjects("package")) and "link" in ran.passes


@pytest.mark.parametrize("place", ["flag", "variable", "settings"])
def test_the_users_own_toolexec_still_runs_the_tools(place):
    write("wrap", LOGGING).chmod(0o755)
    flag = f"-toolexec={os.path.abspath('wrap')}"
    write("settings", f"GOFLAGS={flag}\n" if place == "settings" else "")
    flags, env = [flag] * (place == "flag"), {"GOFLAGS": flag} if place == "variable" else {}
    ran = run("go", "build", *flags, "./lex", env=env)
    assert ran.status == 0 and "be:compilefuncs" in ran.passes
    assert Path("wrapped").read_text().count("compile\n") == 2  # it is asked its version first


def test_the_users_own_bench_is_written_and_not_counted_twice():
    ran = run("go", "build", f"-gcflags=-bench={os.getcwd()}/phases", "./lex", flags=["--collect", "phases"])
    assert (
        Path("phases").read_text().count("demo/lex:total") == 1 and "clock" not in Path("phases").read_text()
    )
    assert ran.passes["fe:parse"]["count"] == 1 and is_all_cpu_time(ran)


def test_printed_commands_stay_as_they_are_and_the_report_says_what_to_do():
    ran = run("go", "build", "-x", "./lex")
    assert "passtime-go" not in ran.stderr
    assert ["--collect phases.txt" in text for text in ran.warnings if "No passes" in text] == [True]


def test_an_error_is_shown_as_it_would_be():
    ran = leaves_no_mark("go build", {"go.mod": SOURCES["go.mod"], "a.go": "package a\nvar x int = true\n"})
    assert "a.go:2" in ran.stderr and any("1 run of go" in text for text in ran.warnings)


def test_a_script_that_is_called_go_gets_no_flag():
    write("go", '#!/bin/sh\necho "$@"\n').chmod(0o755)
    assert run("./go", "build").stdout == run("sh", "-c", "./go build").stdout == "build\n"
