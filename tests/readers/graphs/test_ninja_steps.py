import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from passtime.analysis.decisions.replay import Replay, Scenario
from passtime.errors import InputError
from passtime.readers.graphs.ninja_file import read_manifest

from support.native import tree
from support.running import need, passtime, run, write
from support.steps import needs, recorded

pytestmark = pytest.mark.usefixtures("folder")

RULE = "rule make\n  command = touch $out\n"
GRAPH = f"""{RULE}
pool one
  depth = 1
build gen.h gen.c: make
build other.h: make
build headers: phony gen.h other.h
build a.o: make gen.c
build b.o: make b.c || headers
build check: make b.o
build app: make a.o | b.o |@ check
  pool = one
build unwanted: make app
default app
"""
NEEDS = {
    "gen.h": set(),
    "other.h": set(),
    "a.o": {"gen.h"},
    "b.o": {"gen.h", "other.h"},
    "check": {"b.o"},
    "app": {"a.o", "b.o"},
}


def dependencies():
    return json.loads(passtime("whatif", "profile.passtime", "--format", "json").stdout)["dependencies"]


@pytest.mark.parametrize(
    ("manifest", "options"),
    [("build.ninja", []), ("out/build.ninja", ["-C", "out"]), ("out/my.ninja", ["-vfmy.ninja", "-Cout"])],
)
def test_each_job_follows_its_explicit_implicit_and_order_only_inputs(manifest, options):
    write(write(manifest, GRAPH).with_name("b.c"), "")
    run(need("ninja"), "-j", "3", *options)
    profile = recorded()
    assert needs(profile) == NEEDS
    assert (profile.processes[0].graph.jobs, profile.processes[0].graph.pools) == (3, {"one": 1})
    assert [p.step.name for p in profile.processes if p.step and p.step.pool] == ["app"]
    assert dependencies() == {"kind": "real", "real_from": ["ninja"], "inferred_because": []}


def test_a_partial_rebuild_keeps_the_order_that_passes_through_what_is_up_to_date():
    write("build.ninja", f"{RULE}build a: make\nbuild b: make || a\nbuild c: make b\nbuild d: make\n")
    subprocess.run([need("ninja")], check=True)
    os.remove("a")
    os.remove("c")
    run("ninja")
    assert needs(recorded()) == {"a": set(), "c": {"a"}}


def test_a_phony_target_is_stored_once_for_all_that_wait_for_it():
    headers = [f"h{n}" for n in range(10)]
    lines = [*(f"build {name}: make\nbuild {name}.o: make || all" for name in headers)]
    write("build.ninja", RULE + "\n".join([*lines, f"build all: phony {' '.join(headers)}\n"]))
    run(need("ninja"))
    profile = recorded()
    assert needs(profile)["h3.o"] == set(headers)
    assert sum(len(p.step.after) for p in profile.processes if p.step) == 10


def test_every_job_follows_the_one_that_wrote_the_manifest_anew():
    regenerate = "rule copy\n  command = cp $in $out\n  generator = 1\nbuild build.ninja: copy new.ninja\n"
    os.utime(write("build.ninja", regenerate), (1, 1))
    write("new.ninja", f"{regenerate}{RULE}build a: make\nbuild b: make a\n")
    run(need("ninja"))
    assert needs(recorded()) == {"build.ninja": set(), "a": {"build.ninja"}, "b": {"a", "build.ninja"}}


def test_dependencies_that_a_dyndep_file_adds_are_known():
    found = "ninja_dyndep_version = 1\nbuild user: dyndep | m.mod\nbuild module | m.mod: dyndep\n"
    write("found.in", found)
    edges = "".join(f"build {name}: make || found\n  dyndep = found\n" for name in ("user", "module"))
    write("build.ninja", f"{RULE}rule copy\n  command = cp $in $out\nbuild found: copy found.in\n{edges}")
    run(need("ninja"))
    assert needs(recorded())["user"] == {"found", "module"}


def test_the_profile_holds_no_command_and_the_build_folder_is_as_ninja_left_it():
    write("out/build.ninja", "rule make\n  command = touch $out # SECRET\nbuild a: make\nbuild b: make a\n")
    need("ninja")
    run("sh", "-c", "ninja -C out && cp -a out before")
    assert needs(profile := recorded()) == {"a": set(), "b": {"a"}}
    assert "SECRET" not in repr([profile.processes, profile.names, profile.runs, profile.warnings])

    def state(name):
        return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path(name).iterdir()}

    assert state("out") == state("before")
    assert len(tree()) == 1 + 2 * len(state("out"))


