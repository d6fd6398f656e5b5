import csv
import io
import re

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.model.measures import ALLOCATION, TIME
from passtime.model.process import Run
from passtime.reports.formats import csv as csv_report
from passtime.reports.formats import markdown, text
from passtime.reports.formats.terminal import Terminal
from passtime.reports.humanize import percent
from passtime.reports.pages.budget import page
from passtime.reports.pages.budget_tables import tables

from support.profiles import MS, add_process, example_build, profile_named, profile_of

AWKWARD = ["f[abi:cxx11](int[i])", "[/include]", "a;b", "</script>", "=1+1", "a|b", "*x* `y` &amp; \\", "'q"]


def shown(profile, terminal=None, top=None, **query):
    result = budget(profile, Query(hide_wrappers=True, **query))
    return text.render(page(result, top), terminal or Terminal())


@pytest.mark.parametrize("by", [None, "file"])
def test_a_focus_on_a_stated_total_is_not_said_to_take_no_time(by):
    profile = profile_of({"A": 10 * MS}, stated={"phase": (8 * MS, 1)}, file="a.c")
    report = shown(profile, focus=("phase",), by=by)
    assert "Selected: the time inside phase." in report
    assert "only stated totals" in report
    assert "Headers" not in report


def test_the_fullest_default_report_fits_80_by_24():
    profile = add_process(
        example_build(),
        {f"{'a long name ' * 9}{n}": (n * 100_000 * MS, 10**9) for n in range(100)},
        tool="a-tool-with-a-long-name",
        stated={"Total": (10**15, 1)},
        counters={f"counter {n}": 10**n for n in range(15)},
        run=0,
        start_ns=0,
        end_ns=10**13,
        cpu_ns=10**15,
        waiting_ns=10**12,
    )
    profile.runs = [Run(command=("make", "argument " * 50))]
    profile.processes[2].warnings.clear()
    lines = shown(profile).splitlines()
    assert len(lines) <= 24
    assert max(map(cell_len, lines)) <= 80
    assert any("(98 more passes)" in line for line in lines)
    assert any(line.startswith("* A stated total") for line in lines)


@pytest.mark.parametrize("width", [40, 60, 80, 200])
@pytest.mark.parametrize("view", ["flat", "tree", "tasks", "processes"])
def test_no_line_is_wider_than_the_terminal(width, view):
    deep = "/".join(f"level {n}" for n in range(20))
    profile = add_process(example_build(), {"最適化" * 40: 9000 * MS, deep: 9000 * MS}, file="x" * 300)
    assert max(map(cell_len, shown(profile, Terminal(width), view=view).splitlines())) <= width


def test_names_are_not_markup_in_the_terminal():
    report = shown(profile_named(*AWKWARD), Terminal(colour=True))
    assert [name for name in AWKWARD if name not in report] == []


def test_a_name_cannot_send_commands_to_the_terminal():
    name = "\x1b[2J\n\x9b\u202e"
    profile = profile_of({name: 1}, tool=name, counters={name: 1}, warnings=[name])
    profile.runs = [Run(command=(name,))]
    report = shown(profile)
    assert r"\x1b[2J\n\x9b\u202e" in report
    assert not set(report) & set("\x1b\x9b\u202e")


def test_colour_adds_nothing_but_colour():
    coloured = shown(example_build(), Terminal(colour=True))
    assert "\x1b[" in coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == shown(example_build())


def test_an_ascii_terminal_gets_ascii():
    report = shown(profile_named("größe"), Terminal(encoding="ascii"))
    assert report.isascii()
    assert r"gr\xf6\xdfe" in report
    assert "####" in report


def test_a_huge_name_is_shortened_for_people_and_whole_in_csv():
    name = "start" + "x" * 100_000 + "end"
    result = budget(profile_named(name), Query())
    for report in (shown(profile_named(name)), markdown.render(page(result, None))):
        assert re.search(r"startx+\.\.\.x+end", report)
        assert len(report) < 1000
    assert name in csv_report.render(next(tables(result, None)))


def test_hundreds_of_warnings_are_cut_with_a_way_to_see_them():
    profile = profile_of({"A": 1}, warnings=[f"Doubt {n}." for n in range(300)])
    assert "295 more warnings. `--top 0`" in shown(profile)
    assert shown(profile, top=0).count("Doubt") == 300


def test_percentages_say_what_they_are_of_when_work_is_unknown():
    assert "% passes" in shown(profile_of({"A": 1}, unattributed_ns=None))
    only_totals = profile_of({}, stated={"HandOff": (88 * MS, 1)}, unattributed_ns=None)
    assert "%" not in shown(only_totals)
    assert re.search(r"% wall.*\n.* 0\.9%", shown(only_totals, wall_ns=10_100 * MS))


def test_a_markdown_reader_sees_each_name_as_it_is():
    source = markdown.render(page(budget(profile_named(*AWKWARD), Query()), None))
    tokens = MarkdownIt().enable("table").parse(source)
    starts = [at + 2 for at, token in enumerate(tokens) if token.type == "tr_open"][1:]
    cells = [[(part.type, part.content) for part in tokens[at].children] for at in starts]
    assert cells == [[("text", name)] for name in AWKWARD]


def test_csv_holds_no_formula_and_its_guard_can_be_undone():
    names = [*AWKWARD, "-O2", "@x", "+", 'a,"b"\nc', "x\ry"]
    source = csv_report.render(next(tables(budget(profile_named(*names), Query()), None)))
    cells = [row["name"] for row in csv.DictReader(io.StringIO(source, newline=""))]
    assert not [cell for cell in cells if cell[0] in "=+-@"]
    assert [cell.removeprefix("'") for cell in cells] == names


@pytest.mark.parametrize(
    ("spell", "figure", "words"),
    [
        (TIME.show, 0, "0 ns"),
        (TIME.show, 999_499, "999 us"),
        (TIME.show, 999_500, "1.00 ms"),
        (TIME.show, 9_996_000, "10.0 ms"),
        (TIME.show, 7200 * 10**9, "7,200 s"),
        (ALLOCATION.show, 1536, "1.50 KiB"),
        (percent, 0.0001, "<0.1%"),
    ],
)
def test_figures_are_rounded_without_misleading(spell, figure, words):
    assert spell(figure) == words


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "environment", "colour"),
    [
        (Screen(), {}, True),
        (Screen(), {"NO_COLOR": "1"}, False),
        (Screen(), {"TERM": "dumb"}, False),
        (io.StringIO(), {}, False),
        (io.StringIO(), {"FORCE_COLOR": "1"}, True),
        (None, {"FORCE_COLOR": "1"}, False),
    ],
)
def test_colour_is_for_terminals_that_want_it(monkeypatch, stream, environment, colour):
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.setenv(name, environment.get(name, ""))
    assert Terminal.of(stream).colour == colour
