"""What a reader can do on the page of `report`."""

from pathlib import Path

import pytest

from passtime.model.profile import Profile

from support.browser import html_of, saved
from support.profiles import MS, add_process, example_build, profile_of
from support.running import report

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture
def example(folder):
    return html_of("report", saved(example_build()))


def test_the_answer_and_the_warnings_read_without_scripts(visit, example):
    reader = visit(example, java_script_enabled=False)
    assert reader.figures() == {"wall": "1.20 s", "work": "2.00 s", "CPU": "2.00 s", "processes": "4"}
    assert reader.find(".short-list tr").first.inner_text().split() == ["toy", "Parse", "550", "ms", "27.5%"]
    assert "toy was killed by SIGKILL" in reader.page.locator(".warnings").inner_text()


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["Treemap", "Icicle"])
def test_a_click_zooms_in_and_shows_the_flat_time(visit, example, shape):
    reader = visit(example).click(shape)
    reader.point_at(reader.box("Parse"), click=True)
    assert reader.texts(".trail button") == ["all", "Parse"]
    labels = {text.replace(" ", "") for text in reader.texts(".slicetext")}
    assert labels == {"Parse800ms", "Parse(flat)550ms", "Lex250ms"}
    assert reader.point_at(reader.box("Lex")).tooltip("Lex")[1:4] == [
        "cumulative 250 ms (12.5% of work)",
        "flat 250 ms (12.5% of work)",
        "entered 10,000 times",
    ]
    assert reader.click("all").texts(".trail button") == ["all"]


@pytest.mark.slow
def test_escape_undoes_the_zoom_of_a_click(visit, example):
    reader = visit(example)
    assert reader.point_at(reader.box("Parse"), click=True).texts(".trail button") == ["all", "Parse"]
    assert reader.press("Escape").texts(".trail button") == ["all"]


@pytest.mark.slow
def test_a_label_that_is_cut_shows_it(visit):
    rows = {f"AbcWWWWWWWWWWWWwwww{n}": n * MS for n in range(1, 120)}
    labels = {text.strip() for text in visit(html_of("report", saved(profile_of(rows)))).texts(".slicetext")}
    assert all("…" in text or "wwww" in text for text in labels if text.startswith("Abc"))


@pytest.mark.slow
def test_the_tree_starts_without_wrappers_and_can_show_them(visit, example):
    reader = visit(example)
    assert reader.texts(".inside button")[:3] == ["Parse", "Lex", "Optimize"]
    reader.click("Hide wrappers", "checkbox")
    assert reader.texts(".inside button")[:3] == ["PassManager", "Optimize", "Optimize > inline"]


@pytest.mark.slow
def test_the_tree_can_be_sized_by_allocation(visit):
    sample = SAMPLES / "ghc-prof" / "mini-pa.prof"
    (trace,) = visit(html_of("report", sample)).click("Allocation").traces()
    assert trace["values"][0] == sum(row["allocated_bytes"] for row in report(sample)["passes"])


def test_passes_sort_both_ways_and_can_be_searched(visit, example):
    reader = visit(example).tab("Passes")
    assert reader.names()[:2] == ["Parse", "Optimize > inline"]
    assert reader.click("cumulative").names()[:2] == ["PassManager", "Parse"]
    reader.find("th[aria-sort] button").click()
    assert reader.names()[:2] == ["make", "Verify"]
    reader.find("input").fill("FOLD opt")
    assert (reader.names(), reader.texts("[role=status]")) == (["Optimize > fold"], ["1 of 10 passes"])


@pytest.mark.slow
def test_a_pass_opens_to_its_callers_callees_and_subjects(visit, example):
    reader = visit(example).tab("Passes").open_row("Optimize")
    assert reader.listed("Callers") == {"PassManager": 710 * MS}
    assert reader.listed("Callees") == {"Optimize > inline": 330 * MS, "Optimize > fold": 120 * MS}
    assert reader.listed("Costliest functions") == {"main": 330 * MS, "helper": 120 * MS}
    assert reader.listed("Costliest files") == {"main.toy": 490 * MS, "util.toy": 220 * MS}
    assert reader.click("Show in the call tree", "link").texts(".trail button") == ["all", "Optimize"]


@pytest.mark.slow
def test_a_link_opens_a_pass_that_the_search_had_hidden(visit, example):
    reader = visit(example).tab("Passes")
    reader.find("input").fill("verify")
    reader.tab("Overview").click("Lex", "link")
    assert reader.listed("Callers") == {"Parse": 250 * MS}


