"""Runs passtime as its users do, and reads what it reports."""

import gc
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from click.testing import CliRunner

from passtime.cli.main import main

from support.tools import need as need
from support.tools import need_flags as need_flags

EXAMPLES = Path(__file__).parents[2] / "examples"
PASSTIME = [sys.executable, "-m", "passtime"]
MS = 1_000_000
_WITHOUT_A_BUILD = ("blocks", "compare", "export", "history", "merge", "report", "whatif")
"""The commands that start no build, and so leave signals, limits and the environment alone."""
_OF_LOAD = ("times the CPU time", "reported include waits for a core")

SPIN = """
import time
def spin(ms):
    end = time.thread_time() + ms / 1000
    while time.thread_time() < end:
        pass
"""


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def passtime(*arguments, **options):
    """In this process if it can be, since starting Python costs more than most commands do."""
    if options or arguments[0] not in _WITHOUT_A_BUILD:
        return in_new_process(*arguments, **options)
    words, thresholds = list(map(str, arguments)), gc.get_threshold()
    try:
        result = CliRunner().invoke(main, words, catch_exceptions=False)
    finally:
        gc.set_threshold(*thresholds)
    return subprocess.CompletedProcess(words, result.exit_code, result.stdout, result.stderr)


def in_new_process(*arguments, env=None, **options):
    command = [*PASSTIME, *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, capture_output=True, text=True, timeout=600, env=environment, **options)


def report(*arguments):
    result = passtime("report", *arguments, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def by_name(rows):
    return {row["name"]: row for row in rows}


def adds_up(data):
    return sum(row["flat_ns"] or 0 for row in data["passes"]) + data["unattributed_ns"] == data["work_ns"]


@dataclass
class Ran:
    status: int
    stdout: str
    stderr: str
    path: Path

    @cached_property
    def json(self):
        data = report(self.path, "--view", "processes")
        assert adds_up(data)
        return data

    @property
    def passes(self):
        return by_name(self.json["passes"])

    @property
    def counts(self):
        return {row["name"]: row["count"] for row in self.json["passes"] if row["tool"] != "python"}

    @property
    def warnings(self):
        """Without those that a busy test machine causes."""
        return [text for text in self.json["warnings"] if not any(words in text for words in _OF_LOAD)]

    def subjects(self, kind):
        return by_name(report(self.path, "--by", kind)["subjects"])


def run(*command, flags=(), **options):
    """`passtime run` in the working directory."""
    result = passtime("run", *flags, "--", *command, **options)
    return Ran(result.returncode, result.stdout, result.stderr, Path("profile.passtime").absolute())


def run_script(source, *arguments, **options):
    """Profile `source` as the program `mycc`. It may call `spin(ms)`."""
    Path("mycc.py").write_text(SPIN + textwrap.dedent(source))
    return run(sys.executable, "mycc.py", *arguments, **options)
