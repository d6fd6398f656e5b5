"""`passtime blocks`, on programs whose counts can be worked out from their source."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from passtime import Block

from support.native import CLANG
from support.running import EXAMPLES, need, passtime, run, write

pytestmark = pytest.mark.usefixtures("folder")

NESTED = """\
    volatile int sink;
    static inline __attribute__((always_inline)) void put(int x) {
        sink = x;
    }
    void unused(void) { sink = 0; }
    int main(int argc, char **argv) {
        for (int i = 0; i < 10; i++)
            for (int j = 0; j < 20; j++)
                if (j % 4 == 0)
                    put(j);
        if (argc > 5)
            return 1;
        return 0;
    }
"""
VIEWS = ["summary", "functions", "blocks", "loops", "branches", "never", "listing", "source"]


def build(*words):
    assert passtime("instrument", "--", need(CLANG), *words).returncode == 0


def shown(*arguments, profile="profile.passtime", **options):
    result = passtime("blocks", profile, *arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def data(*arguments, **options):
    return json.loads(shown(*arguments, "--format", "json", **options))


def rows(text):
    return [line.split() for line in text.splitlines()]


def drawn(*arguments, **options):
    """The lines of text in the picture that Graphviz draws."""
    dot = shown("--format", "dot", *arguments, **options)
    svg = subprocess.run([need("dot"), "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    assert svg.stderr == ""
    return [text.text for text in ElementTree.fromstring(svg.stdout).findall(".//{*}text")]


def walked(blocks, path, name="f"):
    """Saves the profile of one walk through a graph."""
    script = f"""
        from passtime import Block, BlockCounters
        counters, path = BlockCounters({name!r}, {blocks!r}), {path!r}
        edges = list(zip(path, path[1:]))
        for index, (block, to) in enumerate(counters.sites):
            counters.values[index] = path.count(block) if to is None else edges.count((block, to))
    """
    assert run(sys.executable, write("walk.py", script), flags=["--blocks"]).status == 0


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("nested"))
        build("-O0", "-g", write("nested.c", NESTED))
        ran = run("./a.out", flags=["--blocks"])
        Path("nested.c").unlink()
    return ran


def test_run_ends_with_the_hottest_blocks_and_report_points_to_them(nested):
    assert nested.stderr.startswith(shown(profile=nested.path))
    assert rows(nested.stderr)[0][3:8] == ["functions", "run", "1", "of", "2"]
    assert "`passtime blocks`" in passtime("report", nested.path).stdout


def test_loops_have_their_lines_entries_and_trips(nested):
    main, unused = data(profile=nested.path)["functions"]
    figures = [(loop["at"]["line"], loop["depth"], loop["entries"], loop["trips"]) for loop in main["loops"]]
    assert figures == [(7, 1, 1, 11), (8, 2, 10, 21)]  # At -O0 the header is the test, which runs once more.
    assert (unused["entries"], unused["has_run"]) == (0, False)


def test_branches_have_probabilities(nested):
    assert ["nested.c:9", "200", "75%", "if.end"] in [
        row[-4:] for row in rows(shown("--view", "branches", profile=nested.path))
    ]
    assert "=> if.end 75%, if.then 25%" in shown("--function", "main", profile=nested.path)


def test_what_never_ran_is_given_by_line(nested):
    table = rows(shown("--view", "never", profile=nested.path))
    assert [(row[0], row[1], row[-1]) for row in table[3:5]] == [
        ("main", "1", "nested.c:12"),
        ("unused", "1", "nested.c:5"),
    ]


def test_the_source_is_as_it_was_compiled_and_inlined_code_counts_at_its_call_too(nested):
    lines = {row["line"]: row for row in data("--view", "source", profile=nested.path)["lines"]}
    assert [lines[line]["hottest_block"] for line in (3, 8, 9, 12)] == [50, 210, 200, 0]
    inlined = lines[10]["cumulative_instructions"] - lines[10]["flat_instructions"]
    assert inlined >= lines[3]["flat_instructions"] == 50 * 2  # a load and a store
    assert ["never", "12", "return", "1;"] in rows(shown("--view", "source", profile=nested.path))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--function", "mian"], "Did you mean 'main'?"),
        (["--function", "put"], "it was inlined. Try --function main."),
        (["--format", "dot", "--view", "loops"], "takes no --view"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(nested, arguments, message):
    result = passtime("blocks", nested.path, *arguments)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_a_profile_without_counts_says_how_to_get_some():
    result = passtime("blocks", run("true").path)
    assert (result.returncode, "passtime run --blocks" in result.stderr) == (2, True)


def test_graphviz_draws_counts_and_probabilities(nested):
    texts = [text.strip() for text in drawn(profile=nested.path)]
    assert {"50 (25%)", "never ran", "loop of 21.0 trips, entered 10 times"} <= set(texts)


def test_copies_are_one_function_even_if_optimised_differently_and_statics_are_not():
    common = """
        namespace ns { template <class T> __attribute__((noinline)) T twice(T x) { return 2 * x; } }
        static __attribute__((noinline)) int local(int x) { return ns::twice(x); }
    """
    build("-O2", "-c", write("one.cpp", common + "int one(int x) { return local(x); }"))
    main = "int one(int); int main(int n, char **) { return one(n) + local(n) + local(n) - 6; }"
    build("-O0", "one.o", write("two.cpp", common + main))
    run("./a.out", flags=["--blocks"])
    for pattern, entries in [("twice", [3]), ("ns::twice", [3]), ("loc*", [1, 2]), ("two.cpp:local", [2])]:
        assert sorted(row["entries"] for row in data("--function", pattern)["functions"]) == entries


def test_blocks_rank_by_instructions_or_by_count():
    walked([Block("long", [1], ["op"] * 10), Block("often", [1, 2], ["op"]), Block("end")], [0, 1, 1, 1, 2])
    assert data()["instructions"] == 13
    assert rows(shown("--view", "blocks"))[3][:5] == ["f", "long", "1", "10", "76.9%"]
    assert rows(shown("--view", "blocks", "--sort", "count"))[3][:5] == ["f", "often", "3", "1", "60.0%"]


def test_an_irreducible_loop_is_entered_by_either_way():
    walked([Block("entry", [1, 2]), Block("a", [2]), Block("b", [1, 3]), Block("end")], [0, 2, 1, 2, 1, 2, 3])
    (loop,) = data()["functions"][0]["loops"]
    assert (loop["blocks"], loop["entries"], loop["iterations"]) == ([1, 2], 1, 2)


def test_a_large_graph_is_drawn_in_part_and_says_so():
    walked([*(Block(f"b{at}", [at + 1]) for at in range(99)), Block("end")], list(range(100)))
    assert any("20 colder blocks left out" in text for text in drawn())
    assert "end" in drawn("--top", "0")


def test_names_and_code_stay_text_in_every_format():
    odd = 'a"b\\N&lt;<b>{|}```\x1b[2J'
    write("odd.src", odd)
    blocks = [Block(odd, [0, 1], [odd], [("odd.src", 1)]), Block("end", [], ["ret"]), Block("dead")]
    walked(blocks, [0, 0, 1], name=odd)
    spelled = odd.replace("\x1b", "\\x1b")
    assert data()["functions"][0]["name"] == odd
    assert spelled in drawn()
    for view in VIEWS:
        text = shown("--view", view, env={"COLUMNS": "200"})
        assert spelled in text and "\x1b" not in text
        assert "<b>" not in MarkdownIt().enable("table").render(shown("--view", view, "--format", "markdown"))


@pytest.mark.slow
def test_numbas_loops_add_up_to_the_steps_that_it_computes():
    pytest.importorskip("numba")
    ran = run(sys.executable, EXAMPLES / "blocks/collatz.py", flags=["--blocks"])
    assert "native_lowering" in ran.stderr and "steps(int64)" in ran.stderr
    (steps,) = data("--function", "steps")["functions"]
    inner = sum(loop["iterations"] for loop in steps["loops"] if loop["at"]["line"] == 22)
    assert inner == int(ran.stdout.split()[0])
