"""`compare` on block counts. The expected changes follow from the loops' bounds."""

import json
import subprocess

import pytest

from support.blocks import functions
from support.running import by_name, need, passtime, run, write

pytestmark = pytest.mark.usefixtures("folder")

SOURCE = """\
    #include "util.h"
    #include "more/util.h"
    volatile int sink;
    __attribute__((noinline)) void grows(int n) {
        for (int i = 0; i < n; i++)
            sink = 1;
    }
    __attribute__((noinline)) void steady(void) { sink = first() + second(); }
    int main(int argc, char **argv) { grows(100 * argc), steady(); }
"""


def counted(folder, *arguments, source=SOURCE, flags=("-g",)):
    write(f"{folder}/main.c", source)
    write(f"{folder}/util.h", "static int first(void) { return 1; }")
    write(f"{folder}/more/util.h", "static int second(void) { return 2; }")
    build = passtime("instrument", "--", need("clang-19"), *flags, "main.c", "-o", "program", cwd=folder)
    assert (build.returncode, build.stderr) == (0, "")
    return run(f"{folder}/program", *arguments, flags=["--blocks"]).path.rename(f"{folder}.passtime")


def compared(*profiles):
    return json.loads(passtime("compare", *profiles, "--format", "json").stdout)


def changes(rows):
    return {row["name"]: change for row in rows if (change := row["new_executed"] - row["base_executed"])}


def test_what_runs_more_is_shown_by_function_and_by_line_across_folders():
    profiles = counted("old"), counted("new", "twice")
    data = compared(*profiles)
    assert changes(data["functions"]).keys() == {"grows"}
    assert changes(data["lines"]).keys() == {"main.c:5", "main.c:6"}
    assert changes(data["lines"])["main.c:6"] == 200  # a store and a jump each time round
    assert sum(changes(data["lines"]).values()) == changes(data["functions"])["grows"]
    lines = by_name(data["lines"])
    assert lines["main.c:6"]["text"] == "sink = 1;"
    assert (data["executed_unit"], data["warnings"]) == ("IR instructions", [])
    text = passtime("compare", *profiles).stdout
    assert text.startswith("IR instructions executed: +")
    assert "sink = 1;" in text and "steady" not in text


def test_the_lines_of_an_edited_file_or_of_one_side_only_are_not_compared():
    old = counted("old")
    edited = compared(old, counted("edited", source="\n" + SOURCE))
    assert not [row for row in edited["lines"] if "main.c" in row["name"]]
    assert "The lines of main.c are left out" in edited["warnings"][0]
    bare = compared(old, counted("bare", flags=()))
    assert (bare["lines"], changes(bare["functions"])) == ([], {})
    assert "Only some runs have source lines" in bare["warnings"][0]
    uncounted = compared(old, run("true").path)
    assert "functions" not in uncounted and "Only one side has block counts" in uncounted["warnings"][0]


@pytest.mark.parametrize("compiler", ["clang-14", "clang-19"])
@pytest.mark.parametrize(
    "source",
    [
        "long gap(char *a, char *b) { return a - b; } int main(int n, char **v) { return gap(*v, *v); }",
        'const char *text = " ptr , i8* "; int main(void) { int ptr = 0; ptr: return ptr; }',
        "int main(void) { return 0; }",
    ],
    ids=["ptrtoint", "names and strings", "no pointers"],
)
def test_either_kind_of_pointer_is_told_from_what_only_looks_like_it(compiler, source):
    write("a.c", source)
    build = passtime("instrument", "--", need(compiler), "-w", "-O1", "a.c")
    assert (build.returncode, build.stderr) == (0, "")
    assert subprocess.run(["./a.out"]).returncode == 0
    assert {f.name: f.entries for f in functions(run("./a.out", flags=["--blocks"]).path)}["main"] == 1
