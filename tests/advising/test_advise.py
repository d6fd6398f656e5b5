"""`passtime advise` gives remedies that work, through the project's own build system, or none."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from passtime import load

from support.native import tree
from support.running import PASSTIME, in_new_process, need, passtime, run, write

pytestmark = pytest.mark.usefixtures("folder")
slow = pytest.mark.slow
every_compiler = pytest.mark.parametrize("cxx", ["clang++-19", "g++"])

HEAVY = "#pragma once\n" + "".join(f"struct Heavy{n} {{ int f() {{ return {n}; }} }};\n" for n in range(5000))
HEAVY += "#ifdef HEAVY_MODE\nconst int mode = 2;\n#else\nconst int mode = 1;\n#endif\n"
MAKEFILE = """
CXXFLAGS = -isystem ../system
app: $(patsubst %.cpp,%.o,$(wildcard *.cpp))
\t$(CXX) $^ -o $@
"""
CMAKE = """
cmake_minimum_required(VERSION 3.18)
project(app CXX)
file(GLOB sources *.cpp)
add_executable(app ${sources})
target_include_directories(app SYSTEM PRIVATE ../system)
"""


def project(starts=None, value="mode", include="#include <heavy>\n", count=6):
    """The program prints what each file's function returns. `starts` has text for the top of some files."""
    write("system/heavy", HEAVY)
    os.makedirs("project", exist_ok=True)
    os.chdir("project")
    for n in range(count):
        write(f"f{n}.cpp", f"{(starts or {}).get(n, '')}{include}int f{n}() {{ return {value}; }}\n")
    calls = "".join(f'extern int f{n}(); printf("%d ", f{n}());' for n in range(count))
    write("main.cpp", f'extern "C" int printf(const char *, ...);\nint main() {{ {calls} }}\n')
    Path("Makefile").write_text(MAKEFILE)
    write("CMakeLists.txt", CMAKE)


def advise(*arguments):
    result = in_new_process("advise", "--format", "json", *arguments)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def by_kind(advice):
    return {remedy["kind"]: remedy for remedy in reversed(advice["remedies"])}


def make(cxx):
    return [need("make"), f"CXX={need(cxx)}"]


def output_of(*build, program="./app"):
    subprocess.run(build, check=True, capture_output=True)
    return subprocess.check_output(program, text=True)


def rebuilt_with(recipe, cxx):
    with open("Makefile", "a") as file:
        file.write(f"include {recipe}\n")
    ran = run(*make(cxx), "-B", flags=["-o", "../profile.passtime"])
    ran.path = Path("../profile.passtime")
    assert ran.status == 0, ran.stderr
    return ran


def test_a_profile_alone_gives_predictions_and_holds_no_command_line():
    project()
    ran = run(*make("g++"), env={"CPPFLAGS": "-DHIDDEN=1"})
    advice = advise(ran.path)
    pch, unity = by_kind(advice)["pch"], by_kind(advice)["unity"]
    assert {*pch["files"]} >= {*unity["files"]} == {f"f{n}.cpp" for n in range(6)}
    assert {each["status"] for each in advice["remedies"]} == {"predicted"}
    assert 0 < unity["predicted_saved_ns"] < advice["work_ns"] and unity["measured_saved_ns"] is None
    assert "HIDDEN" not in repr(load(ran.path).processes)
    assert "Best remedy:" in ran.stderr and "passtime advise profile.passtime" in ran.stderr
    screen = passtime("report", ran.path).stdout
    assert (
        "/system/heavy" in screen
        and "System headers" in screen
        and len(screen.partition("\nwarning")[0].splitlines()) <= 24
    )
    refused = in_new_process("advise", "--try", ran.path)
    assert refused.returncode == 2 and "Nothing in a profile is ever run" in refused.stderr


