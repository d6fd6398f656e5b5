"""tsc by file and by project."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from support.reading import MS, SAMPLES, invoke, reported, sample
from support.running import by_name, need, report, write

pytestmark = pytest.mark.usefixtures("folder")


def trace(program, *spans):
    """Each span is a name, its arguments and its milliseconds. They follow one another."""
    events, now = [{"name": "process_name", "args": {"name": program}, "ph": "M", "ts": 0}], 0
    for name, args, ms in spans:
        events.append({"ph": "B", "ts": now, "name": name, "args": args})
        events.append({"ph": "E", "ts": (now := now + 1000 * ms), "name": name, "args": args})
    return json.dumps([event | {"pid": 1, "tid": 1} for event in events])


def times(text, kind):
    return [(name, row["flat_ns"]) for name, row in reported(text, "--by", kind)["subjects"].items()]


CHECKS = ("checkSourceFile", {"path": "/p/quick.ts"}, 100), ("checkSourceFile", {"path": "/p/slow.ts"}, 900)


def test_a_trace_has_a_row_for_each_file_and_none_for_itself():
    assert times(trace("tsc", *CHECKS), "file") == [("/p/slow.ts", 900 * MS), ("/p/quick.ts", 100 * MS)]


def test_the_paths_of_another_program_are_not_files():
    assert times(trace("server", *CHECKS), "file") == [("build.log", 1000 * MS)]


def test_a_relative_path_joins_the_only_absolute_one_that_ends_in_it():
    paths = ["../a.ts", "/p/a.ts", "/p/aa.ts", "b.ts", "/p/b.ts", "/q/b.ts"]
    text = trace("tsc", *(("createSourceFile", {"path": path}, 1) for path in paths))
    assert dict(times(text, "file")) == {"/p/a.ts": 2 * MS} | dict.fromkeys(paths[2:], MS)


@pytest.mark.parametrize("name", ["tsc59-trace.json", "tsc7-trace.json"])
def test_a_real_trace_has_every_file_that_was_bound_once(name):
    path = SAMPLES / "chrome-trace" / name
    bound = {
        event["args"]["path"] for event in json.loads(path.read_text()) if event["name"] == "bindSourceFile"
    }
    assert set(by_name(report(path, "--by", "file")["subjects"])) == bound


def block(project, seconds):
    rows = f"Files:  3\nIdentifiers:  10\nCheck time:  {seconds}.00s\nTotal time:  {seconds}.00s\n"
    return f"10:00:00 AM - Building project '{project}'...\n\n" * bool(project) + rows


@pytest.mark.parametrize("kind", ["project", "file"])
def test_a_verbose_build_names_its_projects(kind):
    log = block("/p/core/tsconfig.json", 4) + block("/p/web/tsconfig.json", 1) + block(None, 2)
    assert times(log, kind) == [("/p/core/tsconfig.json", 4000 * MS), ("/p/web/tsconfig.json", 1000 * MS)]


def test_a_log_without_names_says_which_flag_gives_them():
    result = invoke(sample("tsc/tsc59-build.txt"), "--by", "project")
    assert result.exit_code == 2
    assert "--verbose" in result.output and "subject=" not in result.output


@pytest.mark.slow
def test_the_log_and_the_traces_of_a_real_build_name_the_same_projects():
    options = {"composite": True, "lib": ["es5"], "types": [], "skipLibCheck": True}
    for name, references in [("core", []), ("web", [{"path": "../core"}])]:
        write(f"{name}/tsconfig.json", json.dumps({"compilerOptions": options, "references": references}))
        write(f"{name}/{name}.ts", f"export const {name}: number = 1;")
    command = [
        need("tsc"),
        "--build",
        "web",
        "--verbose",
        "--extendedDiagnostics",
        "--generateTrace",
        "traces",
    ]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    projects = [str(Path(name, "tsconfig.json").absolute()) for name in ("core", "web")]
    totals = [
        round(float(seconds) * 1e9) for seconds in re.findall(r"^Total time: *(\S+)s", log, re.MULTILINE)
    ]
    assert dict(times(log, "project")) == dict(zip(projects, totals, strict=True))
    assert set(by_name(report("traces", "--by", "project")["subjects"])) == set(projects)
    files = by_name(report("traces", "--by", "file", "--subject", "project=*/core/*")["subjects"])
    assert {Path(name).name for name in files if "/lib." not in name} == {"core.ts"}
