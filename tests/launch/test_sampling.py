"""`--sample` finds the functions that use the time, and the pass that each sample was in."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.native import CLANG, OLD_CLANG
from support.running import MS, by_name, need, passtime, report, write
from support.sampling import PYTHON_START, build, code, sampled

pytestmark = pytest.mark.usefixtures("folder")

PLAIN = "int main(void) { three(), one(); }"
EVERYWHERE = """
    static void *in_thread(void *unused) { three(); return 0; }
    int main(void) {
        pthread_t thread;
        pthread_create(&thread, 0, in_thread, 0);
        if (!fork()) one(), _exit(0);
        pthread_join(thread, 0), wait(0);
    }
"""
CXX = "#include <regex>\nbool f(const char *s) { return std::regex_match(s, std::regex(s)); }"


def is_three_to_one(rows, three="three", one="one"):
    return [rows[name]["cumulative_ns"] for name in (three, one)] == pytest.approx(
        [450 * MS, 150 * MS], abs=30 * MS
    )


def test_a_planted_split_is_found_in_every_thread_and_process_without_frame_pointers():
    ran = sampled(build(EVERYWHERE))
    rows = code(ran)
    assert is_three_to_one(rows)
    assert rows["three"]["flat_ns"] > 400 * MS > rows["in_thread"]["flat_ns"] == 0
    assert rows["in_thread"]["cumulative_ns"] == rows["three"]["cumulative_ns"]
    count = sum(row["count"] for row in rows.values())
    assert count == ran.json["sample_count"] > 40
    assert f"This rests on {count} samples" in passtime("report", ran.path, "--by", "code").stdout
    assert ran.warnings == []


def test_the_split_holds_beside_rivals_on_one_core():
    program, rival = (
        build(PLAIN),
        build("FUNCTION rival(void) { SPIN(600); } int main() { rival(); }", name="rival"),
    )
    one_core = [min(os.sched_getaffinity(0))]
    ran = sampled(
        "sh",
        "-c",
        f"{rival} & {rival} & {program}; wait",
        preexec_fn=lambda: os.sched_setaffinity(0, one_core),
    )
    assert is_three_to_one(code(ran))


@pytest.mark.slow_after_first
@pytest.mark.parametrize("python", [sys.executable, "python3.12", "python3.13"], ids=["ours", "3.12", "3.13"])
def test_a_planted_split_and_the_hottest_line_are_found_in_python(python):
    source = PYTHON_START.replace("def one", "def é数") + (
        "import threading\n"
        "thread = threading.Thread(target=lambda: list(map(lambda _: three(), [0])))\n"
        "thread.start(), é数(), thread.join()\n"
    )
    write("pkg/__init__.py", ""), write("pkg/work.py", source), write("mycc.py", "import pkg.work")
    ran = sampled(need(python), "mycc.py")
    data = report(ran.path, "--by", "code")
    rows = by_name(data["subjects"])
    assert is_three_to_one(rows, "pkg.work:three", "pkg.work:é数")
    assert rows["pkg.work:three"]["flat_ns"] > 400 * MS
    assert rows["threading:Thread.run"]["cumulative_ns"] >= rows["pkg.work:three"]["cumulative_ns"]
    line = 1 + source[: source.index("# the hot line")].count("\n")
    assert data["lines"][0]["name"] == f"{Path('pkg/work.py').absolute()}:{line} (three)"


def test_native_code_and_python_code_that_call_each_other_are_one_stack():
    build("void compile(void (*back)(void)) { three(), back(); }", "-shared", "-fPIC", name="lib")
    calling = "import ctypes\ndef outer(): ctypes.CDLL('./lib').compile(ctypes.CFUNCTYPE(None)(one))\nouter()"
    write("mycc.py", PYTHON_START + calling)
    ran = sampled(sys.executable, "mycc.py")
    rows = code(ran, "--subject", "code=compile")
    assert is_three_to_one(rows, "three", "mycc:one")
    assert rows["mycc:outer"]["cumulative_ns"] == rows["compile"]["cumulative_ns"]


TIMED = """
    #define PASSTIME_IMPLEMENTATION
    #include <passtime.h>
    int main(void) {
        PASSTIME_SCOPE("outer");
        three();
        PASSTIME_SCOPE("inner");
        one();
    }