@slow
@every_compiler
@pytest.mark.parametrize("kind", ["pch", "unity"])
def test_tried_advice_applies_under_make_and_keeps_the_program(cxx, kind):
    project({1: "static int count = 1;\n", 2: "static int count = 2;\n", 3: "#define HEAVY_MODE\n"}, count=16)
    expected, before = output_of(*make(cxx)), tree()
    remedy = by_kind(advise("--try", "--budget", "10m", "--write", "../advice", "--", *make(cxx), "-B"))[kind]
    assert tree() == before
    assert (remedy["status"], remedy["unchecked"]) == ("measured", [])
    assert remedy["measured_range_ns"][0] < remedy["measured_saved_ns"] < remedy["measured_range_ns"][1]
    assert "f3.cpp" not in remedy["files"] and expected.split()[2:5] == ["1", "2", "1"]
    ran = rebuilt_with(f"../advice/{kind}.mk", cxx)
    assert subprocess.check_output("./app", text=True) == expected
    assert next(row for name, row in ran.subjects("header").items() if name.endswith("/heavy"))["count"] <= 4
    if kind == "pch":
        assert Path("../advice/pch.h").read_text() == "#include <heavy>\n"


@slow
@every_compiler
@pytest.mark.parametrize("kind", ["pch", "unity"])
def test_advice_applies_under_cmake(cxx, kind):
    project(
        {1: "namespace { struct Node {}; }\n", 2: "struct Node {};\n", 3: "#define HEAVY_MODE\n"}, count=9
    )
    subprocess.run([need("cmake"), "-GNinja", "-Bout", f"-DCMAKE_CXX_COMPILER={need(cxx)}"], check=True)
    assert (
        f"advice/{kind}.cmake"
        in by_kind(advise("--write", "advice", "--", "ninja", "-Cout"))[kind]["written"]
    )
    expected = subprocess.check_output("out/app", text=True)
    write("CMakeLists.txt", f"{CMAKE}include(advice/{kind}.cmake)\n")
    ran = run("sh", "-c", "ninja -Cout clean && ninja -Cout")
    assert subprocess.check_output("out/app", text=True) == expected
    assert next(row for name, row in ran.subjects("header").items() if name.endswith("/heavy"))["count"] <= 3
    assert kind not in by_kind(advise(ran.path))


@slow
def test_a_clash_that_only_the_compiler_sees_is_left_out_of_its_batch():
    hidden = "#define NAME(x) x##_hidden\nstatic int NAME(count) = 1;\n#undef NAME\n"
    project({1: hidden, 4: hidden})
    remedy = by_kind(advise("--try", "--budget", "10m", "--write", "../advice", "--", *make("g++")))["unity"]
    assert remedy["status"] == "measured" and "f4.cpp" not in remedy["files"] and "f1.cpp" in remedy["files"]
    assert "redefinition" in " ".join(remedy["notes"])
    rebuilt_with("../advice/unity.mk", "g++")


@slow
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_include_is_moved_to_the_file_that_needs_it_by_a_patch_that_git_takes(line_end):
    project(value="3", include='#include "common.h"\n')
    Path("common.h").write_bytes(
        "#pragma once\n\f\n#include <heavy>\nint f0();".replace("\n", line_end).encode()
    )
    write("f0.cpp", '#include "common.h"\nint f0() { return Heavy7().f(); }\n#include <stddef.h>\n')
    subprocess.run([need("git"), "init", "-q"], check=True)
    advice = advise("--try", "--budget", "10m", "--write", "../advice", "--", *make("g++"))
    remedy = next(each for each in advice["remedies"] if each["title"].startswith("Move"))
    assert (remedy["title"], remedy["status"]) == (
        "Move #include <heavy> from common.h:3 to f0.cpp",
        "measured",
    )
    subprocess.run(["git", "apply", *remedy["written"]], check=True)
    assert "heavy" not in Path("common.h").read_text()
    assert output_of(*make("g++"), "-B") == "7 3 3 3 3 3 "


def test_an_include_that_is_needed_is_not_advised():
    project(value="Heavy1().f()", include='#include "common.h"\n', count=3)
    write("common.h", "#pragma once\n#include <heavy>\n")
    assert "include" not in by_kind(advise("--", *make("g++")))


@slow
def test_advice_that_does_not_compile_is_no_saving_and_is_not_written():
    project(value="PASTE(Hea, vy1)().f()", include='#include "common.h"\n', count=3)
    write("common.h", "#pragma once\n#include <heavy>\n#define PASTE(a, b) a##b\n")
    advice = advise("--try", "--budget", "10m", "--write", "advice", "--", *make("g++"))
    remedy = by_kind(advice)["include"]
    assert (remedy["status"], remedy["measured_saved_ns"], remedy["written"]) == (
        "does not compile",
        None,
        [],
    )
    assert "Heavy1" in remedy["notes"][0] and advice["remedies"][0] is not remedy


