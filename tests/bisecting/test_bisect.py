"""`passtime bisect` on real repositories, with a compiler in C that gcc builds."""

import fcntl
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import passtime as package

from support.repositories import Repository
from support.running import PASSTIME, by_name, need, passtime, write

INCLUDE = Path(package.__file__).parent / "include"
SUBJECT = "Inline \x1b[2J<b>more</b> | *often*"
COMPILER = """
    #define PASSTIME_IMPLEMENTATION
    #include "passtime.h"
    #include "rounds.h"
    static void work(long rounds) { for (volatile long at = 0; at < rounds; at++) {} }
    static void parse(void) { PASSTIME_SCOPE("parse"); work(100000); }
    static void optimise(void) { PASSTIME_SCOPE("optimise"); work(ROUNDS); }
    int main(void) { parse(); optimise(); return 0; }
"""
FAST, SLOW, BROKEN = "#define ROUNDS 100000", "#define ROUNDS 20000000", "#error no"


class Project(Repository):
    def history(self, *headers):
        """A commit for each version of the header. They are in `commits`."""
        self.commits = [
            self.commit(SUBJECT, {"src/cc.c": COMPILER, "src/rounds.h": f"{header} // {at}"})
            for at, header in enumerate(headers)
        ]

    def words(self, *flags, before=":", target="optimise"):
        build = (
            f"git rev-parse HEAD >>{self.folder.parent}/built; {before}; {need('gcc')} -I{INCLUDE} cc.c -o cc"
        )
        options = ["--pass", target, "--build", build, "--clock", "cpu", *flags]
        return ["bisect", self.commits[0], "main", *options, "--", "./cc"]

    def bisect(self, *flags, env=None, **options):
        return passtime(*self.words(*flags, **options), cwd=self.folder / "src", env=env)

    def built(self):
        """The places of the commits that were built since it was last asked."""
        log = self.folder.parent / "built"
        commits = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return list(map(self.commits.index, commits))


