import pytest

from support.browser import html_of
from support.sampling import build, sampled

SOURCE = """
    #define PASSTIME_IMPLEMENTATION
    #include <passtime.h>
    FUNCTION optimise(void) { PASSTIME_SCOPE("opt"); three(), one(); }
    int main(void) { optimise(); }
"""


def test_the_tree_zooms_from_a_pass_down_into_its_stacks(visit):
    ran = sampled(build(SOURCE))
    reader = visit(html_of("report", ran.path)).click("opt").click("optimise")
    cells = reader.find(".inside tr").evaluate_all(
        "(rows) => rows.map((r) => [r.cells[0].textContent, +r.cells[1].dataset.value])"
    )
    times = dict(cells)
    assert times["three"] / times["one"] == pytest.approx(3, rel=0.3)
    assert reader.tab("Code").names()[:2] == ["three", "one"]
    assert reader.open_row("one").click("Show in the call tree", "link").texts(".trail button")[-1] == "one"
    assert reader.click("Open this function", "link").open_names() == ["one"]
