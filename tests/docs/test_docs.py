"""The manual's examples run, and what it points to exists. Those for C and plug-ins are tested elsewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from passtime.cli.main import main

from support.repositories import Repository
from support.running import EXAMPLES, need, run_script, write
from support.tools import APT, skip

pytestmark = pytest.mark.usefixtures("folder")

CHECKOUT = EXAMPLES.parent
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    for token in MarkdownIt().enable("table").parse(page.read_text()):
        yield token
        yield from token.children or ()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands(page, kinds):
    text = "\n".join(token.content for token in tokens(page) if token.type in kinds)
    lines = (line.removeprefix("$ ") for line in text.replace("\\\n", "").splitlines())
    return [line for line in lines if line.startswith("passtime ")]


@every_page
def test_links_lead_somewhere(page):
    links = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    for link in filter(None, links):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert "://" in link or (target.exists() and (not anchor or anchor in anchors(target))), link


def test_the_readme_leads_to_every_page():
    linked = {token.attrs.get("href") for token in tokens(PAGES[0])}
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= linked


def test_pages_that_the_code_mentions_exist():
    folders = ("src", "tests", "benchmarks", "examples")
    suffixes = {".py", ".pyi", ".c", ".cpp", ".h", ".js", ".yml"}
    files = [path for folder in folders for path in (CHECKOUT / folder).rglob("*") if path.suffix in suffixes]
    mentions = [
        (path, *mention)
        for path in [CHECKOUT / "Makefile", *files]
        for mention in re.findall(r"\b(docs/[\w-]+\.md)(?:#([\w-]+))?", path.read_text(errors="replace"))
    ]
    assert mentions
    for path, name, anchor in mentions:
        page = CHECKOUT / name
        assert page.exists() and (not anchor or anchor in anchors(page)), f"{path}: {name}"


@every_page
def test_commands_and_their_flags_exist(page):
    for line in commands(page, ("code_block", "code_inline", "fence")):
        command, words = main, shlex.split(line.partition(" -- ")[0], comments=True)[1:]
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        known = {"--help", *(flag for option in command.params for flag in option.opts)}
        assert {word.strip("[].") for word in words if re.match(r"\[?--\w", word)} <= known, line


@pytest.mark.parametrize(
    ("name", "printed"), [("timers.md", "'words': 2"), ("reports.md", "mycc"), ("blocks.md", "")]
)
def test_python_examples_run(name, printed):
    run_script("import passtime\nwith passtime.timer('parse'): pass")
    examples = [token.content for token in tokens(CHECKOUT / "docs" / name) if token.info == "python"]
    assert examples
    for example in examples:
        result = subprocess.run(
            [sys.executable, write("example.py", example)], capture_output=True, text=True
        )
        assert (result.returncode, printed in result.stdout) == (0, True), result.stderr


def shell(line, folder="."):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
    print("$", line, result.stdout, result.stderr, sep="\n")
    return result


def follow(tutorial):
    """Runs the `$` lines of a page in turn. Gives what each printed, and those that failed."""
    text = "".join(token.content for token in tokens(CHECKOUT / "docs" / tutorial) if token.info == "console")
    printed, failed = {}, []
    for line in re.findall(r"^\$ (.*)", text.replace("\\\n", ""), re.MULTILINE):
        result = shell(line)
        if result.returncode and "pip install" in line:
            pytest.skip("needs a package index that pip can reach")
        printed[line] = result.stdout
        if result.returncode:
            failed.append(line)
    return printed, failed


def output(printed, words):
    return next(text for line, text in printed.items() if words in line)


@pytest.mark.slow
def test_a_build_can_be_sped_up_as_the_tutorial_says():
    for program in ("clang++-19", "cmake", "ninja"):
        need(program)
    if not Path("/usr/src/googletest").is_dir():
        skip("googletest's sources are not installed", f"{APT} googletest")
    printed, failed = follow("speed-up-a-build.md")
    assert failed == []
    assert "Precompile" in output(printed, "passtime advise")
    assert "gtest/gtest.h" in output(printed, "passtime report")
    assert "gtest-all.cc" in output(printed, "passtime whatif")
    assert any(Path("build").rglob("*.[gp]ch"))
    assert "PASSED" in output(printed, "build/googletest/sample1_unittest")


@pytest.mark.slow
def test_a_slowdown_can_be_found_as_the_tutorial_says():
    need("valgrind")
    printed, failed = follow("keep-a-compiler-fast.md")
    assert [line.split()[1] for line in failed] == ["bench", "history"]
    assert "Cython.Compiler.Builtin" in output(printed, "--by import")
    assert "init_builtin_exceptions" in output(printed, "--by code")
    assert output(printed, "--fail-above").startswith("Failed")
    assert "3.3.2" in output(printed, "history check")

    upgrade = clone_of_releases("clone")
    (line,) = commands(CHECKOUT / "docs" / "keep-a-compiler-fast.md", ("code_block",))
    result = shell(line.replace("/path/to", str(Path.cwd())), "clone")
    assert (result.returncode, upgrade[:7] in result.stdout.splitlines()[0]) == (0, True)


def clone_of_releases(folder):
    """A short history of Cython from the tutorial's two releases. Gives the commit between them."""
    clone = Repository(folder)

    def commit(release):
        clone.git("rm", "-rq", "--ignore-unmatch", ".")
        shutil.copytree(release, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        clone.git("add", ".")
        return clone.commit(release)

    clone.git("tag", "3.0.12", commit("old"))
    upgrade = commit("new")
    clone.git("tag", "3.3.0", clone.commit())
    return upgrade
