import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support.running import PASSTIME, by_name, passtime, report, run, run_script, write

pytestmark = pytest.mark.usefixtures("folder")

TIMED = "import passtime\nwith passtime.timer('pass'): pass\n"


def test_the_command_keeps_its_streams_and_its_status():
    ran = run("sh", "-c", "cat; echo oops >&2; exit 5", input="hello")
    assert (ran.status, ran.stdout) == (5, "hello")
    assert ran.stderr.startswith("oops\n")
    assert any("failed with status 5" in text for text in ran.warnings)


def test_a_command_that_is_not_found_exits_with_127_and_keeps_the_old_profile():
    write("profile.passtime", "old")
    ran = run("no-such-compiler")
    assert (ran.status, ran.stderr) == (127, "passtime: error: no-such-compiler: command not found.\n")
    assert ran.path.read_text() == "old"


@pytest.mark.parametrize("command", [["make -C build/debug"], ["CC=/opt/cc", "make"]])
def test_a_command_that_needs_a_shell_is_told_so(command):
    ran = run(*command)
    assert ran.status == 127
    assert "sh -c" in ran.stderr


def test_an_output_that_cannot_be_written_is_refused_before_the_build():
    result = passtime("run", "-o", "missing/p", "--", "touch", "built")
    assert (result.returncode, Path("built").exists()) == (2, False)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_its_profile(send, number):
    write("slow.py", TIMED + "print(flush=True)\nimport time\ntime.sleep(60)")
    command = [*PASSTIME, "run", "--", sys.executable, "slow.py"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        send(process.pid, number)
    assert process.returncode == 128 + number
    assert by_name(report("profile.passtime")["passes"])["pass"]["count"] == 1


def test_a_run_without_passes_says_what_to_try():
    (warning,) = run(sys.executable, "-c", "import json").warnings
    assert "--timer" in warning


def test_hand_placed_timers_belong_to_the_script_or_module_unless_given_a_tool():
    write("tools/frontend.py", TIMED + "with passtime.timer('own', tool='llvm'): pass")
    write("backend/__main__.py", TIMED)
    ran = run("sh", "-c", f"{sys.executable} tools/frontend.py; {sys.executable} -m backend")
    passes = {(row["tool"], row["name"]) for row in ran.json["passes"]}
    assert {("frontend", "pass"), ("backend", "pass"), ("llvm", "own")} <= passes


def test_the_program_sees_the_same_python_as_without_passtime():
    write("mine/sitecustomize.py", "MARK = 'mine'")
    write("old.py", "import warnings\nwarnings.warn('old', stacklevel=2)")
    write(
        "probe.py",
        """
        import os, sys, sitecustomize
        print(sys.path, sitecustomize.MARK, os.environ.get("LC_CTYPE"), sys.gettrace(), os.listdir("/dev/fd"))
        print(sorted(name for name in {*sys.modules} - {*sys.builtin_module_names} if "passtime" not in name))
        import old
        import absent
        """,
    )
    environment = {"PYTHONPATH": "mine", "LANG": "C", "LC_ALL": "", "LC_CTYPE": ""}
    command = [sys.executable, "probe.py"]
    plain = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    ran = run(*command, env=environment)
    assert "probe.py:5: UserWarning" in plain.stderr
    assert ran.stdout == plain.stdout
    assert ran.stderr.startswith(plain.stderr)


def test_the_command_does_not_inherit_the_locale_that_python_chose_for_passtime():
    ran = run("sh", "-c", "echo $LC_CTYPE", env={"LANG": "C", "LC_ALL": "", "LC_CTYPE": "C"})
    assert ran.stdout == "C\n"


def test_it_attaches_where_passtime_is_not_installed_and_shows_no_dependency(folder):
    venv.create("bare")
    write("mycc.py", TIMED + "import importlib.util\nprint(importlib.util.find_spec('click'))")
    ran = run(folder / "bare/bin/python", "mycc.py")
    assert (ran.stdout, ran.counts["pass"]) == ("None\n", 1)


def test_it_follows_a_child_that_is_given_an_empty_environment():
    write("child.py", TIMED)
    ran = run_script("import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'], env={})")
    assert ran.counts["pass"] == 1


@pytest.mark.slow
def test_it_follows_pip_into_an_isolated_build():
    write(
        "pkg/pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    )
    write(
        "pkg/backend.py",
        """
        import importlib.util, zipfile
        def build_wheel(folder, *_, **__):
            assert importlib.util.find_spec("pytest") is None, "the build is not isolated"
            with zipfile.ZipFile(f"{folder}/a-1-py3-none-any.whl", "w") as wheel:
                wheel.writestr("a-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: a\\nVersion: 1\\n")
                wheel.writestr("a-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nTag: py3-none-any\\n")
            return "a-1-py3-none-any.whl"
        """,
    )
    ran = run(
        sys.executable, "-m", "pip", "wheel", "--no-index", "./pkg", flags=["--timer", "backend:build_wheel"]
    )
    assert ran.status == 0, ran.stderr
    assert ran.counts["build_wheel"] == 1


def test_record_works_under_run_and_takes_nothing_from_it():
    ran = run_script("""
        import passtime
        with passtime.timer("outer"):
            with passtime.record() as recording, passtime.timer("inner"):
                pass
        with passtime.timer("later"):
            recording.profile.save("own")
    """)
    own = report("own")
    assert ran.counts == {"outer": 1, "inner": 1, "later": 1}
    assert [by_name(own["passes"])[name]["count"] for name in ("outer", "inner")] == [0, 1]
    assert not any("last event" in text for text in own["warnings"])


def test_the_build_goes_on_when_the_spool_disappears():
    write("child.py", TIMED + "print('built')")
    ran = run("sh", "-c", f'rm -r "$PASSTIME_SPOOL"; {sys.executable} child.py')
    assert (ran.status, ran.stdout) == (0, "built\n")
    assert any("Nothing was recorded" in text for text in ran.warnings)


def test_a_signal_to_the_whole_group_reaches_the_command_once():
    write(
        "slow.py",
        """
        import signal, sys, time
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            print(flush=True)
            time.sleep(60)
        finally:
            time.sleep(1)
            print("cleaned up")
        """,
    )
    command = [*PASSTIME, "run", "--", sys.executable, "slow.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGTERM)
        assert process.stdout.read() == b"cleaned up\n"


def test_the_command_inherits_an_ignored_sigchld_and_its_status_is_still_known():
    code = "import signal, sys; sys.exit(3 + (signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN))"
    ran = run(sys.executable, "-c", code, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert ran.status == 4


def test_a_script_without_a_first_line_runs_as_in_a_shell():
    write("build", "echo built $1").chmod(0o755)
    assert run("./build", "all").stdout == "built all\n"


def test_the_profile_is_saved_although_the_build_makes_its_folder_again(folder):
    (folder / "out").mkdir()
    run("sh", "-c", "cd ..; rm -r out; mkdir out", cwd="out")
    assert report("out/profile.passtime")["process_count"] == 3
