"""Whole reports, to the letter. After a deliberate change, run with UPDATE_GOLDEN=1 and read the diff."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from passtime.cli.main import main

from support.profiles import example_build

GOLDEN = Path(__file__).parent / "golden"
REPORTS = {
    "flat.txt": "",
    "top.txt": "--top 3 --sort cumulative --show-wrappers",
    "tree.txt": "--view tree --top 6",
    "tasks.txt": "--view tasks",
    "processes.txt": "--view processes",
    "functions-of-a-pass.txt": "--by function --focus Optimize",
    "passes-of-a-function.txt": "--subject function=main",
    "callers.txt": "--callers Verify",
    "tree.md": "--view tree --format markdown",
    "tasks.csv": "--view tasks --format csv",
    "every-key.json": "--view processes --by file --callers Lex --top 1 --format json",
}


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_reads_as_it_did(tmp_path, name):
    example_build().save(tmp_path / "build.passtime")
    arguments = ["report", str(tmp_path / "build.passtime"), *REPORTS[name].split()]
    shown = CliRunner().invoke(main, arguments, env={"COLUMNS": None, "FORCE_COLOR": None}).stdout
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / name).write_text(shown, encoding="utf-8")
    assert shown == (GOLDEN / name).read_text(encoding="utf-8")


def test_the_manual_shows_the_real_default_report():
    manual = Path(__file__).parents[2] / "docs" / "reports.md"
    assert (GOLDEN / "flat.txt").read_text(encoding="utf-8") in manual.read_text(encoding="utf-8")
