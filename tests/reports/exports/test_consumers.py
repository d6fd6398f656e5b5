"""pprof itself and speedscope's published schema accept the exports, with the same totals."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import jsonschema
import pytest

from passtime.model.merge import merge

from support.exports import AWKWARD_NAMES, SAMPLES, allocating, export, flat_times, nested
from support.profiles import MS, example_build
from support.running import need, report
from support.tools import need_success

pytestmark = pytest.mark.usefixtures("folder")

CLANG = SAMPLES / "clang-time-trace/build19"


def pprof(path, *flags):
    need_success("go", "tool", "-n", "pprof")
    result = subprocess.run(["go", "tool", "pprof", *flags, path], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def top(path, *flags, unit="ns"):
    """From each name to its flat and its cumulative figure."""
    text = pprof(path, "-top", "-nodefraction=0", "-nodecount=100000", f"-unit={unit}", *flags)
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$", text, re.MULTILINE)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def test_pprof_has_clang_s_flat_times_and_work():
    data, rows = report(CLANG), top(export(CLANG, "pprof")[0])
    assert {name: flat for name, (flat, _) in rows.items() if flat} == {
        name: flat for (_, name), flat in flat_times(data).items() if flat
    }
    assert rows["ExecuteCompiler"][1] == data["work_ns"]


def test_pprof_has_time_entries_and_allocation():
    path, _ = export(allocating(), "pprof")
    assert top(path) == {"Parser": (2 * MS, 3 * MS), "Lexer": (MS, MS), "(unattributed)": (5 * MS, 5 * MS)}
    assert top(path, "-sample_index=entries", unit="minimum") == {"Parser": (3, 7), "Lexer": (4, 4)}
    assert top(path, "-sample_index=alloc_space", unit="B") == {"Parser": (500, 7500), "Lexer": (7000, 7000)}


def test_pprof_is_told_what_is_unknown():
    assert "alloc_space" not in pprof(export(example_build(), "pprof")[0], "-raw")
    path, _ = export(merge([allocating(), nested(["a"])]), "pprof")
    assert "alloc_space where that is unknown, in passes of cc" in pprof(path, "-comments")


def test_pprof_keeps_tools_apart():
    path, _ = export(merge([nested(["parse"], "a"), nested(["lex", "parse"], "b")]), "pprof")
    assert top(path) == {"a:parse": (MS, MS), "b:parse": (2 * MS, 2 * MS), "lex": (MS, 3 * MS)}
    assert top(path, "-tagfocus=tool=a") == {"a:parse": (MS, MS)}


def test_pprof_shows_names_whole():
    text = pprof(export(nested(AWKWARD_NAMES), "pprof")[0], "-top", "-nodefraction=0")
    assert [name for name in AWKWARD_NAMES if f"%  {name}\n" not in text] == []


def speedscope(profile):
    """For each view, its end and the flat figure of each pass."""
    package = Path(need("speedscope")).resolve().parents[1]
    schema = json.loads((package / "dist/release/file-format-schema.json").read_text())
    data = json.loads(export(profile, "speedscope")[0].read_bytes())
    jsonschema.validate(data, schema)
    frames, views = data["shared"]["frames"], {}
    for view in data["profiles"]:
        flat = Counter()
        for stack, weight in zip(view["samples"], view["weights"], strict=True):
            flat[frames[stack[-1]]["file"], frames[stack[-1]]["name"]] += weight
        views[view["unit"]] = view["endValue"], flat
    return views


def test_speedscope_has_clang_s_flat_times_and_work():
    data = report(CLANG)
    assert speedscope(CLANG) == {"nanoseconds": (data["work_ns"], +Counter(flat_times(data)))}


def test_speedscope_has_unattributed_time_and_allocation():
    times = {("ghc", "Parser"): 2 * MS, ("ghc", "Lexer"): MS, ("ghc", "(unattributed)"): 5 * MS}
    sizes = {("ghc", "Parser"): 500, ("ghc", "Lexer"): 7000}
    assert speedscope(allocating()) == {"nanoseconds": (8 * MS, times), "bytes": (7500, sizes)}


def test_speedscope_has_exact_names():
    _, flat = speedscope(nested(AWKWARD_NAMES))["nanoseconds"]
    assert tuple(name for _, name in flat) == AWKWARD_NAMES
