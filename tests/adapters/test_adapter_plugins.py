import os
import subprocess
import sys
import venv
from importlib import metadata

import pytest

from passtime.recorder.entry_points import Group

from support.plugins import (
    ADAPTER,
    COMPILE,
    COMPILED,
    ENTRY_POINT,
    PASSES,
    install_compiler,
    write_compiler,
    write_distribution,
)
from support.running import by_name, passtime, report, run, run_script, write

pytestmark = pytest.mark.usefixtures("folder")

RECORD_TWICE = """
import passtime
{first}
for name in ("one", "two"):
    with passtime.record() as recording:
        import mycc
        mycc.build("main helper")
    recording.profile.save(name)
    mycc.build("not recorded")
"""
BEFORE_OR_INSIDE = pytest.mark.parametrize("first", ["import mycc", ""], ids=["before", "inside"])


def record_twice(first, env):
    subprocess.run([sys.executable, "-c", RECORD_TWICE.format(first=first)], env=os.environ | env, check=True)
    return report("one"), report("two")


@pytest.mark.slow
def test_the_manuals_plug_in_works_when_pip_installs_it_where_passtime_is_not(folder):
    write_compiler("project")
    write("project/pyproject.toml", f'[project]\nname = "mycc"\nversion = "1.2"\n{ENTRY_POINT}')
    venv.create("bare")
    (site,) = folder.glob("bare/lib/*/site-packages")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, "./project"], check=True)
    ran = run(folder / "bare/bin/python", "-c", COMPILE)
    assert (ran.stdout, ran.counts, ran.warnings) == (COMPILED, PASSES, [])
    assert ran.passes["verify"]["tool"] == "mycc"
    assert {"main", "helper"} <= ran.subjects("function").keys()
    assert ["mycc.passes", "1.2", "plug-in", "ok"] in [
        line.split()[:4]
        for line in passtime("doctor", "--python", "bare", env={"PATH": ""}).stdout.splitlines()
    ]


def test_a_plug_in_is_not_loaded_until_its_compiler_is():
    env = install_compiler("raise SystemExit('loaded')")
    ran = run_script(
        "import sys, click\nprint(any(name.startswith('mycc') for name in sys.modules))", env=env
    )
    assert ran.stdout == "False\n"
    assert not any("plug-in" in text for text in ran.warnings)


def test_a_process_that_uses_only_the_standard_library_reads_no_entry_points():
    env = install_compiler()
    write("site/other.py", "")
    script = """
        import sys
        opened = []
        sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
        for name in ("json", "other"):
            __import__(name)
            print(any(path.endswith("entry_points.txt") for path in opened))
        print("importlib.metadata" in sys.modules)
    """
    assert run_script(script, env=env).stdout.split() == ["False", "True", "False"]


def test_a_folder_that_joins_the_path_late_is_searched():
    install_compiler()
    ran = run(sys.executable, "-c", f"import sys, click\nsys.path.append('site')\n{COMPILE}")
    assert ran.counts == PASSES


def test_of_two_copies_of_a_distribution_the_first_on_the_path_counts():
    install_compiler()
    write_distribution("old", "mycc.passes = mycc.gone:attach", version="1.0")
    ran = run(sys.executable, "-c", COMPILE, env={"PYTHONPATH": "site:old"})
    assert (ran.counts, ran.warnings) == (PASSES, [])


def test_a_plug_in_that_the_program_imports_ahead_of_its_compiler_still_attaches():
    write_compiler("site")
    write("site/outside.py", f"import mycc\n{ADAPTER}")
    write_distribution("site", "mycc = outside:whole")
    with open("site/outside.py", "a") as stream:
        stream.write("def whole(mycc): attach(mycc)\n")
    ran = run(sys.executable, "-c", f"import outside\n{COMPILE}", env={"PYTHONPATH": "site"})
    assert (ran.counts, ran.warnings) == (PASSES, [])


@pytest.mark.parametrize(
    ("adapter", "cause"),
    [
        ("def attach(module):\n    module.gone", "profiling.py:2"),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("def attach(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("", "no attribute 'attach'"),
        ("attach = 1", "not callable"),
    ],
)
def test_a_broken_plug_in_is_a_warning_and_the_compile_goes_on(adapter, cause):
    ran = run(sys.executable, "-c", COMPILE, env=install_compiler(adapter))
    assert (ran.status, ran.stdout) == (0, COMPILED)
    (warning,) = [text for text in ran.warnings if "plug-in mycc.profiling:attach is broken" in text]
    assert cause in warning


def test_broken_plug_ins_and_damaged_metadata_leave_the_others_working(folder):
    env = install_compiler()
    write_distribution("site", "mycc.passes = :", "no sign", name="bad")
    write_distribution("site", name="junk")
    (folder / "site/junk-1.2.dist-info/entry_points.txt").write_bytes(b"[passtime.adapters]\n\xff\0=\xfe")
    ran = run(sys.executable, "-c", COMPILE, env=env)
    assert ran.counts == PASSES
    assert [text.rpartition(" ")[2] for text in ran.warnings] == ["bad."]


@BEFORE_OR_INSIDE
def test_each_recording_has_the_plug_ins_passes_once(first):
    # With the compiler imported already, the package's copy of the name is the one to patch.
    env = install_compiler()
    write_distribution("site", "mycc = mycc.profiling:attach")
    for data in record_twice(first, env):
        assert by_name(data["passes"])["verify"]["count"] == 2


@BEFORE_OR_INSIDE
def test_each_recording_warns_of_a_broken_plug_in(first):
    for data in record_twice(first, install_compiler("attach = None")):
        assert sum("is broken" in text for text in data["warnings"]) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("module", "keeps_ours"), [("Cython", False), ("Cython.Compiler.Main", True)])
def test_a_plug_in_named_after_the_package_takes_the_place_of_passtimes_adapter(module, keeps_ours):
    pytest.importorskip("Cython")
    write("site/theirs.py", "import passtime\ndef attach(module): passtime.count('attached')")
    write_distribution("site", f"{module} = theirs:attach")
    write("tiny.pyx", "x = 1")
    ran = run(sys.executable, "-m", "cython", "-3", "tiny.pyx", env={"PYTHONPATH": "site"})
    assert (ran.status, ran.json["counters"]["attached"], "parse" in ran.passes) == (0, 1, keeps_ours)


def test_entry_points_are_read_as_importlib_reads_them():
    ours = {(e.name, e.module, e.attribute) for e in Group("console_scripts").on(sys.path)}
    assert ours == {(e.name, e.module, e.attr) for e in metadata.entry_points(group="console_scripts")}
    assert "pytest" in {name for name, _, _ in ours}