"""


@pytest.mark.slow_after_first
@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fno-pie"]], ids=["pie", "fixed"])
def test_a_sample_is_filed_under_the_open_timer_of_the_header(flags):
    ran = sampled(build(TIMED, *flags))
    assert is_three_to_one(code(ran, "--focus", "outer"))
    inner = code(ran, "--focus", "inner")
    assert "three" not in inner
    assert inner["one"]["cumulative_ns"] == pytest.approx(150 * MS, abs=30 * MS)
    assert ran.json["phases"] == []
    passes = report(ran.path, "--subject", "code=one")["passes"]
    assert [(row["name"], row["count"]) for row in passes if row["flat_ns"]] == [("inner", None)]


def test_a_sample_is_filed_under_the_open_timer_of_its_own_python_thread():
    timed = (
        "import passtime, threading\n"
        "thread = threading.Thread(target=passtime.timed('a')(three))\n"
        "thread.start(), passtime.timed('b')(one)(), thread.join()"
    )
    write("mycc.py", PYTHON_START + timed)
    ran = sampled(sys.executable, "mycc.py")
    a, b = code(ran, "--focus", "a"), code(ran, "--focus", "b")
    assert "mycc:one" not in a and "mycc:three" not in b
    assert is_three_to_one(a | b, "mycc:three", "mycc:one")


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("command", "name", "function"),
    [
        ("g++ -O1 -c a.cpp", "template instantiation", "instantiate_"),
        (f"{CLANG} -O1 -c a.cpp", "InstantiateFunction", "clang::Sema::InstantiateFunctionDefinition"),
        (f"{OLD_CLANG} -O1 -c a.cpp", "InstantiateFunction", "clang::Sema::InstantiateFunctionDefinition"),
        ("rustc --crate-type=lib --emit=metadata a.rs", "typeck", "rustc_hir_typeck"),
    ],
    ids=["gcc", "clang", "old clang", "rustc"],
)
def test_a_compilers_samples_are_under_the_pass_that_their_function_times(command, name, function):
    write("a.cpp", CXX)
    body = "(0..n).map(|x| x + 1).filter(|x| x % 2 == 0).map(|x| x as u64).sum()"
    write("a.rs", "".join(f"pub fn f{n}(n: u32) -> u64 {{ {body} }}\n" for n in range(1500)))
    ran = sampled(need(command.split()[0]), *command.split()[1:])
    inside = report(ran.path, "--focus", name, "--by", "code")
    assert inside["sample_count"] > 10
    own = report(ran.path, "--focus", name, "--subject", f"code=*{function}*", "--by", "code")
    assert own["sampled_ns"] > 0.6 * inside["sampled_ns"]
    assert inside["sampled_ns"] < 0.9 * ran.json["sampled_ns"]


def test_code_without_a_symbol_is_shown_as_that_until_its_debug_file_is_there():
    program = build(
        "void named(void) { three(); } int main(void) { named(), one(); }", "-g", "-fno-inline", "-rdynamic"
    )
    subprocess.run(["objcopy", "--only-keep-debug", program, "aside"], check=True)
    shutil.copy("aside", "mycc.debug")
    subprocess.run(["objcopy", "--strip-all", "--add-gnu-debuglink=mycc.debug", program], check=True)
    assert is_three_to_one(code(sampled(program)))
    shutil.copy("profile.passtime", "named.passtime")
    Path("mycc.debug").write_bytes(Path("aside").read_bytes() + b"of another build")
    ran = sampled(program)
    rows = code(ran)
    assert is_three_to_one(rows, "named > (no symbol)", "main > (no symbol)")
    assert rows["named"]["flat_ns"] == 0
    assert "One side has symbols" in passtime("compare", "named.passtime", ran.path, "--by", "code").stdout
    assert "is in code with no symbol" in passtime("report", ran.path, "--by", "code").stdout


def test_a_program_that_is_replaced_during_the_run_does_not_lend_its_names():
    program, other = build(PLAIN), build(PLAIN, name="other")
    rows = code(sampled("sh", "-c", f"{program}; cp {other} {program}"))
    costliest = max(rows.values(), key=lambda row: row["flat_ns"])
    assert costliest["name"].startswith("mycc+0x") and costliest["name"].endswith("(no symbol)")


def test_recursion_counts_once_and_a_kill_loses_nothing():
    deep = """
        FUNCTION odd(int n);
        FUNCTION even(int n) { if (n) odd(n - 1); else three(), one(), raise(SIGKILL); }
        FUNCTION odd(int n) { even(n - 1); }
        int main(void) { even(60); }
    """
    ran = sampled(build(deep))
    rows = code(ran)
    assert is_three_to_one(rows)
    assert rows["even"]["cumulative_ns"] == rows["main"]["cumulative_ns"] <= ran.json["sampled_ns"]


def test_a_program_that_cannot_be_sampled_is_named():
    ran = sampled("sh", "-c", build(PLAIN, "-static") + "; true")
    assert any(text.startswith("Much of mycc has no samples") for text in ran.warnings)
    assert not any("No stack" in text for text in ran.warnings)


def test_instructions_and_samples_are_refused_together():
    need("valgrind")
    refusal = passtime("run", "--sample", "--clock", "instructions", "--", "touch", "made")
    assert (refusal.returncode, Path("made").exists()) == (2, False)
    assert "Leave out --sample" in refusal.stderr


@pytest.mark.slow
def test_a_comparison_names_the_function_that_got_slower():
    source = "FUNCTION steady(void) { SPIN(60); } FUNCTION grown(int ms) { SPIN(ms); }"
    program = build(source + "int main(int n, char **words) { steady(), grown(atoi(words[1])); }")
    flags = ["--sample", "--by", "code", "--runs", "8", "--format", "json"]
    rows = by_name(
        json.loads(passtime("bench", *flags, f"{program} 40", f"{program} 160").stdout)["subjects"]
    )
    assert rows["grown"]["verdict"] == "slower"
    assert rows["grown"]["new_ns"] - rows["grown"]["base_ns"] == pytest.approx(120 * MS, rel=0.2)
    assert rows["steady"]["new_ns"] == pytest.approx(rows["steady"]["base_ns"], rel=0.2)


def test_exports_carry_each_stack_below_its_pass_and_still_add_up_to_the_work():
    ran = sampled(build(TIMED))
    assert passtime("export", ran.path, "--format", "folded", "-o", "stacks").returncode == 0
    stacks = {
        line.rpartition(" ")[0]: int(line.rpartition(" ")[2])
        for line in Path("stacks").read_text().splitlines()
    }
    assert sum(stacks.values()) == ran.json["work_ns"]
    inner = {stack.split(";")[-1]: ns for stack, ns in stacks.items() if ";inner;" in stack}
    assert inner["one"] > 0.8 * ran.passes["inner"]["flat_ns"]
    assert "three" not in inner
    for form in ("pprof", "speedscope", "perfetto"):
        assert passtime("export", ran.path, "--format", form, "-o", form).returncode == 0
    assert all('"three"' in Path(form).read_text() for form in ("speedscope", "perfetto"))
