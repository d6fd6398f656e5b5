"""Runs scripts that can import the programs in examples/python_compilers."""

import importlib.util
import json
import os
import subprocess
import sys
import textwrap

import pytest

from support.running import EXAMPLES, report, run_script

_PATH = {"PYTHONPATH": str(EXAMPLES / "python_compilers")}


def need_compiler(package):
    """Without importing it, which takes seconds."""
    if importlib.util.find_spec(package) is None:
        pytest.skip(f"{package} is not installed")


def profiled(source, *arguments, env=None, **options):
    ran = run_script(source, *arguments, env=_PATH | (env or {}), **options)
    assert ran.status == 0, ran.stderr
    return ran


def plain(source, *arguments, env=None):
    """What the script prints without passtime."""
    command = [sys.executable, "-c", textwrap.dedent(source), *arguments]
    environment = os.environ | _PATH | (env or {})
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment, check=True).stdout


def last_json(ran):
    return json.loads(ran.stdout.splitlines()[-1])


def counts(ran, tool):
    return {row["name"]: row["count"] for row in ran.json["passes"] if row["tool"] == tool}


def seconds(ran, name):
    return ran.passes[name]["cumulative_ns"] / 1e9


def callers(ran, tool):
    """The names of the other tools' passes that this tool's run directly under."""
    tree = report(ran.path, "--view", "tree")["tree"]
    parents = [tree[node["parent"]] for node in tree if node["tool"] == tool]
    return {parent["name"] for parent in parents if parent["tool"] != tool}


def assert_agree(ran, ours, theirs, tolerance=0.1):
    """Two clocks around the same passes, in seconds by name. It is the sums of the differences that must be
    small. The compiler's own clock runs on while it waits for a core, so it may be further ahead by that."""
    allowed = tolerance * sum(theirs.values())
    over = sum(max(ours[name] - theirs[name], 0) for name in theirs)
    under = sum(max(theirs[name] - ours[name], 0) for name in theirs)
    assert over + max(under - ran.json["queued_ns"] / 1e9, 0) <= allowed, (ours, theirs)
