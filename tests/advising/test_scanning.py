"""The names that a scan finds are enough to keep apart the files that a compiler cannot join."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passtime.analysis.advice.scanning import Scan

from support.running import need

DEFINITIONS = [
    "static int NAME;",
    'static const char *NAME[] = {"}", 0};',
    "static int other_UNIQUE = (1, 2), NAME = 3;",
    "static void NAME(int x = 0) { if (x) { return; } }",
    "namespace { double NAME(char) { return '{'; } }",
    "namespace { namespace { int NAME{1}; } }",
    "struct NAME { int a; };",
    "struct Base_UNIQUE {}; class NAME final : public Base_UNIQUE { int a; };",
    "enum { first_UNIQUE = 1, NAME };",
    "enum class NAME : int { a, b };",
    "typedef struct { int a; } NAME;",
    "typedef int (*NAME)(int);",
    "static int (*NAME)(void);",
    "using NAME = long;",
    "const int NAME = 1 < 2;",
    "constexpr auto NAME = 1'000;",
    "template <class T, int N = 1> T NAME(T x) { return x; }",
    "template <class T> struct NAME { T a; };",
    'extern "C" { static inline int NAME(void) { return 1; } }',
    "__attribute__((unused)) static int NAME = 1;",
    'auto text_UNIQUE = R"x(")x"; static int NAME;',
]


def source(shapes, side):
    return "\n".join(
        DEFINITIONS[shape].replace("NAME", name).replace("UNIQUE", side + name)
        for name, shape in shapes.items()
    )


files = st.dictionaries(
    st.sampled_from(["alpha", "beta", "gamma", "delta"]), st.integers(0, len(DEFINITIONS) - 1), max_size=3
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(files, files)
def test_files_are_joined_only_if_they_compile_together(one, other):
    first, second = Scan(source(one, "a")), Scan(source(other, "b"))
    clashes = not first.names.defined.isdisjoint(second.names.declared)
    assert clashes == bool(one.keys() & other.keys())
    if not clashes:
        joined = f"{first.text}\n{second.text}"
        assert (
            subprocess.run([need("g++"), "-fsyntax-only", "-xc++", "-"], input=joined, text=True).returncode
            == 0
        )


@pytest.mark.parametrize("text", DEFINITIONS)
def test_each_form_of_definition_is_found(text):
    assert "name" in Scan(text.replace("NAME", "name")).names.defined


@pytest.mark.parametrize(
    "text",
    [
        "void f() { static int name; }",
        "struct S { static int name; };",
        "// static int name;\n/* static int name; */",
        "int Class::name() const { return 1; }",
        "const char *name() { return 0; }",
        "extern const int name;",
        "class name;",
    ],
)
def test_what_two_files_may_both_have_is_no_definition(text):
    assert "name" not in Scan(text).names.defined


def test_directives_have_their_lines_and_leave_out_other_platforms():
    lines = ["\ufeff#ifndef G", "#define G", "/* #define A", "*/", "#ifdef _WIN32", "#define B", "#else"]
    scan = Scan("\r\n".join([*lines, "#  define C \\", " 1", "#endif", '#include "a//b.h" // why', "#endif"]))
    assert scan.guard == "G"
    assert [(each.name, each.line, each.is_conditional) for each in scan.directives] == [
        ("C", 8, True),
        ("a//b.h", 11, False),
    ]


def test_only_functions_can_be_overloaded():
    assert Scan("import lib;\nint count;\ndouble scale(double);").names.functions == {"scale"}


def test_constants_and_plain_functions_are_no_state():
    text = "static const int a = f(1); static int b() { static const int c = 1; } namespace { struct D {}; }"
    assert Scan(text + " static int e = f(1); namespace { int g; }").names.state == {"e", "g"}
