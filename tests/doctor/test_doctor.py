import json
import os
import shutil
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

import pytest

import passtime as package

from support.plugins import TABLE, install_compiler, write_distribution
from support.running import by_name, need, passtime, write


@pytest.fixture(autouse=True)
def bare(folder):
    """An environment without compilers, and a folder for those that a test puts on PATH."""
    venv.create("bare")
    (folder / "bin").mkdir()


def doctor(*arguments, python="bare", env=None):
    env = {"PATH": os.path.abspath("bin")} | (env or {})
    result = passtime("doctor", "--python", python, "--format", "json", *arguments, env=env)
    data = json.loads(result.stdout)
    assert data["schema"] == 1
    return result.returncode, by_name(data["checks"]), data


def link(*programs):
    for program in programs:
        Path("bin", program).symlink_to(need(program))


def script(name, text):
    write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)


def test_without_compilers_it_checks_its_own_parts():
    status, checks, data = doctor()
    assert (status, data["warnings"]) == (0, [])
    assert {name: check["status"] for name, check in checks.items()} == dict.fromkeys(
        ["recorder", "trace reader", "preload library", "python"], "ok"
    )


def test_it_tries_the_instruction_clock_or_says_what_that_needs(folder):
    result = passtime("doctor", "--python", "bare", env={"PATH": str(folder / "bin")})
    assert (result.returncode, "apt-get install" in result.stdout) == (0, True)
    link("valgrind")
    status, checks, _ = doctor(env={"XDG_CACHE_HOME": str(folder)})
    assert (status, "needs a C compiler" in checks["Valgrind tool"]["reason"]) == (1, True)
    link("gcc", "as", "ld")
    status, checks, _ = doctor(env={"XDG_CACHE_HOME": str(folder)})
    assert (status, checks["Valgrind tool"]["status"]) == (0, "ok")


def test_it_says_which_of_its_own_parts_are_missing():
    shutil.copytree(Path(package.__file__).parent, "copy/passtime", ignore=shutil.ignore_patterns("*.so"))
    status, checks, _ = doctor(env={"PYTHONPATH": os.path.abspath("copy")})
    assert status == 1
    for name in ("recorder", "trace reader", "preload library"):
        assert "Install passtime again" in checks[name]["reason"]
    assert "CPython" not in checks["python"]["reason"]


@pytest.mark.parametrize(
    ("program", "tool", "major"),
    [("clang-14", "clang", "14."), ("clang-19", "clang", "19."), ("ld.lld-19", "lld", "19.")],
)
def test_it_attaches_to_compilers_with_versioned_names(program, tool, major):
    link(program)
    status, checks, _ = doctor()
    assert (status, checks[tool]["status"]) == (0, "ok")
    assert checks[tool]["version"].startswith(major)


def test_it_attaches_to_rustc():
    link("rustc")
    _, checks, _ = doctor()
    version = subprocess.check_output(["rustc", "--version"], text=True).split()[1]
    assert (checks["rustc"]["status"], checks["rustc"]["version"]) == ("ok", version.partition("-")[0])


def test_two_names_of_one_gcc_are_one_row_and_nothing_is_left_behind():
    link("gcc", "as")
    Path("bin/gcc-99").symlink_to("gcc")
    _, _, data = doctor()
    version = subprocess.check_output(["gcc", "-dumpfullversion"], text=True).strip()
    rows = [(c["path"], c["version"], c["status"]) for c in data["checks"] if c["kind"] == "native"]
    assert rows == [(os.path.abspath("bin/gcc"), version, "ok")]
    assert sorted(os.listdir()) == ["bare", "bin"]


def test_a_compiler_that_cannot_compile_fails_with_its_own_words():
    link("gcc")  # without its assembler
    status, checks, data = doctor()
    assert (status, checks["gcc"]["status"]) == (1, "failed")
    assert "cannot execute" in checks["gcc"]["reason"]
    assert data["warnings"] == [f"{os.path.abspath('bin/gcc')}: {checks['gcc']['reason']}"]


def test_a_compiler_that_gives_no_passes_fails_with_the_reason():
    script("bin/clang", f'exec {need("clang-19")} -Xclang -print-stats "$@"')
    _, checks, _ = doctor()
    assert "timing would have changed the output" in checks["clang"]["reason"]


@pytest.mark.slow
def test_it_attaches_to_the_compilers_that_are_installed_in_a_python():
    pytest.importorskip("numba")
    pytest.importorskip("Cython")
    _, checks, _ = doctor(python=sys.executable)
    for name in ("numba", "cython"):
        assert checks[name]["status"] != "failed"
        assert (checks[name]["kind"], checks[name]["version"]) == ("adapter", metadata.version(name))


@pytest.mark.parametrize(
    ("change", "status", "reason"),
    [("", "untried", "only been tried with 3.0"), ("del run_pipeline", "failed", "run_pipeline")],
)
def test_it_tries_the_hooks_that_wait_for_a_compilers_inner_modules(change, status, reason):
    source = Path(pytest.importorskip("Cython").__file__).parent
    shutil.copytree(source, "site/Cython", ignore=shutil.ignore_patterns("Includes"))
    for file, line in (("__init__.py", "__version__ = '99.0'"), ("Compiler/Pipeline.py", change)):
        with open(f"site/Cython/{file}", "a") as stream:
            stream.write(f"\n{line}\n")
    _, checks, _ = doctor(env={"PYTHONPATH": "site"})
    assert (checks["cython"]["status"], checks["cython"]["version"]) == (status, "99.0")
    assert reason in checks["cython"]["reason"]


def test_a_broken_or_misnamed_plug_in_fails_with_the_reason():
    env = install_compiler("def attach(module): module.gone")
    write_distribution("site", "my-compiler = mycc.profiling:attach", name="misnamed")
    status, checks, _ = doctor(env=env)
    assert status == 1
    assert "no attribute 'gone'" in checks["mycc.passes"]["reason"]
    assert "named after its compiler's module" in checks["my-compiler"]["reason"]


def test_a_python_that_keeps_passtime_out_fails():
    script("isolated", f'exec {sys.executable} -E "$@"')
    status, checks, _ = doctor(python="./isolated")
    assert (status, checks["python"]["status"]) == (1, "failed")
    assert "-E" in checks["python"]["reason"]


def test_it_checks_the_projects_table():
    write("pyproject.toml", TABLE)
    assert doctor()[2]["config"] == "pyproject.toml"
    write("pyproject.toml", "[tool.passtime]\ntimers = []")
    status, _, data = doctor()
    assert status == 1
    assert "Unknown key `timers`" in data["warnings"][0]


@pytest.mark.slow
def test_it_tries_go_ghc_and_tsc():
    link("go", "tsc", "node")
    script(
        "bin/ghc", f'PATH="{os.environ["PATH"]}" exec {need("ghc")} "$@"'
    )  # it knows its C compiler by name
    for _ in range(2):  # Go's cache must not answer the second time
        status, checks, _ = doctor()
        assert status == 0
        assert all(
            checks[name]["status"] == "ok" and checks[name]["version"] for name in ("go", "ghc", "tsc")
        )
