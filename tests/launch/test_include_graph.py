"""Under `run`, clang and GCC tell who includes each header, so its costs are those of real changes."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.native import leaves_no_mark
from support.running import by_name, need, passtime, report, run, write

pytestmark = pytest.mark.usefixtures("folder")
every_compiler = pytest.mark.parametrize(
    "cxx",
    ["clang++-19", "g++", *(pytest.param(name, marks=pytest.mark.slow) for name in ("clang++-14", "g++-16"))],
)

BIG = "#pragma once\n" + "".join(f"struct S{n} {{ int f() {{ return {n}; }} }};\n" for n in range(3000))


def saved_share(profile, *flags):
    result = passtime("whatif", profile, *flags, "--format", "json")
    assert result.returncode == 0, result.stderr
    data = json.loads(result.stdout)
    big = by_name(report(profile, "--by", "header")["subjects"])["big.h"]
    return data["work_saved_ns"] / big["cumulative_ns"], data


@every_compiler
def test_removing_a_header_saves_only_what_nothing_else_brings_in(cxx):
    sources = {
        "big.h": BIG,
        "a.h": '#pragma once\n#include "big.h"\n',
        "x.cpp": '#include "a.h"\n#include "big.h"\n',
    }
    ran = leaves_no_mark(f"{need(cxx)} -c x.cpp -MMD", sources)
    share, data = saved_share(ran.path, "--remove-subject", "header=a.h")
    assert share < 0.2 and not any("upper bound" in text for text in data["warnings"])
    assert saved_share(ran.path, "--remove-subject", "header=big.h")[0] == 1
    assert saved_share(ran.path, "--remove-include", "x.cpp=big.h")[0] == 0
    assert saved_share(ran.path, "--remove-include", "a.h=big.h")[0] == 0
    assert saved_share(ran.path, "--remove-include", "*=big.h")[0] == 1
    includers = ran.subjects("header")["big.h"]["included_by"]
    assert includers == [{"name": "a.h", "count": 1}, {"name": "x.cpp", "count": 1}]


@every_compiler
def test_the_price_of_an_included_source_file_is_said_to_lack_its_functions(cxx):
    sources = {
        "big.h": BIG,
        "part.cc": "int f() { return 1; }\n",
        "x.cpp": '#include "big.h"\n#include "part.cc"\n',
    }
    ran = leaves_no_mark(f"{need(cxx)} -c x.cpp", sources)

    def is_warned(*change):
        return any(
            "part.cc is a source file" in text for text in saved_share(ran.path, *change)[1]["warnings"]
        )

    assert is_warned("--remove-include", "x.cpp=part.cc") and is_warned("--remove-subject", "header=*.cc")
    assert not is_warned("--remove-include", "x.cpp=big.h")


def test_without_a_graph_the_saving_is_called_an_upper_bound():
    (
        write("big.h", BIG),
        write("a.h", '#include "big.h"\n'),
        write("x.cpp", '#include "a.h"\n#include "big.h"\n'),
    )
    subprocess.run(
        [need("clang++-19"), "-ftime-trace", "-ftime-trace-granularity=0", "-c", "x.cpp"], check=True
    )
    share, data = saved_share("x.json", "--remove-subject", "header=a.h")
    assert share > 1 and data["work_saved_range_ns"][0] < data["work_saved_ns"] / 5
    assert any("upper bound" in text for text in data["warnings"])
    assert "at most" in passtime("whatif", "x.json", "--remove-subject", "header=a.h").stdout


PROJECT = {
    "inc/h.h": "#ifndef H\n#define H\n#include <stdlib.h>\nstruct H1 {};\n#endif\n",
    "inc/once.h": '#pragma once\n#include "h.h"\n',
    "inc/odd name.h": "#include <cstdlib>\n",
    "inc/forced.h": "struct Forced {};\n",
    "src/config.h": "#pragma once\n",
    "lib/config.h": "#pragma once\n#include <once.h>\n",
    "src/a.cpp": '#include <once.h>\n#include "../inc/once.h"\n#include "../inc/h.h"\n#include "config.h"\n',
    "src/b.cpp": '#include "config.h"\n#include <odd name.h>\n#include <stdlib.h>\n',
    "lib/c.cpp": '#include "config.h"\n#include "../src/config.h"\n#include "config.h"\n',
}


@every_compiler
def test_the_files_that_read_each_header_are_those_that_ninja_knows(cxx):
    for name, text in PROJECT.items():
        write(name, text)
    here, sources = Path.cwd(), [name for name in PROJECT if name.endswith(".cpp")]
    rule = f"{need(cxx)} -I{here}/src/../inc -include ../inc/forced.h -MD -MF $out.d -c $in -o $out"
    builds = "".join(f"build {Path(name).stem}.o: cxx ../{name}\n" for name in sources)
    write("out/build.ninja", f"rule cxx\n  command = {rule}\n  depfile = $out.d\n  deps = gcc\n{builds}")
    ran = run(need("ninja"), "-C", "out")
    expected = {}
    for entry in (
        subprocess.check_output(["ninja", "-C", "out", "-t", "deps"], text=True).strip().split("\n\n")
    ):
        source, *headers = (os.path.realpath(Path("out", line.strip())) for line in entry.splitlines()[1:])
        for header in headers:
            expected.setdefault(header.removeprefix(f"{here}/"), set()).add(os.path.relpath(source))
    rows, files = ran.subjects("header"), ran.subjects("file")
    assert {name: row["file_count"] for name, row in rows.items()} == {k: len(v) for k, v in expected.items()}
    for header in ("inc/h.h", "src/config.h", "inc/forced.h"):
        readers = report(ran.path, "--subject", f"header={header}", "--by", "file")["subjects"]
        assert {row["name"] for row in readers} == expected[header]
        assert rows[header]["rebuild_ns"] == sum(files[name]["cumulative_ns"] for name in expected[header])
    readers = report(ran.path, "--subject", "header=inc/h.h", "--by", "file")["subjects"]
    assert {row["name"]: row["via"] for row in readers} == {
        "src/a.cpp": [],
        "lib/c.cpp": ["lib/config.h", "inc/once.h"],
    }
    assert sum(row["cumulative_ns"] for row in readers) == rows["inc/h.h"]["cumulative_ns"]
    assert (
        rows["inc/h.h"]["is_system"],
        next(r for n, r in rows.items() if n.endswith("/cstdlib"))["is_system"],
    ) == (False, True)


@pytest.mark.parametrize("cxx", ["clang++-19", "g++"])
def test_a_compile_reads_what_is_in_its_precompiled_header(cxx):
    sources = {"inner.h": "#pragma once\nstruct A {};\n", "all.h": '#include "inner.h"\n', "x.cpp": "A a;\n"}
    suffix = "pch" if "clang" in cxx else "gch"
    script = (
        f"{need(cxx)} -x c++-header all.h -o all.h.{suffix} && {cxx} -include all.h -c x.cpp && rm all.h.*"
    )
    ran = leaves_no_mark(script, sources)
    readers = report(ran.path, "--subject", "header=inner.h", "--by", "file")["subjects"]
    assert {row["name"]: row["via"] for row in readers} == {"all.h": [], "x.cpp": ["all.h"]}


@pytest.mark.parametrize("cxx", ["clang++-14", "clang++-19"])
def test_a_header_that_ends_in_a_template_does_not_contain_the_next(cxx):
    template = "template <class T> T twice(T x) { return x + x; }\n"
    sources = {
        "small.h": template,
        "big.h": BIG,
        "outer.h": template.replace("twice", "again") + '#include "later.h"\n',
        "later.h": BIG.replace("struct S", "struct L"),
        "x.cpp": '#include "small.h"\n#include "big.h"\n#include "outer.h"\n',
    }
    rows = leaves_no_mark(f"{need(cxx)} -c x.cpp", sources).subjects("header")
    assert {name: (row["count"], row["chains"][0]["via"]) for name, row in rows.items()} == {
        **dict.fromkeys(("small.h", "big.h", "outer.h"), (1, [])),
        "later.h": (1, ["outer.h"]),
    }
    big, small, later, outer = (rows[f"{name}.h"]["flat_ns"] for name in ("big", "small", "later", "outer"))
    assert small < big / 4 and outer < later / 4


def test_a_trace_has_one_row_for_two_spellings_of_a_header():
    (
        write("inc/h.h", "#include <string>\n"),
        write("src/a.cpp", '#include "../inc/h.h"\n'),
        write("b.cpp", "#include <h.h>\n"),
    )
    here = Path.cwd()
    subprocess.run(
        [need("clang++-19"), "-ftime-trace", f"-I{here}/inc", "-c", here / "src/a.cpp", "b.cpp"], check=True
    )
    rows = report("a.json", "b.json", "--by", "header")["subjects"]
    assert [(row["name"], row["count"]) for row in rows if row["name"].endswith("/h.h")] == [
        (f"{here}/inc/h.h", 2)
    ]
    assert not any("/../" in row["name"] for row in rows)


def test_merged_profiles_keep_their_graphs():
    write("big.h", BIG), write("a.h", '#include "big.h"\n')
    write("x.cpp", '#include "a.h"\n#include "big.h"\n'), write("y.cpp", '#include "a.h"\n')
    for name in "yx":
        run(need("g++"), "-c", f"{name}.cpp", flags=["-o", f"{name}.passtime"])
    assert passtime("merge", "y.passtime", "x.passtime", "-o", "both.passtime").returncode == 0
    saved = [
        saved_share(f"{name}.passtime", "--remove-subject", "header=a.h")[1]["work_saved_ns"]
        for name in ("x", "y", "both")
    ]
    assert saved[0] < saved[1] / 5 and saved[0] + saved[1] == saved[2]


def test_a_header_too_quick_for_the_trace_still_has_a_cost_of_rebuilding():
    (
        write("tiny.h", "int tiny();\n"),
        write("big.h", BIG),
        write("x.cpp", '#include "tiny.h"\n#include "big.h"\n'),
    )
    ran = run(need("clang++-19"), "-c", "x.cpp", flags=["--granularity", "100000000"])
    rows = by_name(report(ran.path, "--by", "header", "--sort", "rebuild")["subjects"])
    assert (rows["tiny.h"]["file_count"], rows["tiny.h"]["rebuild_ns"]) == (1, ran.json["work_ns"])
    assert not ran.subjects("header") and "and overlap" in ran.stderr
