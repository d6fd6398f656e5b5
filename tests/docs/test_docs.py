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

from support.running import EXAMPLES, need, run_script, write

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
    return [line for line in text.replace("\\\n", "").splitlines() if line.startswith("passtime ")]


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


@every_page
def test_commands_and_their_flags_exist(page):
    for line in commands(page, ("code_block", "code_inline")):
        command, words = main, shlex.split(line.partition(" -- ")[0], comments=True)[1:]
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        known = {"--help", *(flag for option in command.params for flag in option.opts)}
        assert {word.strip("[].") for word in words if re.match(r"\[?--\w", word)} <= known, line


@pytest.mark.parametrize(
    ("name", "printed"), [("timers.md", "'words': 2"), ("exports.md", "mycc"), ("blocks.md", "")]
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


@pytest.mark.slow
def test_the_guide_can_be_followed():
    need("gcc")
    pytest.importorskip("Cython")
    for name in ("setup.py", "tokens.pyx"):  # one module, for speed
        shutil.copy(EXAMPLES / "cython_build" / name, ".")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for line in commands(CHECKOUT / "docs/guide.md", ("code_block",)):
        quick = line.replace("--runs 5", "--runs 2")
        result = subprocess.run(quick, shell=True, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, line + result.stderr
        printed += result.stdout
    assert all(text in printed for text in ("tokens.c", "of work", "1 of 1 file"))
