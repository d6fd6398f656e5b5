"""Version 2 of the profile file, which large builds get. Its subjects are read on demand."""

import pickle
from pathlib import Path

import pytest

import passtime as package
from passtime.analysis.budget import costliest_functions
from passtime.model import file

from support.running import passtime, report

pytestmark = pytest.mark.usefixtures("folder")

FIXTURES = Path(__file__).with_name("fixtures")
TRACES = sorted((Path(__file__).parents[1] / "samples").glob("clang*trace*/*.json"))[:3]
QUERIES = [
    [],
    *(["--by", kind] for kind in ("file", "header", "template", "template-set", "function")),
    ["--by", "function", "--focus", "Backend"],
    ["--by", "template", "--subject", "function=*"],
]


@pytest.fixture
def both(monkeypatch, folder):
    assert TRACES
    package.load(*TRACES).save("small")
    with monkeypatch.context() as patch:
        patch.setattr(file, "LARGE_ROWS", 0)
        package.load(*TRACES).save("large")
    assert [Path(name).read_bytes()[8] for name in ("small", "large")] == [1, 2]


def test_a_file_of_version_2_has_the_figures_of_version_1():
    for query in ([], ["--by", "function"], ["--by", "function", "--focus", "Parse"], ["--view", "tasks"]):
        assert report(FIXTURES / "version-2.passtime", *query) == report(
            FIXTURES / "version-1.passtime", *query
        )


@pytest.mark.usefixtures("both")
def test_every_view_is_the_same_in_either_version_and_after_a_merge():
    for query in QUERIES:
        assert report("large", *query) == report("small", *query)
    assert report("large", "large", "--by", "template") == report("small", "small", "--by", "template")
    copy = pickle.loads(pickle.dumps(package.load("large")))
    assert copy.records("subjects") == package.load("small").records("subjects")
    assert passtime("merge", "large", "-o", "again").returncode == 0
    assert report("again", "--by", "header") == report("small", "--by", "header")


@pytest.mark.usefixtures("both")
def test_damage_in_a_process_s_subjects_is_found_when_they_are_read():
    data = Path("large").read_bytes()
    Path("damaged").write_bytes(data[:-9] + bytes([data[-9] ^ 0xFF]) + data[-8:])
    assert report("damaged", "--by", "template") == report("small", "--by", "template")
    result = passtime("report", "damaged", "--by", "function", "--focus", "Backend")
    assert (result.returncode, "damaged: the profile is damaged" in result.stderr) == (2, True)
    Path("cut").write_bytes(data[:-9])
    assert "cut off" in passtime("report", "cut").stderr


def test_a_table_that_is_cut_says_what_the_whole_has():
    everything = report(*TRACES, "--by", "template")["subjects"]
    assert report(*TRACES, "--by", "template", "--top", "2")["subjects"] == everything[:2]
    assert (
        f"({len(everything) - 2:,} more templates)"
        in passtime("report", *TRACES, "--by", "template", "--top", "2").stdout
    )


def test_the_first_screen_has_the_same_functions_when_it_demangles_only_a_few(monkeypatch):
    everything = passtime("report", *TRACES).stdout
    assert "\nfunction " in everything
    monkeypatch.setattr(costliest_functions, "_CANDIDATES", 12)
    assert passtime("report", *TRACES).stdout == everything
