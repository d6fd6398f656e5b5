"""The pages of `compare`, `bench`, `history show`, `scale` and `blocks`."""

import json
import sys
from itertools import combinations
from pathlib import Path

import pytest

from passtime import history as database
from passtime.analysis.decisions.samples import sample

from support.browser import MARKUP, html_of, saved
from support.profiles import MS, profile_of
from support.running import EXAMPLES, by_name, need, passtime, run, write


def json_of(*arguments):
    return json.loads(passtime(*arguments, "--format", "json").stdout)


def inputs_of(reader):
    return reader.page.locator(".inputs :is(dt, dd)").all_text_contents()


def two_sides():
    for turn in range(6):
        saved(profile_of({"Parse": (100 + turn) * MS, "Emit": (50 + turn) * MS}), f"a{turn}.passtime")
        saved(profile_of({"Parse": (100 + turn) * MS, "Emit": (80 + turn) * MS}), f"b{turn}.passtime")
    return "a?.passtime", "b?.passtime"


def test_a_comparison_plots_the_intervals_of_the_json(visit):
    sides = two_sides()
    reader, expected = visit(html_of("compare", *sides)), by_name(json_of("compare", *sides)["passes"])
    keys = ("base_ns", "new_ns", "verdict")
    assert {row["name"]: [row[key] for key in keys] for row in reader.rows()} == {
        name: [row[key] for key in keys] for name, row in expected.items()
    }
    slower = reader.traces()[0]
    change, whiskers = slower["x"][-1], slower["error_x"]
    drawn = [(change - whiskers["arrayminus"][-1]) * MS, (change + whiskers["array"][-1]) * MS]
    assert (change, drawn) == (30, pytest.approx(expected["Emit"]["interval_ns"]))
    assert reader.point_at(reader.find(".point").first).tooltip("Emit")[1] == "52.5 ms to 82.5 ms: slower"
    assert reader.traces(1)[0]["x"] == [30]
    chart = reader.find(".chart").nth(1)
    outer, tick = chart.bounding_box(), chart.locator(".xtick text").first.bounding_box()
    assert tick["y"] + tick["height"] <= outer["y"] + outer["height"]
    assert reader.click("Percent").traces()[0]["x"][-1] == pytest.approx(100 * 30 / 52.5)


@pytest.mark.slow
def test_a_new_and_a_vanished_pass_among_many_show_at_a_glance_on_a_phone(visit):
    for turn in range(6):
        for side, own, factor in (("a", "Gone", 1), ("b", "Fresh", 2)):
            times = {f"p{n}": (100 * factor + turn) * MS for n in range(122)}
            saved(profile_of({**times, own: 25 * MS}), f"{side}{turn}.passtime")
    reader = visit(html_of("compare", "a?.passtime", "b?.passtime"), width=390)
    assert inputs_of(reader) == ["base", "a?.passtime", "new", "b?.passtime"]
    assert sorted(row.split() for row in reader.find(".cards tr").all_inner_texts()) == [
        ["new", "Fresh", "+25.0", "ms", "+0.2%"],
        ["vanished", "Gone", "-25.0", "ms", "-0.2%"],
    ]
    assert {"Fresh (new)", "Gone (vanished)"} < {
        text.strip() for text in reader.click("Percent").texts(".ytick")
    }
    assert "22 of 124 passes" in reader.texts(".hint")[0]
    assert (
        reader.follow(".cards", "Gone").find(".row:has([aria-expanded=true])").inner_text().count("-100.0%")
        == 1
    )
    assert reader.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_failed_gate_still_writes_its_page(visit):
    result = passtime("compare", *two_sides(), "--fail-above", 5, "--format", "html", "-o", "page.html")
    assert result.returncode == 1
    assert "Failed: slower" in visit(Path("page.html").absolute()).page.locator(".verdict").inner_text()


def test_a_comparison_has_a_tab_for_subjects_and_one_for_counters(visit):
    sides = [
        saved(
            profile_of({f"Opt @function:{MARKUP[1]}": (MS, n)}, counters={"spills": 1000 * n}),
            f"{n}.passtime",
        )
        for n in (1, 5)
    ]
    reader = visit(html_of("compare", *sides, "--by", "function", "--measure", "count"))
    assert f"Higher: {MARKUP[1]} (+400.0%)." in reader.page.locator(".verdict").inner_text()
    (row,) = reader.rows(exact=False)
    assert (row["name"], row["new_ns"], row["verdict"]) == (MARKUP[1], "5", "higher")
    assert reader.tab("Passes").names() == ["Opt"]
    assert reader.tab("Counters").rows() == [
        {"name": "spills", "base": 1000, "new": 5000, "difference": 4000, "change": 4}
    ]


def test_bench_of_one_command_plots_means(visit):
    reader = visit(html_of("bench", f"{sys.executable} -c pass", "--runs", 2))
    assert (reader.figures()["runs"], reader.texts("h2")) == ("2", ["Mean flat time"])
    assert inputs_of(reader) == ["command", f"{sys.executable} -c pass"]
    assert reader.find(".xerror").count() == len(reader.rows()) > 0


