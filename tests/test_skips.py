"""The tests pass on a machine that lacks their tools, and say what to install."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.running import write

pytestmark = pytest.mark.usefixtures("folder")

HERE = Path(__file__).parent
TESTS = """
    from support.tools import need, need_flags, need_namespaces
    def test_absent(): need("dot")
    def test_absent_with_its_runtime(): need_flags("clang++-19", "-fsanitize=address")
    def test_unable(): need_flags("gcc", "-m32")
    def test_too_old(): need("rustc")
    def test_refused(): need_namespaces("--pid")
    def test_present(): need("gcc")
"""


def on_a_poor_machine(*flags, ci=""):
    shutil.copy(HERE / "conftest.py", ".")
    write("test_some.py", TESTS)
    for name, script in {"gcc": "exit 1", "unshare": "exit 1", "rustc": "echo rustc 1.63.0"}.items():
        write(f"bin/{name}", f"#!/bin/sh\n{script}").chmod(0o755)
    environment = os.environ | {"PATH": os.path.abspath("bin"), "PYTHONPATH": str(HERE), "CI": ci}
    return subprocess.run(
        [sys.executable, "-m", "pytest", *flags], env=environment, capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_summary_says_what_to_install(workers):
    result = on_a_poor_machine("-n", workers)
    assert (result.returncode, "1 passed, 5 skipped" in result.stdout) == (0, True)
    lines = [line.strip() for line in result.stdout.splitlines()]
    assert "apt-get install clang-19 gcc-multilib graphviz libclang-rt-19-dev" in lines
    assert "rustup default stable" in lines
    assert "Skipped: `unshare --user --map-root-user --pid true` fails on this machine" in lines


def test_in_ci_a_skip_is_a_failure():
    result = on_a_poor_machine(ci="1")
    assert (result.returncode, "5 failed, 1 passed" in result.stdout) == (1, True)
