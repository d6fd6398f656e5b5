"""Whole reports, to the letter. After a deliberate change, run with UPDATE_GOLDEN=1 and read the diff."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from passtime.cli.main import main

from support.profiles import MS, add_process, example_build, profile_of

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
    compare(example_build(), tmp_path, REPORTS[name], name)


def compare(profile, folder, options, name):
    profile.save(folder / "build.passtime")
    arguments = ["report", str(folder / "build.passtime"), *options.split()]
    shown = CliRunner().invoke(main, arguments, env={"COLUMNS": None, "FORCE_COLOR": None}).stdout
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / name).write_text(shown, encoding="utf-8")
    assert shown == (GOLDEN / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["file", "header", "function"])
def test_a_report_on_c_plus_plus_reads_as_it_did(tmp_path, kind):
    rows = {
        "Frontend": 500 * MS,
        "Backend @function:_ZNSt6vectorISt4pairIilESaIS1_EE9push_backEOS1_": 300 * MS,
    }
    headers = {"lib.h": 10 * MS, "lib.h/detail.h": 20 * MS, "lib.h/detail.h/vector": 200 * MS}
    profile = profile_of(rows, tool="clang", file="src/a.cpp", headers=headers)
    add_process(profile, {"Frontend": 200 * MS}, tool="clang", file="src/b.cpp", headers={"vector": 150 * MS})
    compare(profile, tmp_path, f"--by {kind}", f"by-{kind}.txt")


def test_the_manual_shows_the_real_default_report():
    manual = Path(__file__).parents[2] / "docs" / "reports.md"
    assert (GOLDEN / "flat.txt").read_text(encoding="utf-8") in manual.read_text(encoding="utf-8")
