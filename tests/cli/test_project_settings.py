import json
import sys

import pytest

from support.plugins import COMPILE, COMPILED, PASSES, TABLE, install_compiler
from support.running import adds_up, by_name, passtime, report, run, write

pytestmark = pytest.mark.usefixtures("folder")


@pytest.fixture
def ran(folder):
    """A run in a project with the manual's table."""
    write("pyproject.toml", TABLE)
    return run(sys.executable, "-c", COMPILE, env=install_compiler())


def counts(data):
    return {row["name"]: row["count"] for row in data["passes"] if row["tool"] == "mycc"}


def test_the_manuals_table_shapes_the_closing_report_and_says_so(ran):
    assert "Folding" in ran.stderr and "Parse" in ran.stderr and "verify" not in ran.stderr
    assert "pyproject.toml renamed 2 passes and hid 1 pass; see --no-config." in ran.stderr
    assert "Added 1 timer from pyproject.toml" in ran.stderr


def test_report_uses_the_nearest_table_in_every_format(ran, monkeypatch):
    monkeypatch.chdir("site/mycc")
    data = report(ran.path)
    assert (counts(data), data["config"]) == ({"Folding": 4, "Parse": 1}, "../../pyproject.toml")
    assert adds_up(data)
    assert "renamed 2 passes" in passtime("report", ran.path, "--format", "csv").stderr
    write("../pyproject.toml", '[project]\nname = "nearer"')
    assert counts(report(ran.path)) == PASSES | {"Parse": 1}


def test_no_config_switches_the_table_off(ran):
    data = report(ran.path, "--no-config")
    assert (counts(data), data["config"]) == (PASSES | {"Parse": 1}, None)
    plain = run(sys.executable, "-c", COMPILE, env=install_compiler(), flags=["--no-config"])
    assert "verify" in plain.stderr and "Parse" not in plain.stderr and "pyproject" not in plain.stderr


def test_flags_add_to_the_table_and_win_over_it(ran):
    flags = ["--timer", "mycc.parser:parse=Mine", "--timer", "mycc:build"]
    more = run(sys.executable, "-c", COMPILE, env=install_compiler(), flags=flags)
    data = report(more.path, "--rename", "fold-branches=Branches", "--hide", "build")
    assert counts(data) == {"Folding": 2, "Branches": 2, "Mine": 1}


def test_asking_for_a_pass_that_the_table_hid_or_renamed_is_no_dead_end(ran):
    assert counts(report(ran.path, "--focus", "verify")) == {"verify": 2}
    result = passtime("report", ran.path, "--focus", "fold-branches")
    assert result.returncode == 2
    assert "pyproject.toml renames 'fold-branches' to 'Folding'" in result.stderr


def test_rules_that_match_nothing_do_not_nag():
    write("pyproject.toml", TABLE.replace("timer = [", 'timer = ["__main__:absent", '))
    write("other.py", "import passtime\nwith passtime.timer('other'): pass")
    other = run(sys.executable, "other.py")
    assert (other.warnings, other.json["config"]) == ([], None)


def test_a_timer_whose_function_is_gone_gets_a_warning():
    write("pyproject.toml", '[tool.passtime]\ntimer = ["mycc.parser:prase"]')
    (warning,) = run(sys.executable, "-c", COMPILE, env=install_compiler()).warnings
    assert "[tool.passtime]" in warning and "mycc.parser has no function prase" in warning


@pytest.mark.slow_after_first
@pytest.mark.parametrize("switch", [[], ["--no-config"]])
@pytest.mark.parametrize(
    "command",
    [
        ["bench", "--runs", "1", f"{sys.executable} main.py"],
        ["scale", "--runs", "1", "--sizes", "1,2", "--", sys.executable, "main.py", "{n}"],
    ],
    ids=["bench", "scale"],
)
def test_commands_that_repeat_builds_use_the_tables_timers(command, switch):
    write("pyproject.toml", TABLE)
    write("main.py", COMPILE)
    result = passtime(command[0], "--format", "json", *switch, *command[1:], env=install_compiler())
    assert ("Parse" in by_name(json.loads(result.stdout)["passes"])) == (not switch)


def test_verify_checks_the_build_with_the_tables_timers():
    write("pyproject.toml", '[tool.passtime]\ntimer = ["leaky:depth"]')
    write("leaky.py", "import inspect\ndef depth(): return len(inspect.stack())")
    build = [sys.executable, "-c", "import leaky; print(leaky.depth(), file=open('out', 'w'))"]
    assert passtime("verify", "--outputs", "out", "--", *build).returncode == 1
    assert passtime("verify", "--outputs", "out", "--no-config", "--", *build).returncode == 0


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[tool.passtime]\ntimers = []", "Unknown key `timers`. The keys are timer, hide, rename"),
        ('[tool.passtime]\nhide = "verify"', "at `hide`"),
        ("[tool.passtime]\nhide = [1]", "at `hide[0]`"),
        ('[tool.passtime]\nrename = ["a"]', "in `rename`, 'a' is not of the form OLD=NEW"),
        ('[tool.passtime]\ntimer = ["a"]', "in `timer`, 'a' is not of the form MODULE:QUALNAME"),
        ("[tool]\npasstime = 1", "got `int`"),
    ],
)
def test_a_malformed_table_is_an_error_before_anything_is_built(text, fault):
    write("pyproject.toml", text)
    refused = run("echo", "built")
    assert (refused.status, refused.stdout) == (2, "")
    assert refused.stderr.startswith("passtime: error: pyproject.toml: [tool.passtime]: ")
    assert fault in refused.stderr


def test_a_syntax_error_beside_the_table_stops_report_but_not_a_build():
    write("pyproject.toml", f"{TABLE}[project\n")
    built = run(sys.executable, "-c", COMPILE, env=install_compiler())
    assert (built.status, built.stdout) == (0, COMPILED)
    assert any("without its rules" in text for text in report(built.path, "--no-config")["warnings"])
    result = passtime("report", built.path)
    assert result.returncode == 2
    assert "pyproject.toml" in result.stderr and "line 5" in result.stderr


@pytest.mark.parametrize(
    "data", [b"[project", b'dependencies = ["passtime"', b"\xff passtime", b"tool = 'passtime'"]
)
def test_a_broken_file_without_the_table_is_ignored(folder, data):
    (folder / "pyproject.toml").write_bytes(data)
    built = run(sys.executable, "-c", COMPILE, env=install_compiler())
    assert (built.status, built.counts, built.warnings) == (0, PASSES, [])
