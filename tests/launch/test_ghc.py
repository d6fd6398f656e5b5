"""`run` attaches to GHC, and takes what its timing prints out of the output."""

import re
import subprocess
from collections import Counter

import pytest

from support.native import is_all_cpu_time, leaves_no_mark, rows
from support.running import need, run, write

pytestmark = pytest.mark.usefixtures("folder")

MODULES = {f"{name}.hs": f"module {name} where\ntwice x = x + x :: Int\n" for name in "AB"}


@pytest.fixture(autouse=True)
def _modules(folder):
    need("ghc")
    for name, text in MODULES.items():
        write(name, text)


@pytest.mark.parametrize("flags", ["", "-ddump-hi -ddump-to-file", "-j2 -v0"])
@pytest.mark.slow_after_first
def test_it_gives_the_passes_that_ghc_lists_and_the_same_output(flags):
    own = subprocess.check_output(
        "ghc -O -ddump-timings A B", shell=True, text=True, stderr=subprocess.DEVNULL
    )
    expected = Counter(re.findall(r"^(.*) \[[AB]\]: alloc", own, re.MULTILINE))
    # A dump of an interface has the time of day.
    ran = leaves_no_mark(f"ghc -O {flags} A B; rm -f *.dump-hi", MODULES)
    assert len(expected) > 10 and {name: rows(ran, "ghc")[name]["count"] for name in expected} == expected
    assert set(ran.subjects("module")) == {"A", "B"} and is_all_cpu_time(ran)


def test_an_up_to_date_module_is_not_compiled_again():
    ran = leaves_no_mark("ghc -c A.hs; ghc -c A.hs", MODULES)
    assert ran.passes["Parser"]["count"] == 1


def test_the_users_own_timings_are_shown_and_not_counted_twice():
    ran = run("ghc", "-c", "-ddump-timings", "A.hs", flags=["--collect", "stdout"])
    (shown,) = re.findall(r"^Parser \[A\]: alloc=(\d+)", ran.stdout, re.MULTILINE)
    assert (ran.passes["Parser"]["count"], ran.passes["Parser"]["allocated_bytes"]) == (1, int(shown))
    assert is_all_cpu_time(ran)


def test_a_closed_stream_is_no_more_of_an_error_than_without_passtime():
    assert leaves_no_mark("ghc -c A.hs 2>&-; ghc -c B.hs >&-", MODULES).status == 0


def test_the_interpreter_and_json_are_left_alone():
    ran = leaves_no_mark("ghc -e 'error \"x\"'; ghc -c -ddump-json A.hs", MODULES)
    assert "Parser" not in ran.passes and any("1 run of ghc" in text for text in ran.warnings)


@pytest.mark.slow
def test_cabal_is_followed_and_finds_its_build_up_to_date_afterwards(folder, monkeypatch):
    monkeypatch.setenv("CABAL_DIR", str(folder / "cabal"))
    write("cabal/config", "")
    library = "library\n  exposed-modules: A, B\n  build-depends: base\n  default-language: Haskell2010\n"
    write("demo.cabal", f"cabal-version: 2.0\nname: demo\nversion: 1\nbuild-type: Simple\n{library}")
    ran = run(need("cabal"), "build", "--offline")
    assert ran.status == 0 and "alloc=" not in ran.stdout and "***" not in ran.stderr
    assert {"A", "B"} <= set(ran.subjects("module"))
    assert "Up to date" in subprocess.check_output(["cabal", "build", "--offline"], text=True)
