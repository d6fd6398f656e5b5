"""Under `run`, GCC gives headers, templates and functions, and its output does not change."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.native import leaves_no_mark
from support.running import need, passtime, report, run, write

pytestmark = pytest.mark.usefixtures("folder")
every_gcc = pytest.mark.parametrize("cxx", ["g++", pytest.param("g++-16", marks=pytest.mark.slow)])

STRUCTS = "".join(
    f"struct S{n} {{ int a, b; int sum() const {{ return a + b + {n}; }} }};\n" for n in range(2500)
)
STEPS = "".join(f"if (v[{n}] > x) x = x * {n + 3} + v[{n + 1}]; else v[{n}] ^= x;\n" for n in range(500))
PLANTED = {
    "light.h": "#pragma once\nstruct Light { int a; };\n",
    "heavy.h": f'#pragma once\n#include "light.h"\n{STRUCTS}',
    "tree.h": """
        template <int N, int K> struct Tree {
            static const int size = Tree<N - 1, 2 * K>::size + Tree<N - 1, 2 * K + 1>::size;
        };
        template <int K> struct Tree<0, K> { static const int size = 1; };
        template <class T> T small(T x) { return x; }
    """,
    "main.cpp": f"""
        #include "light.h"
        #include "heavy.h"
        #include "tree.h"
        int size = Tree<12, 0>::size + small(1);
        namespace app {{ int long_one(int *v, int x) {{ {STEPS} return x; }} }}
        int short_one(int x) {{ return x + 1; }}
    """,
}


def leader(ran, kind, *flags):
    return report(ran.path, "--by", kind, "--sort", "cumulative", *flags)["subjects"][0]


@every_gcc
def test_a_planted_header_template_and_function_each_lead_their_table(cxx):
    ran = leaves_no_mark(f"{need(cxx)} -O1 -g -c main.cpp", PLANTED)
    header, template, function = (leader(ran, kind) for kind in ("header", "template", "function"))
    assert (header["name"], header["count"], header["file_count"]) == ("heavy.h", 1, 1)
    assert (template["name"], template["count"]) == ("Tree<12, 0>::size", None)
    assert (function["name"], function["count"]) == ("app::long_one(int*, int)", None)
    assert leader(ran, "template-set")["name"] == "Tree<$>::size"
    assert leader(ran, "template", "--focus", "template instantiation")["name"] == "Tree<12, 0>::size"
    passes = report(ran.path, "--subject", "function=app::long_one*")["passes"]
    assert {"integrated RA", "expand"} & {row["name"] for row in passes}
    assert ran.subjects("header")["tree.h"]["cumulative_ns"] < template["cumulative_ns"] / 4
    assert report(ran.path, "--by", "template")["sampling_ns"] == 1_000_000
    assert "sampled" in passtime("report", ran.path, "--by", "template").stdout


def test_c_has_headers_and_functions():
    sources = {
        "heavy.h": "".join(
            f"static inline int f{n}(int x) {{ return x * {n} + x / 3; }}\n" for n in range(3000)
        ),
        "main.c": f'#include "heavy.h"\nint long_one(int *v, int x) {{ {STEPS} return x; }}',
    }
    ran = leaves_no_mark(f"{need('gcc')} -O1 -c main.c", sources)
    assert (leader(ran, "header")["name"], leader(ran, "function")["name"]) == ("heavy.h", "long_one")


def test_an_instantiation_that_is_put_off_is_charged_to_the_header_that_asked_for_it():
    sources = {
        "library.h": PLANTED["tree.h"] + "template <int N> int count() { return Tree<N, 0>::size; }\n",
        "asks.h": "inline int asks() { return count<12>(); }\n",
        "main.cpp": '#include "library.h"\n#include "asks.h"\nint n = asks();\n',
    }
    assert leader(leaves_no_mark(f"{need('g++')} -c main.cpp", sources), "header")["name"] == "asks.h"


@pytest.mark.slow
@every_gcc
@pytest.mark.parametrize(
    "flags", ["--param ggc-min-heapsize=4096 --param ggc-min-expand=10", "-flto -frandom-seed=1"]
)
def test_names_survive_what_gcc_frees(cxx, flags):
    ran = leaves_no_mark(f"{need(cxx)} -O1 -g {flags} -c main.cpp", PLANTED)
    assert leader(ran, "template")["name"] == "Tree<12, 0>::size"
    assert set(ran.subjects("template-set")) <= {"Tree<$>", "Tree<$>::size", "small<$>"}
    assert "app::long_one(int*, int)" in ran.subjects("function")


@pytest.mark.slow
def test_a_name_too_long_to_print_is_given_without_its_arguments():
    doubling = "".join(f"using T{n + 1} = Pair<T{n}, T{n}>;\n" for n in range(19))
    source = f"""
        {PLANTED["tree.h"]}
        template <class A, class B> struct Pair {{}};
        using T0 = int;
        {doubling}
        template <class T> struct Outer {{ static const int size = Tree<11, sizeof(T)>::size; }};
        int size = Outer<T19>::size;
    """
    assert "size<...>" in leaves_no_mark(f"{need('g++')} -c main.cpp", {"main.cpp": source}).subjects(
        "template"
    )


def test_a_version_whose_layout_is_unknown_gives_passes_and_says_why():
    real = subprocess.check_output([need("gcc"), "-print-prog-name=cc1"], text=True).strip()
    os.mkdir("99")
    shutil.copy(real, "99/cc1")
    write("main.c", "#include <errno.h>\nint f(void) { return errno; }\n")
    ran = run("gcc", "-B", f"{Path('99').absolute()}/", "-c", "main.c")
    assert ran.status == 0 and "preprocessing" in ran.passes
    assert any("from GCC 12 to 16 only" in text for text in ran.warnings)
    assert "no subject of the kind 'header'" in passtime("report", ran.path, "--by", "header").stderr


def test_max_subjects_bounds_the_templates():
    ran = leaves_no_mark(f"{need('g++')} -fsyntax-only main.cpp", PLANTED, flags=["--max-subjects", "3"])
    assert len(ran.subjects("template")) == 4
    assert {"Tree<12, 0>::size", "(other templates)"} < set(ran.subjects("template"))


@pytest.mark.slow
def test_subjects_repeat_on_the_instruction_clock():
    need("valgrind")
    for name, text in PLANTED.items():
        write(name, text)
    first, second = (
        run(need("g++"), "-fsyntax-only", "main.cpp", flags=["--clock", "instructions"]).subjects("header")
        for _ in range(2)
    )
    assert first["heavy.h"]["flat_instructions"] == pytest.approx(
        second["heavy.h"]["flat_instructions"], rel=1e-3
    )
    assert first["heavy.h"]["flat_instructions"] > 100 * first["light.h"]["flat_instructions"]


def test_a_crash_that_cannot_be_repeated_does_not_speak_of_plug_ins():
    """GCC waits for its source in a pipe, and meanwhile gets the signal of a crash."""
    os.mkfifo("pipe.h")
    write("main.c", '#include "pipe.h"\n')
    crash = "exec 3>pipe.h; kill -SEGV $(cat /proc/$!/task/$!/children); wait"
    ran = run("sh", "-c", f"{need('gcc')} -fsyntax-only main.c & {crash}")
    assert "internal compiler error" in ran.stderr and "plugin" not in ran.stderr
