"""What names a thing is a link to it, and its label tells it from its neighbours."""

import pytest

from passtime.model.process import Run
from passtime.model.profile import Profile

from support.browser import html_of, saved
from support.profiles import MS, Row, add_process, add_rows, example_build, profile_of
from support.running import need, passtime, report, run, write

pytestmark = pytest.mark.slow


def built(compiler, count):
    """Even files include leaf.h themselves, and each odd one through a header of its own."""
    write("leaf.h", "#pragma once\n#include <string>\ninline int leaf() { return std::to_string(1).size(); }")
    for n in range(count):
        write(f"way{n}.h", '#include "leaf.h"')
        header = f"way{n}.h" if n % 2 else "leaf.h"
        write(f"d{n}/util.cpp", f'#include "{header}"\nint f{n}() {{ return leaf(); }}')
    return run(need(compiler), "-O2", "-I.", "-c", *(f"d{n}/util.cpp" for n in range(count))).path


def files_and_chains(reader):
    rows = reader.find(".lists .wide tr").evaluate_all(
        "(rows) => rows.map((r) => [...r.cells].map((c) => c.textContent))"
    )
    return dict(rows)


def test_a_header_opens_to_the_files_that_read_it_their_chains_and_how_many_more(visit):
    profile = built("clang++-19", 12)
    expected = {f"d{n}/util.cpp": f"via way{n}.h" if n % 2 else "(directly)" for n in range(12)}
    reader = visit(html_of("report", profile)).at("#by-header?row=leaf.h")
    assert files_and_chains(reader) == expected
    assert reader.texts(".rest") == ["and 7 more"]  # Six files and six headers have the #include.
    assert (
        sum(reader.listed("Included via").values())
        == reader.rows()[reader.names().index("leaf.h")]["cumulative_ns"]
    )
    assert reader.follow(".wide", "d3/util.cpp").open_names() == ["d3/util.cpp"]
    assert len(set(reader.texts(".row .name"))) == 12


def test_a_header_with_too_many_files_counts_the_rest(visit):
    profile = Profile()
    for n in range(30):
        add_process(profile, {"Parse": MS}, headers={"a.h": MS}, file=f"{n}.c")
    reader = visit(html_of("report", saved(profile), "--top", 1)).tab("Headers").open_row("a.h")
    assert len(files_and_chains(reader.click("Show 10 more"))) == 20
    assert reader.texts(".rest")[0].startswith("and 10 more")


def test_the_overview_of_gcc_has_the_terminals_lines_and_advice_links_to_its_files(visit):
    profile = built("g++", 4)
    reader, text = visit(html_of("report", profile)), passtime("report", profile).stdout
    passes, subjects = (
        [[cell.strip() for cell in row.split("\t")] for row in card.locator("tr").all_inner_texts()]
        for card in reader.find(".cards table").all()
    )
    lines = [" ".join(line.split()) for line in text.splitlines()]
    for name, amount, share, _ in (row[-4:] for row in passes[:3]):
        assert any(f"{name} {amount} {share}" in line for line in lines), name
    assert sum(float(row[-2].strip("<%")) for row in passes) == pytest.approx(100, abs=1)
    for _, _, amount, share in {row[0]: row for row in reversed(subjects)}.values():
        assert any(f"{amount} {share}" in line for line in lines)
    link = reader.find("#advice a").first
    name = link.get_attribute("title")
    assert reader.follow("#advice", link.inner_text()).open_names() == [name]


def test_the_functions_of_a_pass_are_links_with_labels_that_differ(visit):
    scope = "some::long_namespace::Container<" + "std::pair<int, long>, " * 6
    names = [f"{scope}{kind}>::{method}(int)" for kind in ("char", "bool") for method in ("insert", "erase")]
    rows = [Row(["Opt"], MS, subjects=[("function", name)]) for name in names]
    reader = visit(html_of("report", saved(add_rows(Profile(), rows)))).tab("Passes").open_row("Opt")
    labels = reader.texts(".lists a")
    assert len(set(labels)) == 4
    assert all("insert" in label or "erase" in label for label in labels)
    for label in labels:
        (name,) = reader.follow(".lists", label).open_names()
        assert ("char" in name, "erase" in name) == ("char" in label, "erase" in label)
        reader.back()


def test_a_short_list_says_how_many_it_lacks(visit):
    profile = saved(profile_of({f"Opt @function:f{n}": MS for n in range(11)}))
    assert visit(html_of("report", profile)).tab("Passes").open_row("Opt").texts(".rest") == ["and 3 more"]


def test_the_bars_of_32_jobs_have_names(visit):
    profile = Profile(runs=[Run("run", ("make",))])
    for n in range(32):
        add_process(profile, {"Parse": MS}, file=f"d{n}/util.cpp", run=0, start_ns=n, end_ns=MS)
    reader = visit(html_of("report", saved(profile))).tab("Processes")
    assert set(reader.texts(".bartext")) == {f"cc d{n}/util.cpp" for n in range(32)}


def test_a_function_has_its_front_end_and_back_end_apart(visit):
    rows = {"Frontend/ParseFunctionDefinition @function:f": 3 * MS, "Backend/OptFunction @function:f": 5 * MS}
    (row,) = visit(html_of("report", saved(profile_of(rows, tool="clang")))).tab("Functions").rows()
    assert (row["frontend_ns"], row["backend_ns"]) == (3 * MS, 5 * MS)


def test_under_top_a_link_opens_its_own_row_or_is_no_link(visit):
    rows = {f"p{n} @function:f{n}": (n * MS, 100 - n) for n in range(1, 10)}
    reader = visit(html_of("report", saved(profile_of(rows)), "--top", 3, "--sort", "count"))
    note = reader.page.locator("#left-out").inner_text()
    assert ("6 of 9 functions" in note, "least costly" in note) == (True, False)
    labels = reader.texts(".cards a[title^=p], .cards a[title^=f]")
    assert {"p9", "f9"} <= set(labels) and "f5" not in labels
    for label in labels:
        assert reader.follow(".cards", label).open_names() == [label]
        reader.back()


def test_the_commands_are_those_of_the_json(visit):
    profile = example_build()
    for process in profile.processes[1:]:
        process.parent_id = profile.processes[0].id
    arguments = [saved(profile), "--view", "commands"]
    reader, keys = visit(html_of("report", *arguments)), ("count", "work_ns", "cumulative_ns")
    assert [[row[key] for key in ("name", *keys)] for row in reader.rows()] == [
        [row[key] for key in ("program", *keys)] for row in report(*arguments)["commands"]
    ]
    assert reader.open_row("make").follow(".lists", "toy").open_names() == ["toy"]


def test_the_page_of_advise_says_when_there_is_nothing_to_do(visit):
    reader = visit(html_of("advise", saved(example_build())))
    assert reader.page.locator(".verdict").inner_text().startswith("There is nothing worth doing")