def test_without_the_manifest_dependencies_are_inferred_and_the_reason_is_given():
    rule = "rule make\n  command = rm -f build.ninja; touch $out\n"
    write("build.ninja", f"{rule}build a: make\nbuild b: make a\n")
    assert run(need("ninja")).status == 0
    assert dependencies()["kind"] == "inferred"
    assert "build.ninja was gone" in dependencies()["inferred_because"][0]


def test_a_manifest_on_a_pipe_is_left_to_ninja():
    ran = run(need("ninja"), "-f", "/dev/stdin", input=f"{RULE}build a: make\nbuild b: make a\n")
    assert (ran.status, Path("b").exists(), dependencies()["kind"]) == (0, True, "inferred")


def test_one_job_takes_the_sum_of_a_real_builds_jobs_and_many_take_its_longest_chain():
    lengths = {"a": 0.2, "b": 0.1, "c": 0.1, "d": 0.1}
    edges = (f"build {name}: wait {'a' * (name == 'd')}\n  s = {s}\n" for name, s in lengths.items())
    write("build.ninja", "rule wait\n  command = exec sleep $s # $out\n" + "".join(edges))
    run(need("ninja"), "-j2")
    profile = recorded()
    for process in profile.processes:
        process.queued_ns = 0
    took = {p.step.name: p.end_ns - p.start_ns for p in profile.processes if p.step}
    replay = Replay(profile)
    assert sum(took.values()) <= replay.run(Scenario(jobs=1)).wall_ns <= sum(took.values()) + profile.wall_ns
    path = {replay.step_name(index): ns for index, ns in replay.run(Scenario(jobs=9)).path.items() if index}
    assert list(path) in (["a", "d"], ["b"], ["c"])
    assert path == {name: took[name] for name in path}


@pytest.mark.slow
def test_a_cmake_build_has_the_dependencies_of_its_targets():
    write("part.c", "int part(void) { return 0; }")
    write("main.c", "int part(void); int main(void) { return part(); }")
    targets = "add_library(part part.c)\nadd_executable(app main.c)\ntarget_link_libraries(app part)"
    write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.16)\nproject(p C)\n{targets}")
    need("ninja")
    subprocess.run([need("cmake"), "-GNinja", "-B", "a b"], check=True)
    run("cmake", "--build", "a b")
    main, part = "CMakeFiles/app.dir/main.c.o", "CMakeFiles/part.dir/part.c.o"
    assert needs(recorded()) == {main: set(), part: set(), "libpart.a": {part}, "app": {main, "libpart.a"}}


TRICKY = {
    "build.ninja": """\
# a comment that ends in $
flags = -a $
    -b $$HOME$:$ x
rule show
  # a comment in a rule
  command = : $flags ${late} $own $in $out $description
  description = making $out
include more/vars.ninja
build ./x/../one$ two it's: show $
    caf\xe9 ${dir}/in$:1 | implicit
build $name.o | extra: show a//b || one$ two
  name = named
  own = [$flags $name]
  flags = mine
subninja more/sub.ninja
build last: show sub
late = set late
""",
    "more/vars.ninja": "dir = folder\r\nflags = $flags -c $\r\n  -d\r\n",
    "more/sub.ninja": "flags = inner\ndescription = of the file\n"
    "build sub: show\nbuild sub2: show\n  own = 1\n"
    "rule show2\n  command = : two $out $dir\nbuild sub3: show2 sub2\n",
}


def test_commands_are_evaluated_as_ninja_does_it():
    for name, text in TRICKY.items():
        write(name, "").write_bytes(text.encode("latin-1"))
    for name in (b"caf\xe9", b"folder/in:1", b"implicit", b"a/b"):
        write(os.fsdecode(name), "")
    ran = run(need("ninja"), errors="replace")
    assert ran.status == 0, ran.stdout + ran.stderr
    assert needs(recorded()) == {
        "one two": set(),
        "named.o": {"one two"},
        "sub": set(),
        "sub2": set(),
        "sub3": {"sub2"},
        "last": {"sub"},
    }


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("include build.ninja\n", "includes itself"),
        ("rule r\n  command = $command\nbuild a: r\n", "refers to itself"),
        ("build : phony\n", "without an output"),
        ("subninja absent.ninja\n", "absent.ninja was gone"),
    ],
)
def test_a_manifest_that_makes_no_sense_is_an_error_with_a_reason(text, reason):
    write("build.ninja", text)
    with pytest.raises(InputError, match=re.escape(reason)):
        read_manifest(".", "build.ninja")
