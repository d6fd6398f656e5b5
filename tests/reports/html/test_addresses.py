"""The address names the view, so reload, Back and links work."""

import pytest

from support.browser import MARKUP, html_of, saved
from support.profiles import MS, Row, add_rows, example_build, profile_of

pytestmark = pytest.mark.slow


@pytest.fixture
def reader(visit):
    return visit(html_of("report", saved(example_build())))


def test_a_zoom_survives_reload_and_back_undoes_it(reader):
    reader.click("Icicle").click("Optimize").click("Optimize > inline").reload()
    assert reader.texts(".trail button") == ["all", "Optimize", "Optimize > inline"]
    assert reader.traces()[0]["type"] == "icicle"
    assert reader.back().texts(".trail button") == ["all", "Optimize"]


def test_open_rows_the_search_and_the_order_survive_reload(reader):
    reader.tab("Passes").click("cumulative").open_row("Optimize").open_row("Optimize > fold")
    reader.find("input").fill("opt")
    names = reader.names()
    assert (reader.reload().names(), reader.open_names()) == (names, ["Optimize", "Optimize > fold"])
    assert reader.back().open_names() == ["Optimize"]


def test_the_timeline_keeps_its_range(reader):
    reader.tab("Processes").open_row("ld").click("Show on the timeline").reload()
    assert reader.find(".chart").evaluate("(chart) => chart.layout.xaxis.range")[0] > 0.5
    assert reader.open_names() == ["ld"]


def test_an_address_opens_the_same_name_in_the_page_of_another_run(visit):
    names = [*MARKUP, "a#b?c=d&e+f %41", "é" * 3000 + "1", "é" * 3000 + "2"]

    def page_of(order):
        rows = [Row(["Run"], (at + 1) * MS, subjects=[(MARKUP[0], name)]) for at, name in enumerate(order)]
        return html_of("report", saved(add_rows(profile_of({}), rows)))

    reader, addresses = visit(page_of(names)).tab(f"{MARKUP[0]}s"), {}
    for name in names[-4:]:
        addresses[name] = reader.open_row(name).page.evaluate("location.hash")
        reader.open_row(name)
    page_of(names[::-1])
    for name, address in addresses.items():
        assert (reader.at(address).open_names(), len(address) < 500) == ([name], True)


def test_an_address_of_what_the_page_lacks_says_so(reader):
    for address, name in (("#passes?row=toy:Gone", "toy:Gone"), ("#by-crate", "by-crate")):
        assert name in reader.at(address).page.locator("#notice").inner_text()
        assert reader.open_names() == []


def test_the_numbered_addresses_of_the_first_release_still_open(reader):
    assert reader.at("#passes/0").open_names() == ["Parse"]
    assert reader.at("#subjects-2/1").open_names() == ["helper"]
    assert reader.at("#overview/0").texts(".trail button") == ["all", "Parse"]


def test_the_focus_follows_a_link(reader):
    reader.find(".cards a").filter(has_text="Lex").focus()
    assert reader.press("Enter").page.evaluate("document.activeElement.textContent") == "Lex"
    assert reader.press("Tab", "Enter").page.evaluate("document.activeElement.textContent") == "Parse"
    assert reader.open_names() == ["Parse"]


def test_the_chosen_theme_survives_reload(reader):
    assert reader.click("Dark theme").reload().page.locator("html").get_attribute("data-theme") == "dark"