def test_a_history_plots_the_range_of_runs_and_marks_the_step(visit):
    for commit in range(12):
        for offset in (-2, 0, 2):
            times = {"Parse": (100 + offset) * MS, "Emit": ((50 if commit < 6 else 75) + offset) * MS}
            database.add("passtime.db", MARKUP[0], f"<b>{commit}</b>", "host", sample(profile_of(times)))
    reader = visit(html_of("history", "show"))
    assert (reader.figures()["series"], reader.names()) == (MARKUP[0], ["(work)", "Emit", "Parse"])
    (emit,) = reader.traces(1)
    assert (emit["y"], emit["error_y"]["array"]) == ([50] * 6 + [75] * 6, [2] * 12)
    assert reader.rows(exact=False)[1]["step"] == "+50.0% at <b>6</b>"
    assert reader.texts(".xtick text")[0] == "<b>0</b>"
    assert reader.open_row("Parse").find(".detail .point").count() == 12


def test_a_history_lists_every_step_of_a_pass_at_commits_that_can_be_told_apart(visit):
    for day in range(1, 19):
        times = {"Emit": (100 if day < 7 else 130 if day < 13 else 123.5) * MS}
        run = sample(profile_of({name: round(ns) for name, ns in times.items()}))
        database.add("passtime.db", "s", f"nightly-2026-03-{day:02}", "host", run)
    reader = visit(html_of("history", "show"))
    assert reader.texts("tbody tr:last-child :is(.worse, .better)") == [
        "+30.0% at nightly-2026-03-07",
        "-5.0% at nightly-2026-03-13",
    ]
    ticks = reader.find(".chart").first.locator(".xtick text").all_text_contents()
    assert ticks[0] == "nightly-2026-03-01" != ticks[1]
    steps = [line.split() for line in passtime("history", "show", "--pass", "Emit").stdout.splitlines()]
    assert [(words[0], words[-1]) for words in steps if words and words[0].startswith("nightly")] == [
        ("nightly-2026-03-07", "+30.0%"),
        ("nightly-2026-03-13", "-5.0%"),
    ]
    assert inputs_of(reader) == ["database", "passtime.db"]


def test_scale_plots_each_run_with_the_fit_and_its_interval(visit):
    write("cc.py", "import sys, passtime\nwith passtime.timer('sum'): sum(range(int(sys.argv[1]) ** 2))")
    command = ["--", sys.executable, "cc.py", "{n}"]
    reader = visit(html_of("scale", "--sizes", "100,300,900", "--runs", 2, command=command))
    assert inputs_of(reader) == ["command", f"{sys.executable} cc.py '{{n}}'"]
    row = by_name(reader.rows())["sum"]
    *_, low, high, _, fit, runs = (
        reader.open_row("sum").find(".detail .chart").evaluate("(chart) => chart.data")
    )
    assert sorted(runs["x"]) == [100, 100, 300, 300, 900, 900]
    assert fit["y"][-1] / fit["y"][0] == pytest.approx(9 ** row["exponent"])
    assert low["y"][-1] <= fit["y"][-1] <= high["y"][-1]


@pytest.fixture
def counted(folder):
    source = (EXAMPLES / "blocks" / "sort.c").read_text()
    write("sort.c", source.replace("{\n", "{ // </script><b>x</b>\n"))
    assert passtime("instrument", "--", need("clang-19"), "-O1", "-g", "sort.c", "-o", "sort").returncode == 0
    return run("./sort", flags=["--blocks"]).path


def test_the_listing_and_the_graph_have_the_counts_of_the_json(visit, counted):
    reader, functions = visit(html_of("blocks", counted)), json_of("blocks", counted)["functions"]
    assert inputs_of(reader) == ["input", str(counted)]
    assert [(row["name"], row["heat"]) for row in reader.rows()] == [
        (f["name"], f["instructions"]) for f in functions
    ]
    for function in functions:
        reader.open_row(function["name"])
        counts = [f"{block['count']:,}" if block["count"] else "never" for block in function["blocks"]]
        assert reader.texts(".listing .block .number") == counts
        ran = [block for block in function["blocks"] if block["count"]] or function["blocks"][:1]
        assert reader.texts(".node text:last-child") == [
            f"{b['count']:,}" if b["count"] else "never ran" for b in ran
        ]
        edges = [
            edge
            for block in ran
            for edge in block["successors"]
            if function["blocks"][edge["block"]]["count"]
        ]
        assert reader.find(".edge").count() == len(edges)
        boxes = [box.bounding_box() for box in reader.find(".node rect").all()]
        assert all(
            abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]
            for a, b in combinations(boxes, 2)
        )


def test_a_block_of_the_graph_leads_to_its_listing_and_its_source(visit, counted):
    reader, hottest = visit(html_of("blocks", counted)), json_of("blocks", counted)["functions"][0]
    ran = [block for block in hottest["blocks"] if block["count"]]
    place = max(at for at, block in enumerate(ran) if block["at"])
    reader.find(".node").nth(place).press("Enter")
    assert reader.texts(".listing .current .block th")[1].startswith(f"{ran[place]['label']}:")
    assert reader.click("Source").texts(".source .current .margin") == [str(ran[place]["at"]["line"])]
    assert any(text.endswith("// </script><b>x</b>") for text in reader.texts(".source td"))
