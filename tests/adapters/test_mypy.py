import re
import subprocess
import sys
from collections import Counter

import pytest

from support.coverage import coverage
from support.running import run, write
from support.workloads import assert_agree, counts, need_compiler, profiled, seconds

MYPY = [sys.executable, "-m", "mypy"]
PHASES = ("graph_load", "semanal", "type_check_interface", "type_check_implementation", "flush_and_cache")


@pytest.fixture(autouse=True)
def _mypy(folder):
    need_compiler("mypy")


def stated_seconds(output):
    """Summed over the processes that printed them."""
    totals = Counter()
    for name, value in re.findall(r"^(\w+): *(\d+\.\d+)$", output, re.MULTILINE):
        totals[name.replace("_time", "")] += float(value)
    return totals


@pytest.mark.slow
def test_phases_cover_the_check_and_agree_with_dump_build_stats():
    ran = profiled("""
        import mypy_check, passtime
        with passtime.timer("whole"):
            mypy_check.build("--dump-build-stats", "--cache-dir=/dev/null")
    """)
    own = stated_seconds(ran.stdout)
    assert_agree(
        ran, {name: seconds(ran, name) for name in PHASES}, {name: own[name] for name in PHASES}, 0.02
    )
    assert coverage(ran.path, "mypy", "whole") >= 0.8
    modules = ran.subjects("module")
    assert "lists" in modules
    assert any(name.startswith("builtins (import cycle of ") for name in modules)
    assert ran.warnings == []


@pytest.mark.slow
@pytest.mark.parametrize("source", ["x: int = 'text'", "def broken(:"])
def test_output_and_status_are_as_without_passtime(source):
    write("program.py", source)
    alone = subprocess.run([*MYPY, "--cache-dir=alone", "program.py"], capture_output=True, text=True)
    ran = run(*MYPY, "program.py")
    assert "error" in alone.stdout
    assert (ran.status, ran.stdout) == (alone.returncode, alone.stdout)
    assert not any("could not" in warning for warning in ran.warnings)


def test_modules_from_the_cache_are_counted_and_an_edited_one_is_not():
    write("program.py", "x = 1")
    cold = run(*MYPY, "--dump-build-stats", "program.py")
    modules = int(re.search(r"^graph_size: *(\d+)", cold.stdout, re.MULTILINE)[1])
    assert cold.json["counters"] == {}
    assert run(*MYPY, "program.py").json["counters"] == {"mypy cache hits": modules}
    write("program.py", "x = 100")
    edited = run(*MYPY, "program.py")
    assert edited.json["counters"] == {"mypy cache hits": modules - 1}
    assert set(edited.subjects("module")) == {"program"}


@pytest.mark.slow
def test_workers_are_followed():
    write("program.py", "x = 1")
    ran = run(*MYPY, "--num-workers=2", "--dump-build-stats", "program.py")
    own = stated_seconds(ran.stdout)
    assert (ran.status, ran.warnings) == (0, [])
    assert ran.json["process_count"] >= 3
    assert_agree(
        ran, {name: seconds(ran, name) for name in PHASES}, {name: own[name] for name in PHASES}, 0.05
    )
    assert "program" in ran.subjects("module")


@pytest.mark.slow
def test_each_run_through_the_api_is_timed_in_the_older_mode_too():
    ran = profiled("""
        from mypy import api
        for flags in ([], ["--no-local-partial-types"]):
            print(api.run([*flags, "--cache-dir=/dev/null", "-c", "x = 1"])[2])
    """)
    assert ran.stdout == "0\n0\n"
    assert counts(ran, "mypy")["graph_load"] == 2
    assert {"type_check", "type_check_interface"} <= set(counts(ran, "mypy"))