@slow
@every_compiler
def test_a_template_of_many_files_gets_extern_lines_that_link(cxx):
    steps = "".join(f"if (x % {n + 2}) x = x * 3 + {n}; else x /= 2;\n" for n in range(400))
    project(value="Box<unsigned>().mix(5) % 7", include='#include "box.h"\n')
    box = "template <class T> struct Box { T mix(T x); };\n"
    box += f"template <class T> T Box<T>::mix(T x) {{ {steps} return x; }}"
    write("box.h", f"#ifndef BOX\n#define BOX\n{box}\n#endif\n")
    subprocess.run([need("git"), "init", "-q"], check=True)
    remedy = by_kind(advise("--write", "../advice", "--", *make(cxx)))["template"]
    assert remedy["notes"][0] == "extern template struct Box<unsigned int>;"
    expected = subprocess.check_output("./app", text=True)
    subprocess.run(["git", "apply", *remedy["written"]], check=True)
    assert output_of(*make(cxx), "-B") == expected
    defining = [path for path in Path().glob("f*.o") if b" W " in subprocess.check_output(["nm", path])]
    assert len(defining) == 1


@slow
def test_a_header_that_changes_often_is_named_and_not_precompiled():
    project(include='#include "often.h"\n#include "seldom.h"\n', value="1")
    write("seldom.h", HEAVY)
    git = [need("git"), "-c", "user.name=a", "-c", "user.email=a@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    for n in range(5):
        write("often.h", HEAVY.replace("Heavy", "Often").replace("mode", f"mode{n}"))
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "change"], check=True)
    remedies = by_kind(advise("--write", "advice", "--", *make("clang++-19")))
    assert remedies["rebuild"]["files"] == ["often.h"] and "4 changes" in remedies["rebuild"]["notes"][0]
    assert Path("advice/pch.h").read_text() == '#include "../seldom.h"\n'


@slow
def test_trials_keep_to_their_budget_and_say_what_they_left():
    project()
    advice = advise("--try", "--budget", "1ms", "--", *make("g++"))
    assert advice["trial_cpu_ns"] == 0
    assert all(each["status"] == "predicted" for each in advice["remedies"])
    assert "budget" in by_kind(advice)["unity"]["notes"][-1]


@slow
def test_an_interrupt_keeps_the_advice_and_leaves_no_scratch_folder(tmp_path):
    project()
    (scratch := tmp_path / "scratch").mkdir()
    command = [*PASSTIME, "advise", "--try", "--budget", "10m", "--format", "json", "--", *make("g++"), "-s"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, **pipes) as process:
        assert "Measuring" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        advice = json.loads(process.communicate()[0])
    assert process.returncode == 130 and "The trials were interrupted." in advice["warnings"]
    assert advice["remedies"] and not list(scratch.iterdir())


def test_a_build_with_nothing_to_gain_is_told_so():
    write("one.c", "int one(void) { return 1; }\n")
    result = in_new_process("advise", "--try", "--", need("gcc"), "-c", "one.c")
    assert result.returncode == 0 and result.stdout.startswith("There is nothing worth doing.")
    assert sorted(os.listdir()) == ["one.c", "one.o"]


def test_a_failed_build_keeps_its_status():
    result = in_new_process("advise", "--try", "--", "sh", "-c", "echo said; exit 3")
    assert (result.returncode, result.stderr) == (3, "said\n") and "failed with status 3" in result.stdout


@slow
def test_the_page_opens_with_the_advice_and_markdown_has_it():
    project()
    ran = run(*make("g++"))
    assert in_new_process("advise", ran.path, "-o", "advice.html").returncode == 0
    page = Path("advice.html").read_text()
    assert page.index("unity batch") < page.index("Costliest passes") and "&lt;heavy&gt;" in page
    assert in_new_process("advise", ran.path, "--format", "markdown").stdout.startswith(
        "**Compile 6 files in 1 unity batch:"
    )


@slow
def test_one_long_file_is_named_for_a_split():
    project(include="", value="1", count=2)
    steps = "".join(f"if (v[{n}] > x) x = x * {n + 3} + v[{n + 1}]; else v[{n}] ^= x;\n" for n in range(900))
    write("long.cpp", f"int long_one(int *v, int x) {{ {steps} return x; }}\n")
    split = by_kind(advise("--", *make("g++"), "CXXFLAGS=-O1", "-j4"))["split"]
    assert (split["title"], split["files"]) == ("Split the function long_one in long.cpp", ["long.cpp"])


