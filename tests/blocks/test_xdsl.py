"""The xDSL example, against what xDSL's interpreter tells a listener of the code without counters."""

import json
import sys
from collections import Counter
from importlib import import_module

import pytest

from support.running import EXAMPLES, passtime, run

pytest.importorskip("xdsl")
pytestmark = pytest.mark.usefixtures("folder")

EXAMPLE = EXAMPLES / "xdsl_blocks"
PROGRAM = EXAMPLE / "collatz.mlir"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    yield import_module("run")
    del sys.modules["run"], sys.modules["counting"]


def listened(example, limit):
    """The result, and counts by (function, block) and by (function, block, successor)."""
    module = example.parse(PROGRAM.read_text())
    starts = {
        block.first_op: (function.sym_name.data, index)
        for function in module.ops
        for index, block in enumerate(function.body.blocks)
    }
    counts, latest = Counter(), {}

    class Listener(example.Interpreter.Listener):
        def will_interpret_op(self, op, arguments):
            if op in starts:
                name, index = starts[op]
                counts[name, index] += 1
                if index:
                    counts[name, latest[name], index] += 1
                latest[name] = index

    (result,) = example.interpret(module, [limit], (Listener(),))
    return result, counts


@pytest.mark.slow_after_first
@pytest.mark.parametrize(("placement", "limit"), [("tree", 30), ("tree", 0), ("every-block", 30)])
def test_counts_are_those_that_the_interpreter_sees(example, placement, limit):
    result, expected = listened(example, limit)
    ran = run(
        sys.executable, EXAMPLE / "run.py", PROGRAM, str(limit), flags=["--blocks", "--counters", placement]
    )
    assert (ran.status, ran.stdout) == (0, f"{result}\n")
    found = {}
    for function in json.loads(passtime("blocks", ran.path, "--format", "json").stdout)["functions"]:
        for index, block in enumerate(function["blocks"]):
            found[function["name"], index] = block["count"]
            found |= {(function["name"], index, edge["block"]): edge["count"] for edge in block["successors"]}
    if placement == "every-block":
        found = {key: count for key, count in found.items() if len(key) == 2 or count is not None}
        expected = Counter({key: expected[key] for key in expected if len(key) == 2 or key in found})
    assert Counter(found) == expected
    assert found["steps", 2] == result


def test_the_code_with_counters_is_valid_and_has_fewer_of_them_than_blocks(example):
    module = example.parse(PROGRAM.read_text())
    counters = example.add_counters(next(iter(module.ops)))
    module.verify()
    assert example.interpret(module, [3]) == (0 + 1 + 7,)
    assert counters.solve().blocks == [3, 11, 8, 2, 3]
    assert len(counters.sites) == 3
