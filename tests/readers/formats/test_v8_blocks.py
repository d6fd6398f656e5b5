"""`node --turbo-profiling`. The samples call collatz(27), which has 111 steps, 41 of them odd, 100 times."""

import json
import subprocess
from pathlib import Path

import pytest

from support.running import need, passtime, write

pytestmark = pytest.mark.usefixtures("folder")

SAMPLES = Path(__file__).parents[2] / "samples" / "v8-block-counts"
PLAIN, VERBOSE = (SAMPLES / f"node20-turbo-profiling{end}.txt" for end in ("", "-verbose"))


def read(*inputs, **options):
    result = passtime("blocks", *inputs, "--format", "json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def counts(function):
    return {block["label"]: block["count"] for block in function["blocks"]}


def test_plain_output_gives_the_blocks_that_ran_and_claims_nothing_else():
    (function,) = read(PLAIN)["functions"]
    assert (function["name"], function["entries"], len(function["blocks"])) == ("collatz", 100, 16)
    assert counts(function)["B11"] == 11_100
    assert (function["instructions"], function["blocks_never_run"]) == (None, None)
    assert "--turbo-profiling-verbose" in passtime("blocks", PLAIN, "--view", "never").stdout


def test_the_schedule_adds_listings_branches_loops_and_blocks_that_never_ran():
    (plain,), (function,) = read(PLAIN)["functions"], read(VERBOSE)["functions"]
    assert counts(function) == counts(plain) | dict.fromkeys(["B1", "B5", "B8", "B16", "B20"], 0)
    parity = function["blocks"][12]
    assert parity["listing"][1]["text"] == "37: Word32And(18, 105) : Range(0, 1)"
    # The first step is peeled off the loop.
    assert [(edge["block"], edge["count"]) for edge in parity["successors"]] == [(14, 4000), (13, 7000)]
    assert [(loop["entries"], loop["trips"]) for loop in function["loops"]] == [(100, 111)]


@pytest.mark.parametrize("prefix", ["", "2025-01-02T03:04:05.678Z ", "[test] "])
def test_runs_in_one_log_are_summed(prefix):
    log = "".join(prefix + line for line in VERBOSE.read_text().splitlines(keepends=True)) * 2
    (function,) = read("-", input=log)["functions"]
    assert (function["entries"], function["loops"][0]["iterations"]) == (200, 22_200)


def test_counts_survive_the_profile_file_and_report_points_to_them():
    assert passtime("merge", VERBOSE, "-o", "saved").returncode == 0
    assert read("saved") == read(VERBOSE)
    assert "`passtime blocks`" in passtime("report", "saved").stdout


def test_output_that_is_cut_off_leaves_the_rest_unknown():
    data = read(write("log", VERBOSE.read_text().partition("block B13 :")[0]))
    assert [counts(data["functions"][0])[label] for label in ("B11", "B13")] == [11_100, None]
    assert data["warnings"] == ["log:3: V8's block counts are cut off. Those that are there are used."]


def test_a_saturated_counter_is_a_warning():
    (warning,) = read(write("log", PLAIN.read_text().replace(": 11100", ": 4294967295")))["warnings"]
    assert "at least" in warning


@pytest.mark.parametrize("flags", [[], ["--turbo-profiling-verbose"]])
def test_nodes_functions_of_one_name_stay_apart(flags):
    script = """
        const first = function twin(x) { return x + 1 }, second = function twin(x) { return x + 2 };
        for (const [calls, f] of [[40, first], [7, second]]) {
            %PrepareFunctionForOptimization(f); f(1); f(2); %OptimizeFunctionOnNextCall(f);
            for (let i = 0; i < calls; i++) f(i);
        }
    """
    command = [need("node"), "--allow-natives-syntax", "--turbo-profiling", *flags, write("twins.js", script)]
    functions = read("-", input=subprocess.check_output(command, text=True))["functions"]
    assert [row["entries"] for row in functions if row["name"] == "twin"] == [40, 7]
