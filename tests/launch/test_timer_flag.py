import sys

import pytest

from support.running import passtime, run, run_script, write

pytestmark = pytest.mark.usefixtures("folder")


@pytest.fixture
def library(folder):
    write(
        "cc/passes.py",
        """
        import functools
        from os.path import join
        def parse(text, *, strict=False): return list(tokens(text))
        def tokens(text): yield from text.split()
        def untimed(): pass
        @functools.cache
        def lookup(name): return name
        class Base:
            def run(self): return 1
        class Fold(Base):
            def run(self): return super().run() + self.cost + self.make()
            @property
            def cost(self): return 2
            @staticmethod
            def make(): return 3
        PIPELINE = [parse]
        """,
    )


def timers(*rules):
    return [word for rule in rules for word in ("--timer", rule)]


USE = """
    from cc.passes import *
    print(PIPELINE[0]("a b"), parse("c", strict=True), Fold().run(), end=" ")
    print(untimed(), lookup(1), lookup(1), join("a"))
"""


@pytest.mark.usefixtures("library")
def test_only_the_named_functions_are_timed_also_through_aliases():
    ran = run_script(USE, flags=timers("cc.passes:parse", "cc.*:*.run=Run"))
    assert ran.stdout == "['a', 'b'] ['c'] 6 None 1 1 a\n"
    assert (ran.counts, ran.warnings) == ({"parse": 2, "Run": 2}, [])
    assert ran.passes["parse"]["tool"] == "cc"


@pytest.mark.usefixtures("library")
def test_a_glob_takes_every_function_of_the_module_and_none_that_it_imported():
    ran = run_script(USE, flags=timers("cc.passes:*"))
    once = dict.fromkeys(["untimed", "lookup", "Base.run", "Fold.run", "Fold.cost", "Fold.make"], 1)
    assert ran.counts == {"parse": 2, "tokens": 2, **once}


def test_functions_of_the_standard_library_and_of_c_modules_can_be_timed():
    ran = run_script(
        "import ast, zlib\nast.parse('1')\nzlib.crc32(b'')", flags=timers("ast:parse", "zlib:crc32")
    )
    assert ran.counts == {"parse": 1, "crc32": 1}


@pytest.mark.parametrize("module", ["mycc", "__main__"])
def test_functions_of_the_main_script_are_timed_in_it_and_in_spawned_workers(module):
    source = """
        import multiprocessing, sys
        def lower(n):
            return sys.gettrace()
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(lower(0), pool.map(lower, [1, 2]))
    """
    ran = run_script(source, flags=timers(f"{module}:lower"))
    assert ran.stdout == "None [None, None]\n"
    assert (ran.passes["lower"]["tool"], ran.passes["lower"]["count"]) == ("mycc", 3)


def test_functions_of_a_module_run_with_dash_m_are_timed():
    write("cc/main.py", "def main(): pass\nmain()")
    assert run(sys.executable, "-m", "cc.main", flags=timers("cc.main:main")).counts == {"main": 1}


def test_a_timed_function_recurses_as_deep_as_before():
    source = """
        import sys
        def depth(n):
            return n and 1 + depth(n - 1)
        print(depth(990), sys.getrecursionlimit())
    """
    assert run_script(source, flags=timers("mycc:depth")).stdout == "990 1000\n"


@pytest.mark.usefixtures("library")
def test_a_timer_that_never_fires_is_told_why():
    ran = run_script("import cc.passes", flags=timers("cc.pases:parse", "cc.passes:prase", "cc.passes:parse"))
    reasons = ["no process imported cc.pases", "it was never called", "cc.passes has no function prase"]
    assert [reason in text for reason, text in zip(reasons, ran.warnings, strict=True)] == [True] * 3


@pytest.mark.parametrize("rule", ["parse", "cc:", ":parse", "cc:parse="])
def test_a_malformed_rule_is_bad_usage(rule):
    result = passtime("run", "--timer", rule, "--", "true")
    assert result.returncode == 2
    assert "MODULE:QUALNAME" in result.stderr


def test_passes_that_inherit_one_method_are_told_apart():
    write("cc.py", "class Base:\n    def run(self): pass\nclass A(Base): pass\nclass B(Base): pass")
    source = "from cc import *\nA().run(), B().run(), B().run(), Base().run()"
    assert run_script(source, flags=timers("cc:A.run", "cc:B.run=B")).counts == {"A.run": 1, "B": 2}


def test_a_glob_leaves_alone_a_function_that_looks_at_its_caller():
    write("cc.py", "import sys\ndef define(name): sys._getframe(1).f_globals[name] = 1\ndef other(): pass")
    ran = run_script("import cc\ncc.define('x'), cc.other()\nprint(x)", flags=timers("cc:*"))
    assert (ran.stdout, ran.counts) == ("1\n", {"other": 1})


def test_runaway_recursion_through_c_is_still_caught():
    source = """
        import sys
        def unrelated(): pass
        class Node:
            def __repr__(self): return repr([Node()])
        sys.setrecursionlimit(20000)
        try: repr(Node())
        except RecursionError: print("caught")
    """
    assert run_script(source, flags=timers("mycc:unrelated")).stdout == "caught\n"