@pytest.mark.slow
def test_a_function_opens_to_its_passes_and_a_header_to_its_includers(visit):
    rows = {"Parse @function:f": 5 * MS, "Emit @function:f": 7 * MS}
    reader = visit(html_of("report", saved(profile_of(rows, headers={"a.h": MS, "a.h/b.h": 2 * MS}))))
    assert reader.tab("Functions").open_row("f").listed("Costliest passes") == {
        "Emit": 7 * MS,
        "Parse": 5 * MS,
    }
    assert reader.tab("Headers").open_row("b.h").listed("Included via") == {"a.h": 2 * MS}


@pytest.mark.slow
def test_a_template_set_opens_to_its_costliest_instances(visit):
    rows = {f"Make @template:{name}": ns for name, ns in {"v<int>": MS, "v<T>": 3 * MS, "w<T>": MS}.items()}
    reader = visit(html_of("report", saved(profile_of(rows)))).tab("Template sets").open_row("v<$>")
    assert list(reader.listed("Costliest instances").items()) == [("v<T>", 3 * MS), ("v<int>", MS)]


@pytest.mark.slow
def test_the_timeline_puts_the_critical_path_on_top(visit):
    profile = example_build()
    for process in profile.processes[1:]:
        process.parent_id = profile.processes[0].id
    reader = visit(html_of("report", saved(profile))).tab("Processes")
    (trace,) = reader.traces()
    assert sorted(zip(trace["y"], trace["base"], trace["text"], strict=True)) == [
        (0, 0.01, "toy main.toy"),
        (0, 1.02, "ld"),
        (1, 0.012, "toy util.toy"),
    ]
    reader.point_at(reader.find(".bartext").filter(has_text="util.toy"), click=True)
    assert reader.listed("Costliest passes") == {"Parse": 350 * MS, "Optimize": 220 * MS, "Lex": 150 * MS}


@pytest.mark.slow
def test_everything_is_reached_by_keyboard(visit, example):
    reader = visit(example)
    reader.find(".inside button").first.focus()
    assert reader.press("ArrowDown", "ArrowDown", "Enter", "ArrowRight").texts(".trail button")[1:] == [
        "Optimize",
        "Optimize > inline",
    ]
    assert reader.press("Escape", "Escape").texts(".trail button") == ["all"]
    reader.press("/", "l", "e", "x")
    assert reader.names() == ["Lex"]
    reader.press(*["Tab"] * (reader.find("thead button").count() + 1), "Enter")
    assert reader.listed("Callers") == {"Parse": 250 * MS}
    reader.page.get_by_role("tab", name="Passes").focus()
    assert reader.press("ArrowRight").names() == ["Optimize"]


@pytest.mark.slow
def test_the_theme_follows_the_system_until_the_reader_chooses(visit, example):
    def brightness():
        label = reader.box("Parse").evaluate("(node) => getComputedStyle(node).fill.match(/\\d+/)[0]")
        ground = reader.page.evaluate(
            "getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)[0]"
        )
        return int(label) > 128, int(ground) > 128

    reader = visit(example, color_scheme="dark")
    assert brightness() == (True, False)
    reader.click("Light theme")
    assert brightness() == (False, True)


@pytest.mark.slow
def test_no_view_is_wider_than_a_phone(visit):
    reader = visit(html_of("report", SAMPLES / "clang-time-trace" / "build19"), width=380)
    for name in reader.page.get_by_role("tab").all_text_contents():
        if reader.tab(name).names():
            reader.open_row(reader.names()[0])
        assert reader.page.evaluate("document.documentElement.scrollWidth") <= 380, name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "tab"),
    [
        (["--by", "function"], "Functions"),
        (["--view", "processes"], "Processes"),
        (["--callers", "Lex"], "Passes"),
    ],
)
def test_a_flag_that_chooses_a_table_chooses_where_the_page_opens(visit, flags, tab):
    reader = visit(html_of("report", saved(example_build()), *flags))
    assert reader.page.get_by_role("tab", selected=True).inner_text() == tab


@pytest.mark.slow
@pytest.mark.parametrize("stated", [{}, {"Total": (5 * MS, 1)}])
def test_a_profile_without_a_call_tree_says_so(visit, stated):
    reader = visit(html_of("report", saved(add_process(Profile(), {}, stated=stated, unattributed_ns=None))))
    assert reader.texts(".hint") == ["No pass has a place in the call tree."]
    assert reader.tab("Passes").names() == list(stated)
    assert "no timeline" in reader.tab("Processes").texts(".hint")[0]
