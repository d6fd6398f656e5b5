"""passtime as users install it: outside the checkout, and under other Pythons."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.running import EXAMPLES, need, report, run, write

pytestmark = [pytest.mark.installs, pytest.mark.usefixtures("folder")]

CHECKOUT = EXAMPLES.parent


def call(*words, **options):
    result = subprocess.run(words, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def environment_with(python, *requirements):
    call(python, "-m", "venv", "site")
    call("site/bin/pip", "install", *requirements)
    return Path("site/bin").absolute()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """It is built from the source distribution, so that is tested too."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--outdir", folder, CHECKOUT)
    (path,) = folder.glob("*-cp311-abi3-*.whl")
    return path


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13"])
def test_one_wheel_passes_the_tests_of_the_recorder_and_of_run(wheel, version):
    programs = environment_with(need(f"python{version}"), wheel, "hypothesis", "pytest")
    chosen = ["recorder", *(f"launch/test_{name}.py" for name in ("run", "timer_flag", "allocations"))]
    assert "site-packages" in call(programs / "passtime", "--include-dir")
    assert " passed" in call(programs / "pytest", "-q", *(CHECKOUT / "tests" / name for name in chosen))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_has_all_its_parts(source, wheel):
    package = wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
    programs = environment_with(sys.executable, package, "Cython", "numba", "setuptools")
    installed, python = programs / "passtime", programs / "python"
    shutil.copytree(EXAMPLES / "cython_build", ".", dirs_exist_ok=True)
    include = call(installed, "--include-dir").strip()
    call(need("g++"), "-I", include, EXAMPLES / "calculator/calculator.cpp", "-o", "calculator")
    call(installed, "instrument", need("clang-19"), "-O1", EXAMPLES / "blocks/interp.c", "-o", "interp")
    commands = {
        "numba": [python, EXAMPLES / "numba_kernels/kernels.py"],
        "cython": [python, "-m", "cython", "-3", "sorting.pyx"],
        "gcc": ["gcc", "-c", EXAMPLES / "blocks/sort.c"],
        "calculator": ["./calculator", "3"],
    }
    for tool, command in commands.items():
        call(installed, "run", *command)
        assert sum(row["tool"] == tool for row in report("profile.passtime")["passes"]) > 3
    call(installed, "report", "profile.passtime", "--format", "html", "-o", "page.html")
    assert "generate" in Path("page.html").read_text()
    call(installed, "run", "--blocks", "./interp")
    assert "main" in call(installed, "blocks", "profile.passtime")


@pytest.mark.parametrize("source", ["wheel", "editable"])
def test_a_link_to_the_installed_command_starts_a_build_as_it_was_started(source, wheel):
    if source == "editable":
        shutil.copytree(CHECKOUT, "copy", ignore=shutil.ignore_patterns(".*", "build", "tests"))
    programs = environment_with(sys.executable, *([wheel] if source == "wheel" else ["-e", "./copy"]))
    Path("link").symlink_to(programs / "passtime")
    write("types.py", "")
    script = """trap '' PIPE; PYTHONPATH=. exec "$@" grep SigIgn /proc/self/status"""
    assert call("sh", "-c", script, "sh", "./link", "run") == call("sh", "-c", script, "sh")


@pytest.mark.parametrize("version", ["2.7", "3.8"])
def test_an_older_python_inside_a_build_runs_unharmed_and_is_told_of(version):
    write("old.py", "import sys\nprint(sys.path)\nsys.stderr.write('done\\n')")
    command = [need(f"python{version}"), "old.py"]
    ran = run(*command)
    assert (ran.status, ran.stdout, ran.stderr[:5]) == (0, call(*command), "done\n")
    assert any(version in text for text in ran.warnings)