@slow
def test_targets_share_a_precompiled_header_in_the_order_of_their_links():
    project()
    targets = "add_executable(app main.cpp f0.cpp f1.cpp)\nadd_library(core f2.cpp f3.cpp f4.cpp f5.cpp)\n"
    lists = f"{CMAKE.partition('file(')[0]}include_directories(SYSTEM ../system)\n{targets}"
    write("CMakeLists.txt", lists + "target_link_libraries(app core)\n")
    subprocess.run(
        [need("cmake"), "-GNinja", "-Bout", f"-DCMAKE_CXX_COMPILER={need('clang++-19')}"], check=True
    )
    advise("--write", "advice", "--", "ninja", "-Cout", "-j1")
    assert "(app REUSE_FROM core)" in Path("advice/pch.cmake").read_text()
    with open("CMakeLists.txt", "a") as file:
        file.write("include(advice/pch.cmake)\n")
    assert output_of("ninja", "-Cout", program="out/app") == "1 " * 6


@slow
@pytest.mark.parametrize("kind", ["pch", "unity"])
def test_make_keeps_a_forced_include_first_and_takes_a_space_in_the_path(kind):
    os.mkdir("my work"), os.chdir("my work")
    project(value="mode + FEATURE")
    write("config.h", "#define HEAVY_MODE\n#define FEATURE 10\n")
    Path("Makefile").write_text(MAKEFILE.replace("../system", "../system -include config.h"))
    advise("--write", "advice", "--", *make("g++"))
    rebuilt_with(f"advice/{kind}.mk", "g++")
    assert subprocess.check_output("./app", text=True) == "12 " * 6 and os.listdir("../..") == ["my work"]


@slow
def test_asking_again_leaves_the_advice_that_is_in_use():
    project(count=12)
    subprocess.run([need("cmake"), "-GNinja", "-Bout"], check=True)
    write("advice/pch.h", "mine")
    first = by_kind(advise("--write", "advice", "--", "ninja", "-Cout"))
    assert first["pch"]["written"][0] == "advice/pch-2.h" and Path("advice/pch.h").read_text() == "mine"
    write("CMakeLists.txt", f"{CMAKE}include(advice/unity.cmake)\n")
    assert "unity" not in by_kind(advise("--", "sh", "-c", "ninja -Cout clean && ninja -Cout"))


def test_what_would_compile_and_change_the_program_is_kept_apart():
    starts = {
        0: "static int (*hook)(void);\n",
        1: "static int (*hook)(void);\n",
        2: "#pragma pack(1)\n",
        3: "int scale(int x) { return x; }\n",
        4: "double scale(double);\n",
    }
    project(starts, count=7)
    advise("--write", "advice", "--", *make("g++"))
    batches = [
        {int(name[0]) for name in path.read_text().split("/f")[1:]} for path in Path("advice").glob("*.cpp")
    ]
    assert batches and not any(2 in each or {0, 1} <= each or {3, 4} <= each for each in batches)


def test_a_header_with_a_specialisation_is_not_dropped():
    project(include='#include "traits.h"\n#include "big.h"\n', value="Traits<int>::size", count=1)
    write("traits.h", "#pragma once\ntemplate <class T> struct Traits { static const int size = 1; };\n")
    write("big.h", HEAVY + "template <> struct Traits<int> { static const int size = 2; };\n")
    assert "include" not in by_kind(advise("--", *make("g++")))


@slow
def test_a_file_that_tests_a_macro_of_the_precompiled_header_is_left_out():
    project({0: "#ifdef LOUD\n#error\n#endif\n"}, include="", value="1", count=8)
    write("../system/heavy", HEAVY + "#define LOUD 1\n")
    for n in range(1, 8):
        write(f"f{n}.cpp", f"#include <heavy>\nint f{n}() {{ return 1; }}\n")
    assert "f0.cpp" not in by_kind(advise("--", *make("clang++-19")))["pch"]["files"]


