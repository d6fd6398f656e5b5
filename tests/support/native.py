"""Builds something plainly and under `run`, to compare the two."""

import os
import pty
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from support.running import PASSTIME, need, run, write

CLANG, OLD_CLANG, GCC = "clang-19", "clang-14", "gcc"
COMPILERS = [CLANG, OLD_CLANG, GCC]

PROGRAM = """
    #include <stdio.h>
    static int triangle(int n) { int sum = 0; while (n) sum += n--; return sum; }
    int main(int argc, char **argv) { int unused; printf("%d\\n", triangle(argc + 3)); }
"""


def tool_of(compiler):
    need(compiler)
    return "gcc" if compiler == GCC else "clang"


def tree():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def leaves_no_mark(script, sources=None, **options):
    """Run a shell script in a fresh tree, twice. Files, streams and status must not differ."""
    home, profile = Path.cwd(), Path.cwd() / "profile.passtime"

    def fresh():
        os.chdir(home)
        shutil.rmtree("tree", ignore_errors=True)
        os.mkdir("tree")
        os.chdir("tree")
        for name, text in (sources or {"main.c": PROGRAM}).items():
            write(name, text)

    fresh()
    plain = subprocess.run(
        ["sh", "-c", script], capture_output=True, text=True, env=os.environ | options.get("env", {})
    )
    files = tree()
    fresh()
    ran = run(
        "sh",
        "-c",
        f"{{ {script}\n}} 2>../stderr",
        flags=["-o", profile, *options.pop("flags", ())],
        **options,
    )
    assert (ran.status, ran.stdout, (home / "stderr").read_text()) == (
        plain.returncode,
        plain.stdout,
        plain.stderr,
    )
    assert tree() == files
    ran.path, ran.stderr = profile, plain.stderr
    return ran


def on_terminal(command, profiled):
    """What the command writes to a terminal."""
    reader, writer = pty.openpty()
    # passtime's own report goes elsewhere.
    words = ["sh", "-c", f"{command} >/dev/fd/{writer} 2>&1"]
    with subprocess.Popen(
        [*PASSTIME, "run", "--", *words] if profiled else words,
        pass_fds=[writer],
        stderr=subprocess.DEVNULL,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": ""},
    ):
        os.close(writer)
        output = b""
        with suppress(OSError):
            while chunk := os.read(reader, 4096):
                output += chunk
    os.close(reader)
    return output


def rows(ran, tool):
    return {row["name"]: row for row in ran.json["passes"] if row["tool"] == tool}


def is_all_cpu_time(ran):
    """Whether work is the CPU time that the kernel has counted, so that nothing is in it twice."""
    return abs(ran.json["work_ns"] - ran.json["cpu_ns"]) < 0.02 * ran.json["cpu_ns"]
