"""A program with samples and no timers gets a budget of its phases."""

import json
import shlex
import sys

import pytest

from support.running import MS, passtime, run, write
from support.sampling import build, code, sampled

pytestmark = pytest.mark.usefixtures("folder")

NATIVE = """
    static int scale;
    FUNCTION helper(void) { SPIN(scale); }
    FUNCTION parse(void) { helper(); }
    FUNCTION check(int depth);
    FUNCTION check_block(int depth) { check(depth - 1); }
    FUNCTION check_call(void) { helper(); }
    FUNCTION check_loop(void) { helper(), helper(); }
    FUNCTION check(int depth) { if (depth) check_block(depth); else check_call(), check_loop(); }
    FUNCTION emit(void) { helper(), helper(); }
    FUNCTION compile(void) { parse(), check(3), emit(); }
    FUNCTION drive(void) { compile(); }
    int main(int count, char **words) { scale = atoi(words[1]); drive(); }
"""

PYTHON = """
    import time
    def spin(ms):
        end = time.thread_time() + ms / 1000
        while time.thread_time() < end: sum(range(5000))
    class Parser:
        def parse(self): spin(150)
    def fold(): spin(150)
    def inline(): spin(300)
    def optimise(): [rule() for rule in (fold, inline)]
    def emit(): spin(100)
    def main(): Parser().parse(), optimise(), emit()
"""


def flat_ms(ran, tool):
    return {row["name"]: row["flat_ns"] / MS for row in ran.json["passes"] if row["tool"] == tool}


def test_the_calls_below_the_driver_are_the_rows_and_a_recursive_phase_stays_whole():
    ran = sampled(build(NATIVE), "100")
    assert flat_ms(ran, "mycc") == pytest.approx({"parse": 100, "check": 300, "emit": 200, "mycc": 0}, abs=30)
    assert ran.passes["check"]["count"] is None
    assert [phase["name"] for phase in ran.json["phases"]] == ["check", "emit", "parse"]
    assert "The phases of mycc are sampled" in ran.stderr
    assert "--timer" not in ran.stderr and ran.warnings == []
    assert code(ran, "--focus", "check")["check_loop"]["cumulative_ns"] == pytest.approx(
        200 * MS, abs=30 * MS
    )
    assert "check_loop" not in code(ran, "--focus", "emit")


def test_many_short_processes_share_their_samples():
    ran = sampled("sh", "-c", f"for n in $(seq 20); do {build(NATIVE)} 10; done")
    rows = flat_ms(ran, "mycc")
    assert [rows["parse"], rows["check"], rows["emit"]] == pytest.approx([200, 600, 400], abs=90)


def test_the_flags_that_are_printed_make_pythons_phases_exact_passes_of_the_same_names():
    write("toy/__init__.py", PYTHON), write("mycc.py", "import toy; toy.main()")
    expected = {"Parser.parse": 150, "fold": 150, "inline": 300, "emit": 100}
    ran = sampled(sys.executable, "mycc.py")
    assert flat_ms(ran, "toy") == pytest.approx(expected, abs=30)
    (flags,) = [shlex.split(line) for line in ran.stderr.splitlines() if line.startswith("--timer")]
    exact = run(sys.executable, "mycc.py", flags=[*flags, "--clock", "cpu"])
    assert flat_ms(exact, "toy") == pytest.approx(expected, abs=10)
    assert (exact.counts, exact.warnings) == (dict.fromkeys(expected, 1), [])


def test_without_samples_the_report_says_how_to_get_phases():
    ran = run(build(NATIVE), "1")
    assert "--sample finds its phases" in " ".join(ran.warnings)
    refusal = passtime("report", ran.path, "--by", "code")
    assert (refusal.returncode, "run --sample" in refusal.stderr) == (2, True)


def test_a_phase_that_only_one_side_splits_gets_no_verdict():
    source = """
        FUNCTION lex(void) { SPIN(60); }
        FUNCTION parse(void) { SPIN(60); }
        FUNCTION front(void) { lex(), parse(); }
        FUNCTION emit(int ms) { SPIN(ms); }
        int main(int count, char **words) { front(), emit(atoi(words[1])); }
    """
    paths = [sampled(build(source), ms).path.rename(f"{ms}.passtime") for ms in ("500", "80")]
    data = json.loads(passtime("compare", *paths, "--format", "json").stdout)
    assert [row["name"] for row in data["passes"]] == ["emit"]
    assert any("left out: front, lex, parse" in text for text in data["warnings"])
