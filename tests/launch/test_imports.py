"""Imports have their modules as subjects, and `--timer` sees what runs during one."""

import pytest

from support.running import MS, SPIN, run_script, write

pytestmark = pytest.mark.usefixtures("folder")


def test_each_module_has_its_own_time_and_that_of_its_imports():
    write("outer.py", f"{SPIN}\nimport inner\nspin(10)\n"), write("inner.py", f"{SPIN}\nspin(30)\n")
    rows = run_script("import outer, inner").subjects("import")
    assert rows["inner"]["flat_ns"] >= 30 * MS and rows["outer"]["flat_ns"] >= 10 * MS
    assert rows["outer"]["cumulative_ns"] == rows["outer"]["flat_ns"] + rows["inner"]["cumulative_ns"]
    assert (rows["outer"]["count"], rows["inner"]["count"]) == (1, 1)


@pytest.mark.parametrize(
    "rules", [["tables:build", "tables:Table.fill", "words:load"], ["tables:*", "words:*"]]
)
def test_a_timer_sees_the_calls_that_its_module_makes_as_it_is_imported(rules):
    write("words.py", "def load(): return 2\nWORDS = load()\n")
    tables = """
        def build(): return Table().fill()
        import words
        class Table:
            def fill(self): return words.load()
        ALL = [build() for _ in range(3)]
    """
    write("tables.py", tables)
    script = "import sys, tables\nprint(tables.ALL, tables.build(), sys.gettrace())"
    ran = run_script(script, flags=[word for rule in rules for word in ("--timer", rule)])
    assert ran.stdout == "[2, 2, 2] 2 None\n"
    assert ran.counts == {"build": 4, "Table.fill": 4, "load": 5}


def test_a_module_that_fails_leaves_no_tracing_behind():
    write("broken.py", "def f(): pass\nf()\nraise ValueError\ndef g(): pass\n")
    script = "import sys\ntry:\n    import broken\nexcept ValueError:\n    print(sys.gettrace())"
    ran = run_script(script, flags=["--timer", "broken:*"])
    assert (ran.stdout, ran.counts) == ("None\n", {"f": 1})
