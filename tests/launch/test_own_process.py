"""passtime's own process is started with settings that were made for the build."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import click
import pytest

import passtime as package
from passtime.cli import run as run_command
from passtime.launch import limits

from support.native import PROGRAM
from support.running import PASSTIME, by_name, need, report, write
from support.starting import in_shell, install_command, profiled
from support.tools import need_success

pytestmark = pytest.mark.usefixtures("folder")

SIGNALS = ["grep", "^Sig[BI]", "/proc/self/status"]
SHADOWS = ["ast", "click", "inspect", "json", "random", "signal", "subprocess", "token", "typing"]
FATAL_TO_PYTHON_M = ["collections", "enum", "keyword", "operator", "re", "types"]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("ignored", ["PIPE XFSZ", "PIPE", "XFSZ", "HUP USR1 INT TTOU", "WINCH"])
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_command_ignores_the_signals_that_the_shell_does(start, shell, ignored):
    script = f"trap '' {ignored}; \"$@\"; exit"
    plain = in_shell(script, *SIGNALS, shell=shell).stdout
    assert in_shell(script, *profiled(*SIGNALS, start=start), shell=shell).stdout == plain != ""


@pytest.mark.parametrize("program", ["grep", shutil.which("grep")])
def test_what_a_python_parent_ignores_for_itself_is_not_passed_on(start, program):
    words = [program, *SIGNALS[1:]]
    plain = subprocess.check_output(words, preexec_fn=lambda: None)
    assert subprocess.check_output(profiled(*words, start=start), preexec_fn=lambda: None) == plain


@pytest.mark.parametrize("ignored", [[], [signal.SIGPIPE], [signal.SIGXFSZ, signal.SIGCHLD]])
def test_the_passtime_command_passes_on_dispositions_and_mask_whoever_set_them(launcher, ignored):
    def prepare():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD, signal.SIGTERM, signal.SIGUSR2])
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)

    plain = subprocess.check_output(SIGNALS, preexec_fn=prepare)
    assert (
        subprocess.check_output(profiled(*SIGNALS, start=launcher), preexec_fn=prepare, timeout=600) == plain
    )


@pytest.mark.slow_after_first
@pytest.mark.parametrize("path", [None, "", ".", "a::/b c"])
def test_the_launcher_leaves_no_mark_on_the_environment(launcher, path):
    def seen(start):
        environment = {"PATH": os.defpath, "a.b%%": "odd"} | ({} if path is None else {"PYTHONPATH": path})
        lines = subprocess.check_output(profiled("env", start=start), env=environment, text=True).splitlines()
        return {line for line in lines if "/passtime-" not in line}

    assert seen(launcher) == seen(PASSTIME)


def test_a_link_to_the_command_works_and_a_copy_says_what_is_wrong(launcher):
    Path("link").symlink_to(launcher[0])
    shutil.copy(launcher[0], "copy")
    assert subprocess.check_output(["./link", "--version"], text=True) == f"passtime {package.__version__}\n"
    copy = subprocess.run(["./copy"], capture_output=True, text=True)
    assert (copy.returncode, "Link to it" in copy.stderr) == (2, True)


def beside_own_modules(names):
    for name in names:
        write(f"{name}.py", f"open('loaded', 'a').write('{name} ')\nOWN = True")
    write("main.py", "import ast, os\nprint(ast.OWN, os.environ['PYTHONPATH'].split(':')[-1])")
    return os.environ | {"PYTHONPATH": "."}


def test_a_projects_own_modules_are_loaded_only_by_the_project(start):
    environment = beside_own_modules(SHADOWS + FATAL_TO_PYTHON_M * (start != PASSTIME))
    words = profiled(sys.executable, "main.py", start=start)
    result = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout, Path("loaded").read_text()) == (0, "True .\n", "ast ")
    assert "Saved profile.passtime" in result.stderr


def test_instrument_works_beside_a_projects_own_modules(start):
    write("a.c", "int one(void) { return 1; }")
    words = [*start, "instrument", "--", need("clang-19"), "-c", "a.c"]
    subprocess.run(words, env=beside_own_modules(SHADOWS), check=True)
    assert (b"__passtime_" in Path("a.o").read_bytes(), Path("loaded").exists()) == (True, False)


@pytest.mark.parametrize("as_module", [False, True])
def test_passtime_and_its_dependencies_may_be_only_on_the_python_path(as_module, folder):
    venv.create("bare")
    (site,) = folder.glob("bare/lib/*/site-packages")
    write(site / "click.py", "raise ImportError('an older version')")
    python = folder / "bare/bin/python"
    start = [python, "-m", "passtime"] if as_module else install_command("bare/bin", python)
    homes = [str(Path(module.__file__).parents[1]) for module in (package, click)]
    path = os.pathsep.join([".", *homes, sysconfig.get_path("platlib")])
    environment = beside_own_modules(SHADOWS) | {"PYTHONPATH": path}
    result = subprocess.run(profiled("true", start=start), env=environment, capture_output=True, text=True)
    assert (result.returncode, "Saved" in result.stderr) == (0, True), result.stderr


def test_a_reader_plug_in_may_be_only_on_the_python_path(start):
    write("site/toy-1.egg-info/PKG-INFO", "Name: toy\nVersion: 1")
    write("site/toy-1.egg-info/entry_points.txt", "[passtime.readers]\ntoy = toy_reader")
    write(
        "site/toy_reader.py",
        """
        clock, resolution_ns, nested = "wall", 1, True
        def recognises(head): return head.startswith(b"toy")
        def read(stream): return [(["toying"], 5, 1)]
        """,
    )
    words = [*start, "report", write("a.toy", "toy")]
    assert "toying" in subprocess.check_output(words, env=os.environ | {"PYTHONPATH": "site"}, text=True)


def test_a_compile_is_profiled_under_a_huge_stack_limit():
    write("a.c", PROGRAM)
    huge = "ulimit -s 100000000000"
    need_success("bash", "-c", huge)
    result = in_shell(f'{huge}; "$@"', *profiled(need("gcc"), "-c", "a.c"))
    assert (result.returncode, "Traceback" in result.stderr) == (0, False)
    assert "preprocessing" in by_name(report("profile.passtime")["passes"])


@pytest.mark.parametrize(
    "limit", ["-n 5", "-n 9", "-n 16", "-n 17", "-v 30000", "-v 60000", "-v 100000", "-d 20000", "-s 100"]
)
def test_under_a_tight_limit_the_command_runs_with_it_and_has_a_profile_or_a_warning(limit):
    flag, value = limit.split()
    result = in_shell(f'ulimit {limit}; "$@"', *profiled("bash", "-c", f"ulimit {flag}; exit 3"))
    assert (result.returncode, result.stdout, "Traceback" in result.stderr) == (3, f"{value}\n", False)
    assert os.path.exists("profile.passtime") != (f"`ulimit {flag}` leaves no room" in result.stderr)


def test_a_command_that_needs_all_the_processes_that_are_allowed_gets_them():
    # The limit does not bind root. Only the real user changes, so that this Python can still be read.
    unprivileged = ["--ruid=64123", "--bounding-set=-sys_admin,-sys_resource"]
    user = need_success("setpriv", *unprivileged, "true")[:-1] if os.geteuid() == 0 else []
    limited = [*user, need("prlimit"), "--nproc=1"]
    result = subprocess.run([*limited, *profiled("echo", "built")], capture_output=True, text=True)
    assert (result.returncode, result.stdout, "leaves no room" in result.stderr) == (0, "built\n", True)


@pytest.mark.parametrize(("command", "status"), [("./script", 5), ("./absent", 127), ("./data", 126)])
def test_without_room_for_passtime_the_statuses_are_still_a_shells(command, status):
    write("script", "exit 5").chmod(0o755)
    write("data", "")
    assert in_shell('ulimit -n 12; "$@"', *profiled(command)).returncode == status


@pytest.mark.parametrize(
    "line",
    [
        "git log -- x",
        "-o p git log -- x",
        "-op --timer=a:b --max-subjects 3 -- -x",
        *(
            f"{option.opts[-1]} git log -- x"
            for option in run_command.command.params
            if getattr(option, "is_flag", 0)
        ),
    ],
)
def test_without_room_for_passtime_the_same_words_are_the_command(line):
    parsed = run_command.command.make_context("run", line.split()).params["words"]
    assert limits.command_to_run(["run", *line.split()]) == list(parsed)


@pytest.mark.parametrize("is_named", [False, True])
def test_in_a_deleted_folder_the_command_runs_and_the_profile_is_saved(start, folder, is_named):
    words = [*start, "run", *["-o", folder / "p.passtime"] * is_named, "echo", "built"]
    environment = os.environ | {"TMPDIR": str(folder)}
    result = in_shell('mkdir gone; cd gone; rmdir ../gone; "$@"', *words, env=environment)
    (saved,) = folder.glob("*.passtime")
    assert (result.returncode, result.stdout, f"Saved {saved}" in result.stderr) == (0, "built\n", True)
    assert report(saved)["process_count"] == 1
