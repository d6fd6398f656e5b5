import subprocess

import pytest

from passtime.analysis.decisions.replay import Replay

from support.running import need, run, write
from support.steps import recorded

pytestmark = pytest.mark.usefixtures("folder")


def test_under_make_dependencies_are_inferred_and_a_sub_make_shares_the_slots():
    meet = "touch $@.began; until [ -e a.began -a -e b.began ]; do sleep 0.01; done"
    write("Makefile", f"all:\n\t$(MAKE) a b\na b:\n\t{meet}\n")
    run(need("make"), "-j2")
    replay = Replay(recorded())
    assert (replay.jobs, replay.dependencies.kind) == (2, "inferred")
    assert replay.dependencies.inferred_because == ["the profile has no graph from make"]


@pytest.mark.slow
def test_the_targets_of_cmakes_makefiles_have_their_real_order():
    targets = "".join(f"add_custom_target({name} ALL sleep 0.05)\n" for name in ("base", "left", "top.1"))
    order = "add_dependencies(left base)\nadd_dependencies(right base)\nadd_dependencies(top.1 left right)"
    write("a b/CMakeLists.txt", "add_custom_target(right ALL sleep 0.05)")
    head = 'cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\nadd_subdirectory("a b")\n'
    write("CMakeLists.txt", head + targets + order)
    need("make")
    subprocess.run([need("cmake"), "-G", "Unix Makefiles", "-B", "out"], check=True)
    run("cmake", "--build", "out")
    profile = recorded()
    steps = {process.step.number: process.step for process in profile.processes if process.step}
    pairs = {(step.name, steps[number].name) for step in steps.values() for number in step.after}
    assert {(later, earlier) for later, earlier in pairs if later != earlier} == {
        ("left", "base"),
        ("right", "base"),
        ("top.1", "left"),
        ("top.1", "right"),
    }
    replay = Replay(profile)
    assert replay.dependencies.real_from == ["cmake"]
    on_path = {replay.step_name(index) for index in replay.run().path} - {None}
    assert on_path in ({"base", "left", "top.1"}, {"base", "right", "top.1"})