@slow
def test_a_faster_linker_applies_at_the_end_of_the_lists():
    need("ld.gold")
    os.makedirs("sub")
    write("sub/main.cpp", "int main() {}\n")
    write(
        "sub/CMakeLists.txt",
        "add_executable(app main.cpp)\ntarget_link_options(app PRIVATE -static-libstdc++)\n",
    )
    lists = f"{CMAKE.partition('file(')[0]}add_subdirectory(sub)\n"
    write("CMakeLists.txt", lists)
    subprocess.run([need("cmake"), "-GNinja", "-Bout"], check=True)
    assert by_kind(advise("--write", "advice", "--", "ninja", "-Cout"))["linker"]["written"]
    write("CMakeLists.txt", lists + "include(advice/linker.cmake)\n")
    subprocess.run(["ninja", "-Cout"], check=True)
    assert "-fuse-ld=" in Path("out/build.ninja").read_text()


@slow
def test_a_cargo_build_names_its_critical_crate_macro_and_generic_function():
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    write("Cargo.toml", package.format("app") + '[dependencies]\nmacros = { path = "macros" }\n')
    write("macros/Cargo.toml", package.format("macros") + "[lib]\nproc-macro = true\n")
    macro = """
        #[proc_macro]
        pub fn slow(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
            std::hint::black_box((0..100_000_000u64).fold(0, |a, b| a ^ b));
            input
        }
    """
    write("macros/src/lib.rs", macro)
    steps = "".join(f"x = x.wrapping_mul({n + 3}) ^ (x >> {n % 7 + 1});" for n in range(400))
    calls = "".join(f"x = mix::<{n}>(x);" for n in range(100))
    generic = f"fn mix<const N: u64>(mut x: u64) -> u64 {{ {steps} x ^ N }}"
    write("src/main.rs", f"{generic}\nfn main() {{ let mut x = macros::slow!(1); {calls} dbg!(x); }}\n")
    titles = " | ".join(
        each["title"] for each in advise("--", need("cargo"), "build", "--offline")["remedies"]
    )
    assert "the crate app" in titles and "macros::slow!" in titles and "most of app::mix" in titles


@slow
def test_an_include_that_several_files_have_in_vain_is_one_remedy_without_those_that_need_it():
    project(value="1", count=5)
    write("f0.cpp", "#include <heavy>\nint f0() { return Heavy1().f(); }\n")
    write("f1.cpp", "#include <heavy>\n#define JOIN(a, b) a##b\nint f1() { return JOIN(Hea, vy1)().f(); }\n")
    remedy = by_kind(advise("--try", "--budget", "10m", "--write", "advice", "--", *make("g++")))["include"]
    assert remedy["title"] == "Drop #include <heavy> from f2.cpp:1, f3.cpp:1, f4.cpp:1"
    subprocess.run([need("git"), "apply", *remedy["written"]], check=True)
    assert output_of(*make("g++"), "-B") == "1 " * 5


@slow
def test_the_first_screen_judges_a_large_build_by_a_sample():
    project(count=1)
    subprocess.run([need("clang++-19"), "-isystem../system", "-ftime-trace", "-c", "f0.cpp"], check=True)
    trace = Path("f0.json").read_text()
    for n in range(100):
        write(f"traces/f{n}.json", trace.replace("f0.cpp", f"f{n}.cpp"))
    advice = advise("traces")
    share = by_kind(advice)["unity"]["predicted_saved_ns"] / advice["work_ns"]
    shown = re.search(r"Compile in unity batches: (\d+)% less work", passtime("report", "traces").stdout)
    assert int(shown[1]) == pytest.approx(100 * share, abs=2)


@pytest.mark.parametrize(
    ("start", "header"),
    [
        ('#define TAG "f{}"\n', "inline const char *tag() { return TAG; }"),
        ("#ifndef SEP\n#define SEP '{}'\n#endif\n", ""),
        ("", "static int calls;"),
        ("", "static inline int next() { static int calls; return ++calls; }"),
    ],
)
def test_files_that_each_need_their_own_copy_are_not_batched(start, header):
    project({n: start.format(n) for n in range(3)}, include='#include <heavy>\n#include "log.h"\n', count=3)
    write("log.h", f"#pragma once\n{header}\n")
    assert "unity" not in by_kind(advise("--", *make("clang++-19")))


@slow
def test_a_unity_build_under_make_needs_no_clean():
    project()
    advise("--write", "advice", "--", *make("g++"))
    with open("Makefile", "a") as file:
        file.write("include advice/unity.mk\n")
    assert output_of(*make("g++")) == "1 " * 6
