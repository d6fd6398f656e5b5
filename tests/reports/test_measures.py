"""A measure that passtime has never heard of is shown in its own unit everywhere, once it is registered."""

import base64
import gzip
import json
import re
from array import array

import pytest
from click.testing import CliRunner
from msgspec.structs import asdict

from passtime import load
from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.cli.main import main
from passtime.model import measures
from passtime.model.measures import Measure
from passtime.model.process import Source
from passtime.model.tables import Times
from passtime.reports.exports import exporter, pprof_schema
from passtime.reports.formats import text
from passtime.reports.formats.json import budget_fields
from passtime.reports.formats.terminal import Terminal
from passtime.reports.html.budget_document import BudgetDocument
from passtime.reports.pages.budget import page

from support.profiles import MS, profile_of

ENERGY = Measure("energy", "joules", "joules", ("J", "kJ", "MJ"))
FUEL = Measure("fuel", "litres", "litres", ("l", "kl"), field="burnt_litres", heading="burnt")
A_TIME = re.compile(r"\d (ns|us|ms|s)\b")


@pytest.fixture
def metered(folder, monkeypatch):
    """A profile whose clock counts energy: 8 kJ of work in 7 ms of wall time."""
    monkeypatch.setitem(measures.BY_CLOCK, "meter", ENERGY)
    rows = {"Parse": 1500, "Parse/Lex @function:f": 6000}
    times = {"start_ns": 0, "end_ns": 7 * MS, "cpu_ns": 5 * MS}
    profile_of(rows, source=Source("toy", "meter", 1, True), unattributed_ns=500, **times).save("metered")
    return "metered"


def shown(*arguments, status=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == status, result.output
    return result.stdout_bytes if "pprof" in arguments else result.stderr if status else result.stdout


@pytest.mark.parametrize("view", [[], ["--view", "tree"], ["--by", "function"], ["--callers", "Lex"]])
def test_text_shows_costs_in_the_measure_and_the_clocks_in_time(metered, view):
    headline, rest = shown("report", metered, *view).split("\n", 1)
    assert headline.split("   ")[:3] == ["wall 7.00 ms", "work 8.00 kJ", "CPU 5.00 ms"]
    assert "6.00 kJ" in rest
    assert not A_TIME.search(rest)


def test_data_has_twin_keys_and_no_cost_in_nanoseconds(metered):
    data = json.loads(shown("report", metered, "--by", "function", "--format", "json"))
    assert (data["work_joules"], data["work_ns"], data["wall_ns"]) == (8000, None, 7 * MS)
    for row in (data["passes"][0], data["subjects"][0], load(metered).records()[0]):
        assert (row["flat_joules"], row["flat_ns"]) == (6000, None)
    assert shown("report", metered, "--format", "csv").startswith("tool,name,flat_joules,cumulative_joules,")


def test_the_html_page_carries_the_measure(metered):
    source = shown("report", metered, "--format", "html")
    data = json.loads(gzip.decompress(base64.b64decode(re.search(r'id="data"[^>]*>([^<]*)', source)[1])))
    assert data["measure"]["symbols"] == ["J", "kJ", "MJ"]
    columns = {each["title"]: each["unit"] for each in data["sections"][-1][-1]["figures"]}
    assert (columns["work"]["name"], columns["CPU"]["name"]) == ("energy", "time")
    assert "flat energy, % work" in source


def test_exports_name_the_unit(metered):
    def exported(form):
        return shown("export", metered, "--format", form, "-o", "-")

    message = pprof_schema.new_profile()
    message.ParseFromString(gzip.decompress(exported("pprof")))
    first = message.sample_type[0]
    assert (message.string_table[first.type], message.string_table[first.unit]) == ("energy", "joules")
    (view,) = json.loads(exported("speedscope"))["profiles"]
    assert (view["name"], view["unit"], view["endValue"]) == ("work, not a timeline (joules)", "none", 8000)
    assert '"flat_joules":6000' in exported("perfetto")


def test_a_comparison_and_a_price_are_in_the_measure(metered):
    assert "8.00 kJ to 8.00 kJ" in shown("compare", metered, metered)
    assert json.loads(shown("compare", metered, metered, "--format", "json"))["work"]["new_joules"] == 8000
    price = json.loads(shown("whatif", metered, "--remove", "Lex", "--format", "json"))
    assert price["work_saved_joules"] == 6000
    assert (price["wall_saved_ns"], price["wall_saved_at_most_ns"]) == (None, None)


@pytest.mark.parametrize(
    "command", [["report"], ["compare"], ["whatif"], ["export", "-o-", "--format=folded"]]
)
def test_unlike_units_are_neither_added_nor_compared(metered, command):
    profile_of({"Parse": MS}).save("timed")
    assert "count energy and time" in shown(*command, metered, "timed", status=2)


class FuelledTimes(Times):
    burnt_litres: array | None = None


@pytest.fixture
def fuelled():
    profile = profile_of({"Parse": 9 * MS, "Parse/Lex": MS})
    (process,) = profile.processes
    process.calls = FuelledTimes(**asdict(process.calls), burnt_litres=array("q", [500, 1500]))
    measures.EXTRAS.append(FUEL)
    yield profile
    measures.EXTRAS.remove(FUEL)


def test_an_extra_measure_gets_its_column_its_order_and_its_view(fuelled):
    result = budget(fuelled, Query(order="fuel"))
    assert re.search(r"burnt +% litres.*\nLex .* 1.50 kl +75.0%", text.render(page(result, None), Terminal()))
    fields = budget_fields(budget(fuelled, Query(view="tree")), None)
    assert [row["burnt_litres"] for row in fields["passes"]] == [500, 1500]
    assert [row["cumulative_litres"] for row in fields["tree"]] == [2000, 1500]
    overview, passes, *_ = BudgetDocument(fuelled, Query())(None).sections
    assert overview.data["tree"]["cumulative"]["fuel"] == 2000
    assert passes.data["figures"][-1]["unit"] is FUEL
    views = json.loads(b"".join(exporter("speedscope").render(fuelled, [])))["profiles"]
    assert (views[-1]["name"], views[-1]["weights"]) == ("fuel (litres)", [500, 1500])
