"""The workflow that projects copy."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import passtime

from support.repositories import Repository
from support.running import EXAMPLES, need

yaml = pytest.importorskip("yaml")

PATH = EXAMPLES / "github_actions" / "compile-time.yml"
WORKFLOW = yaml.safe_load(PATH.read_text())
INSTALL, *MEASURE = (step["run"] for step in WORKFLOW["jobs"]["instructions"]["steps"] if "run" in step)
MAKEFILE = f"mycc: mycc.c\n\tgcc -I{Path(passtime.__file__).parent / 'include'} mycc.c -o mycc\n"
COMPILER = """
    #define PASSTIME_IMPLEMENTATION
    #include <passtime.h>
    #include <stdio.h>
    static void work(long rounds) { for (volatile long at = 0; at < rounds; at++) {} }
    static void parse(long size) { PASSTIME_SCOPE("parse"); work(size * 100); }
    static void optimise(long size) { PASSTIME_SCOPE("optimise"); work(size * FACTOR); }
    int main(int, char **words) {
        long size;
        fscanf(fopen(words[1], "r"), "%ld", &size);
        parse(size);
        optimise(size);
    }
"""


def run_steps(steps, folder, **variables):
    """As GitHub does for `shell: bash`, up to the first that fails."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | WORKFLOW["env"] | {"PATH": path} | variables
    for step in steps:
        command = [need("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step]
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if result.returncode:
            break
    return result


def test_actionlint_finds_no_fault():
    result = subprocess.run([need("actionlint"), PATH], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_nothing_is_installed_until_the_user_says_where_passtime_is(folder):
    result = run_steps([INSTALL], folder, PATH=str(folder))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "SOURCE_OF_PASSTIME: set it" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "status"),
    [({"mycc.c": COMPILER.replace("FACTOR", "101")}, 1), ({"benchmarks/large.src": "60000"}, 0)],
    ids=["one pass grows by 1%", "only the input grows"],
)
def test_it_gates_a_pull_request_and_writes_the_summary(folder, change, status):
    for program in ("gcc", "make", "valgrind"):
        need(program)
    project = Repository("project")
    source = COMPILER.replace("FACTOR", "100")
    project.commit(files={"Makefile": MAKEFILE, "mycc.c": source, "benchmarks/large.src": "30000"})
    project.git("switch", "-qc", "request")
    project.commit(files=change)
    project.git("switch", "-q", "main")
    merge = project.merge("request")
    project.git("clone", "-q", "--depth=2", project.folder.as_uri(), "../workspace")
    summary = folder / "summary"
    result = run_steps(
        MEASURE, folder / "workspace", GITHUB_SHA=merge, RUNNER_TEMP=folder, GITHUB_STEP_SUMMARY=summary
    )
    assert result.returncode == status, result.stderr
    (row,) = (line for line in summary.read_text().splitlines() if "| optimise |" in line)
    assert ("M instr" in row, "+1.0" in row and "slower" in row) == (True, bool(status))
