"""`run` attaches to tsc, inside node."""

import json
import re

import pytest

from support.native import is_all_cpu_time, leaves_no_mark, rows
from support.running import need, run, write

pytestmark = pytest.mark.usefixtures("folder")

OPTIONS = {"lib": ["es5"], "types": [], "skipLibCheck": True, "incremental": True}
PROJECT = {
    "tsconfig.json": json.dumps({"compilerOptions": OPTIONS}),
    "package.json": json.dumps({"scripts": {"build": "tsc"}}),
    "a.ts": "export const one: number = 1;\n",
    "b.ts": 'import { one } from "./a";\nexport const text: string = one;\n',
}


@pytest.mark.parametrize("script", ["tsc", "tsc -b", "npm run --silent build"])
@pytest.mark.slow_after_first
def test_it_gives_its_passes_and_the_same_output(script):
    need("tsc"), need(script.split()[0])
    ran = leaves_no_mark(script, PROJECT, env={"npm_config_update_notifier": "false"})
    assert "b.ts(2,14): error TS2322" in ran.stdout
    passes = rows(ran, "tsc")
    assert passes["Program"]["cumulative_ns"] > passes["Parse"]["flat_ns"] > 0
    assert passes["Check"]["flat_ns"] > 0 and is_all_cpu_time(ran)


def test_the_users_own_diagnostics_are_shown_and_not_counted_twice():
    for name, text in PROJECT.items():
        write(name, text)
    ran = run(need("tsc"), "--extendedDiagnostics", flags=["--collect", "stdout"])
    shown = set(re.findall(r"^(.+) time: ", ran.stdout, re.MULTILINE)) - {"Total"}
    assert {"Parse", "Check"} <= shown == set(rows(ran, "tsc"))
    assert ran.passes["Bind"]["count"] == int(re.search(r"Files: +(\d+)", ran.stdout)[1])
    assert ran.passes["Program"]["count"] == 1 and is_all_cpu_time(ran)


def test_asking_for_the_version_gets_no_advice():
    ran = run(need("tsc"), "--version")
    assert ran.stdout.startswith("Version") and not any("--collect" in text for text in ran.warnings)


def test_a_tsc_of_another_make_runs_unchanged_and_the_report_says_what_to_do():
    source = """#!/usr/bin/env node
while (process.cpuUsage().user < 200000);
console.log(process.execArgv, process.argv.slice(2), process.env.PASSTIME_TSC_FILE);
"""
    need("node")
    ran = leaves_no_mark("chmod +x tsc; ./tsc a.ts", {"tsc": source})
    assert ["--extendedDiagnostics" in text and "--collect stdout" in text for text in ran.warnings] == [True]
