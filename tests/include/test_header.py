import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from passtime.readers.spool.calls_file import parse

from support.native import CLANG, GCC
from support.running import EXAMPLES, MS, need, need_flags, passtime, run, run_script, write

pytestmark = pytest.mark.usefixtures("folder")
HERE = Path(__file__).parent
SOURCES = [HERE / "programs/scopes.c", HERE / "programs/implementation.c"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
C, CXX = ["-std=c11", "-xc"], ["-std=c++17", "-xc++"]
DRIVERS = {GCC: "g++", CLANG: "clang++-19"}
ONE_COMPILE = {"function": 300, "even": 1500, "odd": 1500, "opt0": 150, "opt1": 150}


@cache
def include_dir():
    return passtime("--include-dir").stdout.strip()


def build(compiler, *words, output="app"):
    sanitizers = [word for word in map(str, words) if word.startswith("-fsanitize=")]
    driver = need_flags(DRIVERS[compiler] if "-xc++" in words else compiler, *sanitizers)
    subprocess.run([driver, "-I", include_dir(), *STRICT, *words, "-o", output], check=True)
    return f"./{output}"


@pytest.mark.slow_after_first
@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-pthread"], ["-O2", "-DPASSTIME_DISABLE"]])
@pytest.mark.parametrize("language", [C, CXX])
@pytest.mark.parametrize("compiler", DRIVERS)
def test_it_builds_without_warnings_and_alone_the_program_leaves_nothing(compiler, language, flags):
    app = build(compiler, *language, *flags, *SOURCES)
    assert subprocess.check_output([app, "threads"], text=True) == "off\n"
    assert [path.name for path in Path().iterdir()] == ["app"]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("sanitizer", ["address", "undefined", "thread"])
@pytest.mark.parametrize("language", [C, CXX])
def test_counts_are_exact_under_threads_fork_and_sigkill(language, sanitizer):
    app = build(
        CLANG, *language, "-O1", "-g", f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", *SOURCES
    )
    for mode, compiles in [("threads", 4), ("fork", 1), ("kill", 1)]:
        ran = run(app, mode, flags=["--timeline"] * (mode == "threads"))
        assert (ran.status, "Sanitizer" in ran.stderr, "runtime error" in ran.stderr) == (0, False, False)
        expected = {name: compiles * count for name, count in ONE_COMPILE.items()} | {"driver": 1}
        assert ran.counts == expected | ({"doomed": 1} if mode == "kill" else {})
        assert ran.json["counters"] == {"rewrites": compiles * 600}
        assert {name: row["count"] for name, row in ran.subjects("function").items()} == dict.fromkeys(
            ["f0", "f1", "f2"], compiles * 100
        )
        assert {row["tool"] for row in ran.json["passes"]} == {"app"}
        assert any("died in the pass 'doomed'" in text for text in ran.warnings) == (mode == "kill")
        assert not any("passtime_end" in text for text in ran.warnings)


def test_waiting_for_a_child_is_not_work():
    ran = run(build(GCC, *SOURCES), "wait")
    assert ran.json["waiting_ns"] >= 1000 * MS > ran.passes["driver"]["cumulative_ns"]


def test_unbalanced_regions_are_mended_and_warned_of():
    app = build(GCC, *SOURCES)
    ran = run(app, "jump")
    assert [text[:20] for text in ran.warnings] == ["The pass 'statement'"]
    tree = passtime("report", ran.path, "--callers", "even", "--format", "csv").stdout
    assert ("even" in tree, "parse" in tree) == (True, False)
    assert any("more often than passtime_begin()" in text for text in run(app, "extra").warnings)


def test_cxx_takes_strings_and_ends_scopes_that_an_exception_leaves():
    write(
        "main.cpp",
        """
        #include <string>
        #include <string_view>
        #define PASSTIME_IMPLEMENTATION
        #define PASSTIME_TOOL "mycc"
        #include <passtime.h>
        static struct Tables { Tables() { PASSTIME_SCOPE("tables"); } } tables;
        int main() {
            try {
                PASSTIME_SCOPE_ON(std::string("re") + "solve", "module", std::string_view("abcdef", 3));
                throw 1;
            } catch (int) {}
            PASSTIME_SCOPE("emit");
        }
        """,
    )
    ran = run(build(GCC, *CXX, "main.cpp"))
    assert (ran.counts, ran.warnings) == ({"tables": 1, "resolve": 1, "emit": 1}, [])
    assert ran.passes["resolve"]["flat_ns"] == ran.passes["resolve"]["cumulative_ns"]
    assert (ran.passes["emit"]["tool"], list(ran.subjects("module"))) == ("mycc", ["abc"])


def test_it_joins_the_budget_of_a_python_driver():
    app = build(GCC, *SOURCES)
    ran = run_script(
        f"import subprocess, passtime\nwith passtime.timer('link'): subprocess.run([{app!r}, 'fork'])"
    )
    assert (ran.passes["link"]["tool"], ran.passes["even"]["tool"], ran.counts["even"]) == (
        "mycc",
        "app",
        1500,
    )


def test_a_library_can_be_unloaded_and_a_second_recorder_is_warned_of():
    write("lib.c", '#include <passtime.h>\nvoid lower(void) { PASSTIME_SCOPE("lower"); }\n')
    build(GCC, "-shared", "-fPIC", "lib.c", SOURCES[1], output="lib.so")
    ran = run_script(
        """
        import ctypes, _ctypes, threading, passtime
        def work():
            library = ctypes.CDLL("./lib.so")
            with passtime.timer("compile"):
                library.lower()
            _ctypes.dlclose(library._handle)
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        """
    )
    assert (ran.status, ran.counts, ran.passes["lower"]["tool"]) == (0, {"compile": 1, "lower": 1}, "mycc")
    assert any("counts twice" in text for text in ran.warnings)


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", DRIVERS)
def test_disabled_timers_leave_the_machine_code_of_a_program_without_any(compiler, level):
    source = (EXAMPLES / "calculator/calculator.cpp").read_text()
    bare = re.sub(r"(?im)^.*(passtime_|passtime\.h).*$", "", source)
    assert bare.count("\n") == source.count("\n") and "passtime_" not in bare.lower()
    objects = []
    for text in (source, bare):
        Path("main.cpp").write_text(text)
        build(compiler, *CXX, level, "-DPASSTIME_DISABLE", "-w", "-c", "main.cpp", output="main.o")
        objects.append(subprocess.check_output([need("objdump"), "-d", "main.o"]))
    assert objects[0] == objects[1]


@pytest.mark.slow
def test_the_two_example_compilers_give_the_same_code_and_counts():
    shutil.copytree(EXAMPLES / "calculator", ".", dirs_exist_ok=True)
    native = run(build(GCC, *CXX, "-O2", "calculator.cpp"), "300")
    counts = native.counts
    hosted = run(sys.executable, "calculator.py", "300")
    assert (hosted.stdout, hosted.counts) == (native.stdout, counts)
    assert counts == {"generate": 1, "parse": 300, "fold": 300, "simplify": 300, "emit": 300}
    assert len(hosted.subjects("function")) == 300


def test_a_program_built_with_the_first_release_of_the_header_is_still_read():
    spool = parse((HERE / "fixtures/spool-1.calls").read_bytes())
    counts = dict.fromkeys(ONE_COMPILE, 0)
    for cell in spool.cells:
        if cell.node >= 0 and (name := spool.names[spool.nodes[cell.node].name].text) in counts:
            counts[name] += cell.entries
    assert counts == {name: 4 * count for name, count in ONE_COMPILE.items()}
    assert [name.value for name in spool.names if name.text == "rewrites"] == [2400]


def test_the_manuals_example_works():
    manual = (EXAMPLES.parent / "docs/timers.md").read_text()
    write("mycc.c", manual.split("```c\n")[1].split("```")[0])
    ran = run(build(GCC, *C, "mycc.c"))
    assert (ran.counts, ran.json["counters"]) == ({"back end": 1, "regalloc": 1}, {"spills": 3})