@pytest.fixture
def project(folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    return Project("project")


def every_file(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_it_names_the_commit_and_its_passes_and_leaves_the_users_repository_alone(project, folder):
    project.history(FAST, FAST, FAST, BROKEN, FAST, SLOW, SLOW, SLOW)
    write(project.folder / "src/rounds.h", "not committed")
    write(folder / "hooks/post-checkout", f"#!/bin/sh\ntouch {folder}/hooked").chmod(0o755)
    write(folder / "settings", f"[core]\nhooksPath = {folder}/hooks")
    as_in_a_hook = {"GIT_DIR": project.folder / ".git", "GIT_WORK_TREE": project.folder}
    environment = as_in_a_hook | {"GIT_CONFIG_GLOBAL": folder / "settings"}
    before = every_file(project.folder)

    def bisect(*flags):
        return project.bisect(*flags, before="git tag -f made-by-the-build", env=environment)

    result = bisect("--format", "json")
    data = json.loads(result.stdout)
    assert (result.returncode, data["commit"], data["subject"]) == (0, project.commits[5], SUBJECT)
    row = by_name(data["passes"])["optimise"]
    assert (row["verdict"], data["ratio"]) == ("slower", pytest.approx(row["new_ns"] / row["base_ns"], 1e-3))
    assert [each["commit"] for each in data["skipped"]] == [project.commits[3]]
    assert (every_file(project.folder), (folder / "hooked").exists()) == (before, False)
    built = project.built()
    assert (len(built), list(folder.glob("cache/**/cc.c"))) == (len(set(built)), [])

    text, markdown = bisect(), bisect("--format", "markdown")
    assert text.stdout.startswith(f"Commit {project.commits[5][:12]} made optimise slower.\n")
    assert "Inline \\x1b[2J<b>more</b>" in text.stdout
    assert r"\<b\>more\</b\> \| \*often\*" in markdown.stdout
    assert "\x1b" not in result.stderr + text.stdout + markdown.stdout
    assert project.built() == []


@pytest.mark.slow
def test_instructions_find_half_a_percent_with_one_run_a_commit(project, folder):
    need("valgrind")
    project.history(*(f"#define ROUNDS {rounds}" for rounds in [2_000_000] * 3 + [2_010_000] * 2))
    data = json.loads(project.bisect("--clock", "instructions", "--format", "json").stdout)
    assert (data["commit"], data["ratio"]) == (project.commits[3], pytest.approx(1.005, abs=1e-4))
    passes = by_name(data["passes"])
    assert (passes["optimise"]["verdict"], passes["parse"]["verdict"]) == ("slower", "no change")
    assert (passes["optimise"]["new_ns"], passes["optimise"]["new_instructions"] > 2_010_000) == (None, True)
    assert len(list(folder.glob("cache/**/*.passtime"))) == 4 + 2  # the last two confirm


@pytest.mark.slow
def test_a_range_is_reported_as_one(project):
    project.history(FAST, BROKEN, SLOW)
    result, data = project.bisect(), json.loads(project.bisect("--format", "json").stdout)
    assert (result.returncode, result.stdout.split("\n")[0]) == (1, "One of 2 commits made optimise slower.")
    assert (data["commit"], data["ratio"], data["candidates"]) == (None, None, project.commits[1:])


@pytest.mark.slow
def test_it_follows_a_merge_into_its_branch(project):
    project.history(FAST)
    project.git("switch", "-qc", "topic")
    culprit = project.commit(files={"src/rounds.h": SLOW})
    project.commit()
    project.git("switch", "-q", "main")
    project.commit()
    merge = project.merge("topic")
    printed = project.bisect().stdout
    assert f"Commit {culprit[:12]}" in printed
    assert f"came in with the merge {merge[:12]}" in printed


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_same_command_resumes_and_repeats_no_run(project, folder, number):
    project.history(FAST, SLOW, SLOW)
    middle = project.commits[1]
    pause = f"if [ $(git rev-parse HEAD) = {middle} ] && mkdir {folder}/paused; then sleep 600; fi"
    words = project.words("--format", "json", before=pause)
    with subprocess.Popen([*PASSTIME, *words], cwd=project.folder / "src", process_group=0) as first:
        while not (folder / "paused").exists() and first.poll() is None:
            time.sleep(0.02)
        os.killpg(first.pid, number)
    assert first.returncode == {signal.SIGINT: 130, signal.SIGTERM: 143, signal.SIGKILL: -9}[number]
    finished = {path: path.read_bytes() for path in folder.glob("cache/**/*.passtime")}
    data = json.loads(passtime(*words, cwd=project.folder / "src").stdout)
    assert (data["commit"], data["skipped"], len(finished) >= 10) == (middle, [], True)
    assert {path: path.read_bytes() for path in finished} == finished


@pytest.mark.slow
def test_ends_that_show_no_slowdown_are_all_that_is_built_and_restart_builds_them_again(project):
    project.history(SLOW, SLOW, FAST)
    for flags, built in (([], [0, 2]), ([], []), (["--restart"], [0, 2])):
        result = project.bisect(*flags)
        assert (result.returncode, project.built()) == (1, built)
        assert result.stdout.startswith("Nothing to find: optimise is faster in BAD than in GOOD.")


def test_an_end_that_does_not_build_is_an_error_with_the_builds_output_and_is_tried_again(project):
    project.history(BROKEN, SLOW)
    for _ in range(2):
        result = project.bisect()
        assert (result.returncode, "#error no" in result.stderr, project.built()) == (2, True, [0])


def test_a_misspelled_pass_is_an_error_that_suggests_the_name(project):
    project.history(FAST, SLOW)
    result = project.bisect(target="optimize")
    assert (result.returncode, "Did you mean 'optimise'?" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nope", "main", "--", "true"], "nope: git knows no such commit"),
        (["main~", "main", "--", "./untracked"], "only what git tracks"),
        (["main~", "main", "--keep", "untracked", "--", "true"], "--keep names another folder"),
    ],
)
def test_bad_input_gives_a_clear_error(project, words, message):
    project.history(FAST, SLOW)
    write(project.folder / "untracked", "#!/bin/sh").chmod(0o755)
    result = passtime("bisect", *words, cwd=project.folder)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_outside_a_repository_it_says_so(folder):
    need("git")
    result = passtime(
        "bisect", "a", "b", "--", "true", env={"GIT_CEILING_DIRECTORIES": folder.parent, "LC_ALL": "C"}
    )
    assert (result.returncode, "not a git repository" in result.stderr) == (2, True)


def test_two_searches_cannot_share_a_folder(project, folder):
    project.history(BROKEN, SLOW)
    project.bisect()
    (lock,) = folder.glob("cache/**/lock")
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another `passtime bisect` is using it" in project.bisect().stderr
