"""`bench` tells which pass got slower in Go, GHC, tsc and dart2js, and `run` how to get dart2js's."""

import json

import pytest

from support.reading import SAMPLES
from support.running import by_name, in_new_process, need, run, write

pytestmark = pytest.mark.usefixtures("folder")

CASES = {
    "go": (
        "go build {}.go",
        "package p\n",
        "func F{0}(a []int) (s int) {{ for _, x := range a {{ s += x * {0} }}; return }}\n",
        "be:compilefuncs",
    ),
    "hs": ("ghc -c -fforce-recomp {}.hs", "module P where\n", "f{0} x = x + {0} :: Int\n", "Desugar"),
    "ts": (
        "tsc --lib es5 --skipLibCheck --noEmit {}.ts",
        "",
        "const f{0} = [{0}].map((x) => [x, `${{x}}`]).filter((x) => x.length).concat([[{0}]]);\n",
        "Check",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", CASES)
def test_the_pass_that_a_far_larger_source_slows_has_a_verdict(suffix, folder):
    command, head, line, grown = CASES[suffix]
    need(command.split()[0])
    write(f"small.{suffix}", head + line.format(0))
    write(f"large.{suffix}", head + "".join(map(line.format, range(800))))
    flags = ["--runs", "3", "--prepare", "rm -rf cache", "--format", "json"]
    commands = command.format("small"), command.format("large")
    result = in_new_process("bench", *flags, *commands, env={"GOCACHE": str(folder / "cache")})
    row = by_name(json.loads(result.stdout)["passes"])[grown]
    # On a noisy machine, three runs may not be enough to decide.
    assert row["new_ns"] > 3 * row["base_ns"] and row["verdict"] in ("slower", "not enough data")


@pytest.mark.slow
def test_dart2js_gives_its_passes_with_what_the_report_says_to_add():
    write("a.dart", "void main() { print(1); }\n")
    command = [need("dart"), "--suppress-analytics", "compile", "js", "a.dart"]
    (hint,) = run(*command).warnings
    assert "--verbose" in hint and "--collect stdout" in hint
    ran = run(*command, "--verbose", flags=["--collect", "stdout"])
    assert sum(row["tool"] == "dart2js" for row in ran.json["passes"]) > 10
    assert hint not in ran.warnings and ran.json["work_ns"] == ran.json["cpu_ns"]


@pytest.mark.parametrize("name", ["nim22-icprof.txt", "constructed-first-version.txt"])
def test_nims_timers_are_read_from_where_the_report_says(name):
    busy = "i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done"
    write("nim", f'#!/bin/sh\n{busy}\ncat "$1" >"${{NIM_IC_BNODE_PROF:-/dev/null}}"\n').chmod(0o755)
    command = ["./nim", SAMPLES / "nim-icprof" / name]
    (hint,) = run(*command).warnings
    assert "NIM_IC_BNODE_PROF=$PWD/timers.txt" in hint and "--collect timers.txt" in hint
    ran = run(*command, flags=["--collect", "timers.txt"], env={"NIM_IC_BNODE_PROF": "timers.txt"})
    assert ran.passes["LoadClosure"]["cumulative_ns"] > 0 and hint not in ran.warnings
