import re
import subprocess

import pytest

from support.reading import MS, US, flat, invoke, paths, reported, sample
from support.running import need

pytestmark = pytest.mark.usefixtures("folder")

TABLE = sample("v8-turbo-stats/node20-turbo-stats.txt")


def groups_ns(text):
    return sum(int(ms.replace(".", "")) * US for ms in re.findall(r'V8\.\w+_time"=([\d.]+)', text))


def test_phases_are_inside_the_group_that_follows_them():
    rows = paths(reported(TABLE, "--view", "tree"))
    inner = rows["V8.TFGraphCreation/V8.TFInlining"]
    assert (inner["flat_ns"], inner["cumulative_bytes"]) == (28_715 * US, 34208)
    assert rows["V8.TFLowering"]["cumulative_bytes"] == 327360
    assert rows["V8.TFFinalizeCode"]["parent"] is None


def test_two_compilers_that_each_print_both_forms_count_once_each():
    text = sample("v8-turbo-stats/node26-maglev-both-forms.txt")
    data = reported(text)
    assert (data["process_count"], data["work_ns"], data["warnings"]) == (2, groups_ns(text), [])
    pairs = "".join(line for line in text.splitlines(True) if line.startswith('"'))
    assert flat(reported(pairs))["V8.MaglevExecuteJob"] == flat(data)["V8.MaglevExecuteJob"] == 1613 * US


def test_a_phase_larger_than_its_group_keeps_its_printed_time_as_cumulative():
    data = reported(TABLE.replace(" 1.504 (", "10.000 ("))
    row = data["passes"]["V8.TFInitPipelineData"]
    assert (row["flat_ns"], row["cumulative_ns"], data["work_ns"]) == (1706 * US, 10 * MS, 62_717 * US)
    assert "exceed the group" in data["warnings"][0]


def test_another_programs_pairs_are_not_taken_for_v8s():
    result = invoke('"start_time"=12.000\n')
    assert result.exit_code == 2
    assert "no timing" in result.stderr


def test_the_output_of_a_real_node_is_read():
    script = "function f(n) { return n + 1 } %PrepareFunctionForOptimization(f); f(1); "
    script += "%OptimizeFunctionOnNextCall(f); console.log(f(2))"
    command = [need("node"), "--allow-natives-syntax", "--turbo-stats", "--turbo-stats-nvp", "-e", script]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    data = reported(text)
    assert data["work_ns"] == groups_ns(text) > 0
    assert "V8.TFBytecodeGraphBuilder" in data["passes"]
