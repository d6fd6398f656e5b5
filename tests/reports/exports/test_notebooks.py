"""Profiles in Jupyter, pandas and Polars."""

from xml.etree import ElementTree

import pandas
import polars
import pytest

import passtime

from support.exports import SAMPLES, nested
from support.profiles import MS, add_process, example_build, profile_of
from support.running import report

pytestmark = pytest.mark.usefixtures("folder")
frames = pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame])


def loaded(profile):
    profile.save("input.passtime")
    return passtime.load("input.passtime")


def shown(profile):
    return ElementTree.fromstring(profile._repr_html_().replace("&emsp;", " "))


@frames
def test_data_frames_take_passes_subjects_and_processes(frame):
    profile = loaded(example_build())
    assert frame(profile.records())["flat_ns"].sum() == 1880 * MS
    subjects = frame(profile.records("subjects"))
    assert list(subjects["name"]) == ["main.toy", "util.toy", "main", "helper"]
    assert list(subjects["cumulative_ns"]) == [1000 * MS, 800 * MS, 480 * MS, 120 * MS]
    assert list(frame(profile.records("processes"))["pid"]) == [101, 102, 103, 100]


def test_records_equal_the_report_s_json():
    build = SAMPLES / "clang-time-trace/build19"
    profile, data = passtime.load(build), report(build, "--view", "processes", "--by", "function-set")
    assert profile.records("processes") == data["processes"]
    assert profile.records("subjects", kind="function-set") == data["subjects"]
    assert sorted(map(str, profile.records())) == sorted(map(str, data["passes"]))


@frames
def test_a_column_may_be_unknown_for_all_the_costliest_rows(frame):
    profile = profile_of({"A": 1}, pid=7)
    for cost in range(300):
        add_process(profile, {"A": 10 + cost}, file="a.c" if cost == 100 else None)
    table = frame(loaded(profile).records("processes"))
    assert (len(table), table["pid"].sum()) == (301, 7)


def test_a_wrong_request_says_what_there_is():
    profile = loaded(example_build())
    with pytest.raises(ValueError, match="'passes', 'subjects' and 'processes'"):
        profile.records("functions")
    with pytest.raises(passtime.PasstimeError, match="Its kinds are: file, function"):
        profile.records("subjects", kind="header")


def test_jupyter_gets_the_table_and_the_warnings():
    page = shown(loaded(example_build()))
    first = [cell.text for cell in page.find("table/tbody/tr")]
    assert first[:4] == ["toy", "Parse", "550 ms", "27.5%"]
    assert "killed by SIGKILL" in "".join(page.itertext())


def test_names_stay_text_in_jupyter():
    names = ["</script>", "vector<pair<int, int>>", "<b>x</b>", "a;b", "&amp;"]
    profile = nested(names, tool="<i>")
    profile.general_warnings.add("<img src=x>")
    page = shown(loaded(profile))
    assert {cell.text for cell in page.iter("td")} >= set(names)
    assert not {element.tag for element in page.iter()} & {"b", "i", "img", "script"}


def test_a_recording_gives_the_same_kind_of_profile():
    with passtime.record() as recording, passtime.timer("lex"):
        pass
    assert isinstance(recording.profile, passtime.Profile)
    assert [row["count"] for row in recording.profile.records() if row["name"] == "lex"] == [1]
