"""The page of `blocks`, on optimised code."""

import json
import shutil

import pytest

from support.browser import html_of
from support.running import EXAMPLES, need, passtime, run, write

pytestmark = pytest.mark.slow

MERGED_LINES = """
    static int v[1000];
    static void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }
    __attribute__((noinline)) void shuffle(int n) {
        for (int i = 2; i < n; i++) {
            if (v[i] & 1)
                swap(&v[i], &v[i / 2]);
            else
                swap(&v[i], &v[i - 1]);
        }
    }
    int main(void) {
        for (int i = 0; i < 1000; i++) v[i] = i * 7 % 13;
        shuffle(1000);
    }
"""


def counted(source, level="-O2"):
    assert passtime("instrument", "--", need("clang-19"), level, "-g", source, "-o", "a").returncode == 0
    return run("./a", "2", flags=["--blocks"]).path


def example(name):
    return counted(shutil.copy(EXAMPLES / "blocks" / name, "."))


def test_the_source_shows_where_the_optimiser_has_merged_lines(visit):
    profile = counted(write("merged.c", MERGED_LINES))
    reader = visit(html_of("blocks", profile)).open_row("shuffle").click("Source")
    assert any("if (v[i] & 1)" in text for text in reader.texts(".source td"))
    assert "0" not in reader.texts(".source .margin")
    assert "have no line" in reader.texts(".hint")[0]
    assert " 0\n" not in passtime("blocks", profile, "--function", "shuffle", "--view", "source").stdout


def test_the_link_to_a_loop_marks_its_for_and_survives_reload(visit):
    reader = visit(html_of("blocks", example("matmul.c"))).click("Source")
    links = reader.find(".cards .panel").nth(1).locator("a")
    assert links.count() == 5
    for at in reversed(range(5)):
        links.nth(at).click()
        assert "for (" in reader.settle().texts(".source .current td")[-1]
    assert reader.reload().texts(".source .current .margin") == ["6"]


def test_a_successor_comes_into_view_after_scrolling_right(visit):
    reader = visit(html_of("blocks", example("interp.c")))
    pane = reader.find(".pane[aria-label=Code]")
    way = max(reader.find(".listing button").all(), key=lambda button: button.bounding_box()["x"])
    way.scroll_into_view_if_needed()
    assert pane.evaluate("(pane) => pane.scrollLeft") > 0
    way.click()
    head = reader.settle().find(".listing .current .block th").nth(1)
    assert head.inner_text().startswith(f"{way.inner_text()}:")
    inner, outer = head.bounding_box(), pane.bounding_box()
    assert outer["x"] <= inner["x"] and outer["y"] <= inner["y"] < outer["y"] + outer["height"]


def test_the_graph_of_a_long_function_has_its_costliest_block_and_zooms(visit):
    branches, long_block = "if (v != -1) v++;\n" * 140, "v++;\n" * 400
    body = f"for (int i = 0; i < 20; i++) {{ {branches} }} {long_block}"
    profile = counted(write("long.c", f"volatile int v;\nint main(void) {{ {body} }}"), "-O0")
    (function,) = json.loads(passtime("blocks", profile, "--format", "json").stdout)["functions"]
    costliest = max(function["blocks"], key=lambda block: block["instructions"])
    assert (len(function["blocks"]) > 280, costliest["count"]) == (True, 1)
    assert f'"{costliest["label"]}  long.c' in passtime("blocks", profile, "--format", "dot").stdout
    reader = visit(html_of("blocks", profile))
    reader.find(".node").first.press("Enter")
    assert costliest["label"] in reader.reload().texts(".node .label")
    assert f"leaves out {len(function['blocks']) - 150} blocks" in reader.texts(".hint")[0]
    assert reader.click("Draw every block", "checkbox").find(".node").count() == len(function["blocks"])
    fitted = reader.click("Fit the graph").find(".graph").bounding_box()
    assert fitted["height"] <= reader.find("[aria-label=Graph]").bounding_box()["height"]
    assert reader.click("Zoom in").find(".graph").bounding_box()["height"] > 1.4 * fitted["height"]


def test_a_comparison_of_block_counts_has_the_functions_and_lines_of_the_json(visit):
    source = write("merged.c", MERGED_LINES)
    sides = [counted(source, level).rename(f"at{level}.passtime") for level in ("-O0", "-O2")]
    reader = visit(html_of("compare", *sides))
    data = json.loads(passtime("compare", *sides, "--format", "json").stdout)
    for noun in ("function", "line"):
        rows = reader.tab(f"Executed by {noun}").rows()
        assert reader.texts(".hint") == [f"IR instructions executed in each {noun}."]
        assert [(row["base"], row["new"]) for row in rows] == [
            (row["base_executed"], row["new_executed"]) for row in data[f"{noun}s"]
        ]
