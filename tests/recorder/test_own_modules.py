"""A program may give its modules the names of Python's. The recorder must neither hide them nor use them."""

import fnmatch
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passtime.recorder.globs import matches

from support.running import run, write

NAMES = [
    *("ast", "collections", "contextlib", "dis", "enum", "fnmatch", "functools", "json", "keyword", "opcode"),
    *("operator", "re", "reprlib", "selectors", "subprocess", "threading", "token", "types", "warnings"),
]
MAIN = """
    import sys, passtime
    from passtime.recorder.reported_times import ReportedTimes

    @passtime.timed
    def parse(): pass
    def lower(): pass
    def tokens():
        with passtime.timer("lex"):
            yield sum(range(10_000))

    parse(), lower(), list(tokens())
    times = ReportedTimes("main")
    times.add(times.node('emit "ä"'), 1, 1)
    times.record()
    print("now")
    for name in sys.argv[1:]:
        print(name, getattr(__import__(name), "OWNER", "Python"))
"""


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("home", [".", "lib"], ids=["beside the script", "on PYTHONPATH"])
def test_a_programs_own_modules_are_imported_by_the_program_and_only_by_it(home):
    for name in NAMES:
        write(f"cc/{home}/{name}.py", "OWNER = 'the program'\nprint('importing', __name__)")
    write("cc/main.py", MAIN)
    command = ["sh", "-c", 'PYTHONPATH=$PYTHONPATH:cc/lib "$@"', "sh", sys.executable, "cc/main.py", *NAMES]
    plain = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ)
    assert "types the program" in plain.stdout
    assert "importing" not in plain.stdout.partition("now")[0]

    ran = run(*command, flags=["--timer", "main:low*"])
    assert ran.stdout == plain.stdout
    assert ran.counts.items() >= {"parse": 1, "lower": 1, "lex": 1, 'emit "ä"': 1}.items()
    (warning,) = ran.warnings
    assert "'lex' spans a yield" in warning


@given(
    st.text("ab-]![", max_size=5), st.lists(st.sampled_from([*"ab*?[]!", "a-c", "[!a]", "[]b]"]), max_size=6)
)
def test_globs_mean_what_they_do_to_fnmatch(name, parts):
    assert matches(name, "".join(parts)) == fnmatch.fnmatchcase(name, "".join(parts))
