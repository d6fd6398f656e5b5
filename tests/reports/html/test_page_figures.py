"""The page's figures are the JSON's, and it says what it leaves out."""

import os
import pty
import random
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from passtime.analysis.budget.passes_by_subject import Crossing, KindCrossing
from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.model.measures import TIME
from passtime.model.profile import Profile
from passtime.reports.humanize import percent

from support.browser import html_of, saved
from support.profiles import MS, add_process, example_build, profile_named, profile_of, profiles, quick
from support.running import PASSTIME, by_name, passtime, report

TRACES = Path(__file__).parents[2] / "samples" / "clang-time-trace"
BUILD = [TRACES / "build19", TRACES / "clang19-words-O2.json"]
FIGURES = ("name", "flat_ns", "cumulative_ns", "count")


def figures(rows, keys=FIGURES):
    return sorted((tuple(row.get(key) for key in keys) for row in rows), key=repr)


def every_row(reader):
    while reader.find(".more:not([hidden])").count():
        reader.click("Show more")
    return reader.rows()


@pytest.mark.slow
def test_every_table_of_a_real_build_equals_the_json(visit):
    reader, data = visit(html_of("report", *BUILD)), report(*BUILD, "--view", "processes")
    assert reader.figures()["work"] == TIME.show(data["work_ns"])
    assert reader.page.locator(".warning").all_text_contents() == data["warnings"]
    assert figures(every_row(reader.tab("Passes"))) == figures(data["passes"])
    keys = ("pid", "start_ns", "end_ns", "work_ns")
    assert figures(every_row(reader.tab("Processes")), keys) == figures(data["processes"], keys)
    for kind in ("file", "header", "template", "template-set", "function"):
        rows = every_row(reader.tab(f"{kind.replace('-', ' ').capitalize()}s"))
        assert figures(rows) == figures(report(*BUILD, "--by", kind)["subjects"]), kind


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [["--focus", "Optimize"], ["--hide", "Verify"], ["--rename", "Opt*=O"], ["--subject", "function=main"]],
)
def test_a_selection_applies_as_it_does_to_the_json(visit, flags):
    arguments = [saved(example_build()), *flags]
    reader, data = visit(html_of("report", *arguments)), report(*arguments, "--by", "function")
    assert reader.traces()[0]["values"][0] == (data["selected_ns"] or data["work_ns"])
    assert figures(reader.tab("Passes").rows()) == figures(data["passes"])
    assert figures(reader.tab("Functions").rows()) == figures(data["subjects"])


@pytest.mark.slow
def test_figures_are_spelled_as_in_the_terminal(visit):
    times = [1, 999, 1125, 1375, 9995, 99_950, 999_499, 999_500, 12_250_000, 100_500_000, 1234 * 10**9]
    reader = visit(html_of("report", saved(profile_of({str(ns): ns for ns in times}))))
    shown = {row["name"]: (row["flat_ns"], row["share"]) for row in reader.tab("Passes").rows(exact=False)}
    assert shown == {str(ns): (TIME.show(ns), percent(ns / sum(times))) for ns in times}


@quick
@given(profiles(), st.sampled_from(["function", "template", "file"]), st.sampled_from([(), ("B",)]))
def test_the_subjects_of_a_pass_are_those_that_focusing_on_it_gives(profile, kind, hide):
    query = Query(by=kind, hide=hide)
    add_process(profile, {"A @function:f/template:t/file:a.c": 1})
    selection = Selection(profile, query)
    crossing = KindCrossing(Crossing(selection), kind)
    for row in budget(profile, query).passes:
        focused = budget(profile, replace(query, focus=(f"{row.tool}:{row.name}",))).subjects
        found, _ = crossing.subjects_of(selection.names.pass_label(row.tool, row.name), 99)
        assert dict(found) == {each.name: each.flat_ns for each in focused if each.flat_ns}


@pytest.mark.slow
def test_top_keeps_the_leaders_by_each_measure_and_says_what_is_left_out(visit):
    rows = {"Outer": 1, **{f"Outer/p{n}": n * MS for n in range(1, 20)}}
    reader = visit(html_of("report", saved(profile_of(rows)), "--top", 3))
    assert "17 of 20 passes" in reader.page.locator("#left-out").inner_text()
    assert reader.click("Outer").texts(".inside th")[-1] == "(left out)"
    assert reader.tab("Passes").names() == ["p19", "p18", "Outer"]


@pytest.mark.slow
def test_a_huge_profile_gives_a_page_under_10_mb_even_if_its_names_do_not_compress(visit):
    chooser, profile = random.Random(0), Profile()
    for kind in ("function", "module", "rule"):
        add_process(profile, {f"Run @{kind}:{chooser.randbytes(1000).hex()}": n + 1 for n in range(2500)})
    path = html_of("report", saved(profile))
    assert path.stat().st_size < 10_000_000
    reader = visit(path)
    assert "of 2,500 modules" in reader.page.locator("#left-out").inner_text()
    assert reader.tab("Modules").rows()[0]["flat_ns"] == 2500
    assert by_name(reader.tab("Passes").rows())["Run"]["flat_ns"] == 3 * sum(range(2501))


@pytest.mark.slow
def test_a_name_is_whole_or_the_page_says_that_it_was_cut(visit):
    names = ["a" * 10_000, "b" * 10_001]
    profile = saved(profile_of({f"Run @function:{name}": MS for name in names}))
    reader = visit(html_of("report", profile)).tab("Functions")
    assert [name in reader.names() for name in names] == [True, False]
    assert "1 name of over 10,000 characters" in reader.page.locator("#cut").inner_text()
    reader = visit(html_of("report", profile, "--top", 0)).tab("Functions")
    assert (sorted(reader.names()), reader.page.locator("#cut").count()) == (names, 0)


def test_the_same_profile_gives_the_same_bytes(folder):
    assert html_of("report", *BUILD).read_bytes() == html_of("report", *BUILD).read_bytes()


def test_the_page_does_not_depend_on_which_file_was_read_first(folder):
    for index, path in enumerate(BUILD):
        passtime("merge", path, "-o", f"part{index}")
    pages = []
    for parts in (["part0", "part1"], ["part1", "part0"]):
        passtime("merge", *parts, "-o", "whole")
        pages.append(html_of("report", "whole").read_bytes())
    assert len(set(pages)) == 1


def test_a_page_is_not_poured_into_a_terminal(folder):
    command = [*PASSTIME, "report", saved(profile_named("A")), "--format", "html"]
    screen, terminal = pty.openpty()
    result = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, text=True, timeout=120)
    os.close(screen)
    os.close(terminal)
    assert (result.returncode, "-o report.html" in result.stderr) == (2, True)
    assert passtime(*command[len(PASSTIME) :]).stdout.startswith("<!doctype html>")
