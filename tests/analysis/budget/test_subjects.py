from collections import Counter

import pytest
from hypothesis import given

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.errors import PasstimeError

from support.profiles import add_process, profile_of, profiles, quick

ROWS = {
    "Parse": 1,
    "Opt @function:f": 2,
    "Opt/Inline @function:f/template:T": 4,
    "Opt/Inline @function:f/template:T/function:g": 8,
    "Emit @function:g": 16,
}


def subjects(profile, kind, **query):
    rows = budget(profile, Query(by=kind, **query)).subjects
    return {row.name: (row.flat_ns, row.cumulative_ns, row.count) for row in rows}


def flat_times(profile, *chosen):
    return {row.name: row.flat_ns for row in budget(profile, Query(subjects=chosen)).passes}


def test_each_kind_keeps_its_own_nesting():
    assert subjects(profile_of(ROWS), "function") == {"f": (6, 14, 1), "g": (24, 24, 2)}
    assert subjects(profile_of(ROWS), "template") == {"T": (12, 12, 1)}


def test_a_subject_nested_in_itself_counts_once():
    rows = {"I @template:A": 14, "I @template:A/template:B": 100, "I @template:A/template:B/template:A": 23}
    assert subjects(profile_of(rows), "template") == {"A": (37, 137, 2), "B": (100, 123, 1)}


@quick
@given(profiles())
def test_a_subject_s_cumulative_time_is_all_the_time_that_it_was_open(profile):
    add_process(profile, {"A @function:f": 1})
    names, expected = profile.names, Counter()
    for process in profile.processes:
        for node, ns in zip(process.subjects.node, process.subjects.flat_ns, strict=True):
            expected.update({names.subject_names[label]: ns for label in names.nesting.path(node)})
    found = Counter({name: row[1] for name, row in subjects(profile, "function").items()})
    assert (found["f"], found["g"]) == (expected["f"], expected["g"])


def test_subjects_of_one_pass_have_its_time_and_entries():
    assert subjects(profile_of(ROWS), "function", focus=("Inline",)) == {"f": (4, 12, 1), "g": (8, 8, 1)}


def test_a_subject_entered_inside_the_focus_has_time_and_no_count():
    assert subjects(profile_of(ROWS), "function", focus=("Opt",)) == {"f": (6, 14, 1), "g": (8, 8, None)}


def test_a_subject_s_passes_include_those_on_subjects_inside_it():
    assert flat_times(profile_of(ROWS), ("function", "f")) == {"Opt": 2, "Inline": 12}


def test_overlapping_subjects_select_their_union():
    query = Query(subjects=(("function", "*"), ("template", "T")))
    assert budget(profile_of(ROWS), query).selected_ns == 30


def test_a_compiled_file_has_all_the_work_of_its_processes():
    profile = profile_of({"Parse": 10}, file="a.c", unattributed_ns=1)
    add_process(profile, {"Parse": 20, "Parse @file:lib.c": 40}, file="a.c")
    add_process(profile, {"Emit": 100, "Emit @file:b.c": 200}, file="b.c")
    assert subjects(profile, "file") == {"a.c": (31, 71, 2), "lib.c": (40, 40, 1), "b.c": (300, 300, 1)}
    assert subjects(profile, "file", focus=("Emit",)) == {"b.c": (300, 300, 1)}
    assert flat_times(profile, ("file", "a.c")) == {"Parse": 70}
    assert budget(profile, Query(subjects=(("file", "a.c"),))).selected_ns == 71


def test_headers_have_time_of_their_own_that_is_not_work():
    profile = profile_of({"Parse": 100}, headers={"a.h": 10, "a.h/b.h": 30})
    assert subjects(profile, "header") == {"a.h": (10, 40, 1), "b.h": (30, 30, 1)}
    assert budget(profile, Query(by="header")).work_ns == 100


@pytest.mark.parametrize("query", [Query(by="header", focus=("Parse",)), Query(subjects=(("header", "*"),))])
def test_asking_for_the_passes_of_headers_says_why_there_are_none(query):
    [warning] = budget(profile_of({"Parse": 100}, headers={"a.h": 10}), query).warnings
    assert "Headers are never tied to a pass" in warning


def test_an_unknown_kind_is_answered_with_the_known_ones():
    with pytest.raises(PasstimeError, match="Its kinds are: file, function, function-set, template"):
        budget(profile_of(ROWS, file="a.c"), Query(by="funtcion"))
