import pytest

import passtime

from support.logs import text_of
from support.reading import MS, SAMPLES, flat, invoke, reported
from support.running import passtime as command

pytestmark = pytest.mark.usefixtures("folder")

STACKS = "folded-stacks/constructed.txt"


def test_stacks_give_flat_and_cumulative_times():
    data = reported(text_of(STACKS))
    optimise = data["passes"]["optimise"]
    assert (optimise["flat_ns"], optimise["cumulative_ns"], optimise["count"]) == (1.5 * MS, 52.5 * MS, None)
    assert (data["work_ns"], flat(data)["dead code"], data["warnings"]) == (100 * MS, 9 * MS, [])


@pytest.mark.parametrize(
    ("unit", "ns", "clock"), [("us", 2500, "wall"), ("s", 2500 * MS, "wall"), ("10ms", 25 * MS, "sampled")]
)
def test_the_unit_can_be_given(unit, ns, clock):
    data = reported("parse 2\n\n# again\nparse 0.5\n", "--unit", unit)
    assert (flat(data), data["clocks"]) == ({"parse": ns}, [clock])


def test_a_bad_unit_is_refused():
    result = invoke("a;b 1\n", "--unit", "10")
    assert (result.exit_code, "'10' is not ns, us, ms, s" in result.output) == (2, True)


def test_figures_too_small_for_nanoseconds_get_a_hint():
    assert "give --unit" in reported("a;b 120\n")["warnings"][0]


def test_recursion_counts_once():
    data = reported("a;b;a 5\na 1\n", "--unit", "ms")
    assert [data["passes"][name]["cumulative_ns"] for name in "ab"] == [6 * MS, 5 * MS]


def test_a_name_of_100_000_characters_is_kept_whole():
    assert flat(reported(f"a;{'x' * 100_000} 3\n", "--unit", "ms"))["x" * 100_000] == 3 * MS


def test_a_line_without_a_figure_is_left_out_with_a_warning():
    data = reported(text_of(STACKS) + "compile;li")
    assert (data["work_ns"], data["warnings"][0][:13]) == (100 * MS, "build.log:7: ")


@pytest.mark.parametrize("text", ["make: *** [all] Error 1\n", "int a;\nint b = 1\n", "hello\n", ""])
def test_other_text_has_no_timing_and_the_error_says_how_to_get_some(text, folder):
    (folder / "build.log").write_text(text)
    with pytest.raises(passtime.PasstimeError, match=r"build\.log: no timing in this file\..*-ftime-report"):
        passtime.load("build.log")


def test_in_a_folder_a_mere_list_of_numbers_is_not_taken_for_stacks(folder):
    (folder / "sizes.txt").write_text("main.o 1200\n")
    (folder / "times.folded").write_text("parse 7\n")
    (folder / "stacks").write_text("a;b 5\n")
    assert passtime.load(folder).work_ns == 12


def test_merge_takes_the_unit_and_warns_of_unlike_clocks():
    ghc = SAMPLES / "ghc-timings/ghc90-v2.txt"
    result = command("merge", "-", ghc, "--unit", "ms", "-o", "all.passtime", input="a;b 5\n")
    assert "unlike clocks" in result.stderr
    merged = passtime.load("all.passtime")
    assert merged.work_ns == passtime.load(ghc).work_ns + 5 * MS
    assert "(cpu: ghc -v2; wall: folded stacks)" in merged.warnings[0]
