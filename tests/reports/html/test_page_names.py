"""Names that look like markup stay text."""

import pytest

from passtime.model.process import Run
from passtime.model.profile import Profile

from support.browser import MARKUP, html_of, saved
from support.profiles import MS, Row, add_rows, profile_named


def marked_up_build():
    """Each name is a tool, a pass, a function, a program, a counter, a warning and a word of the command."""
    profile = Profile(runs=[Run("run", tuple(MARKUP))])
    for name in MARKUP:
        facts = {"run": 0, "start_ns": 0, "end_ns": MS, "counters": {name: 1}, "warnings": [name]}
        add_rows(profile, [Row([name], MS, subjects=[("function", name)])], tool=name, **facts)
    return profile


@pytest.mark.slow
def test_in_the_page_its_charts_and_their_tooltips(visit):
    reader = visit(html_of("report", saved(marked_up_build())), width=1500)
    assert all(name in reader.page.title() for name in MARKUP)
    assert set(reader.page.locator(".warning").all_text_contents()) == set(MARKUP)
    assert set(reader.texts(".cards a")) == set(MARKUP)
    for shape in ("Treemap", "Icicle"):
        assert {f"{name}1.00 ms" for name in MARKUP} < set(reader.click(shape).texts(".slicetext"))
        for name in MARKUP:
            assert reader.point_at(reader.box(name)).tooltip(name)[-1] == name
    for tab in ("Passes", "Functions", "Counters", "Processes"):
        assert set(reader.tab(tab).texts(".row .name")) == set(MARKUP)
    assert set(reader.texts(".bartext")) == set(MARKUP)
    for name in MARKUP:
        reader.point_at(reader.find(".bartext").filter(has_text=name)).tooltip(name)
        reader.open_row(name)
    assert reader.page.locator("b, img").count() == 0


def test_on_the_axis_of_a_comparison(visit):
    profile = saved(profile_named(*MARKUP))
    reader = visit(html_of("compare", profile, profile))
    assert {text.strip() for text in reader.texts(".ytick")} == {*MARKUP, "(work)"}


@pytest.mark.slow
def test_control_characters_are_spelled_out(visit):
    reader = visit(html_of("report", saved(profile_named("a\x1b[0m\u202eb"))))
    assert reader.texts(".cards a") == reader.tab("Passes").names() == ["a\\x1b[0m\\u202eb"]
