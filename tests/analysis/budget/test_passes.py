import pytest
from hypothesis import given
from hypothesis import strategies as st

from passtime.analysis.budget.call_tree import prune
from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.errors import PasstimeError
from passtime.model.process import Source
from passtime.model.profile import Profile

from support.profiles import (
    PASS_NAMES,
    Row,
    add_process,
    add_rows,
    profile_named,
    profile_of,
    profile_of_chain,
    profiles,
    quick,
)

#  A  ====================      flat 1
#  W    ================        flat 2
#  B      ======                flat 4
#  A        ==                  flat 8
#  B                        ==  flat 16
NESTED = {"A": 1, "A/W": 2, "A/W/B": 4, "A/W/B/A": 8, "B": 16}


def figures(profile, **query):
    return {r.name: (r.flat_ns, r.cumulative_ns, r.count) for r in budget(profile, Query(**query)).passes}


def test_a_pass_nested_in_itself_counts_once():
    assert figures(profile_of(NESTED)) == {"A": (9, 15, 2), "W": (2, 14, 1), "B": (20, 28, 2)}


def test_a_hidden_pass_gives_its_time_but_not_its_count_to_its_caller():
    assert figures(profile_of(NESTED), hide=("W",)) == {"A": (11, 15, 2), "B": (20, 28, 2)}


def test_a_hidden_root_becomes_unattributed():
    assert budget(profile_of(NESTED, unattributed_ns=100), Query(hide=("B",))).unattributed_ns == 116


def test_passes_renamed_alike_become_one_whose_nested_time_counts_once():
    assert figures(profile_of(NESTED), rename=(("[WB]", "X"),)) == {"A": (9, 15, 2), "X": (22, 30, 3)}


def test_other_patterns_match_the_new_name():
    assert set(figures(profile_of(NESTED), rename=(("W", "X"),), hide=("X",))) == {"A", "B"}


def test_a_focus_keeps_only_the_time_inside_the_pass():
    assert figures(profile_of(NESTED), focus=("W",)) == {"W": (2, 14, 1), "B": (4, 12, 1), "A": (8, 8, 1)}
    result = budget(profile_of(NESTED, unattributed_ns=9), Query(focus=("W",)))
    assert (result.selected_ns, result.unattributed_ns, result.work_ns) == (14, 0, 40)


def test_a_wrapper_is_shown_when_it_is_asked_about():
    profile = profile_of(NESTED)
    profile.names.wrappers.add(profile.names.pass_label("cc", "W"))
    assert "W" not in figures(profile, hide_wrappers=True)
    assert "W" in figures(profile, hide_wrappers=True, focus=("W",))
    assert "W" in figures(profile, hide_wrappers=True, callers="W")


patterns = st.lists(st.sampled_from([*PASS_NAMES, "T*", "cc:*", "S"]), max_size=3).map(tuple)


@quick
@given(profiles(), patterns, patterns, st.sampled_from(PASS_NAMES))
def test_flat_plus_unattributed_is_work_whatever_is_hidden_or_renamed(profile, hide, olds, new):
    work = sum(sum(p.calls.flat_ns) + p.unattributed_ns for p in profile.processes)
    result = budget(profile, Query(view="tree", hide=hide, rename=tuple((old, new) for old in olds)))
    for rows in (result.passes, result.tree):
        assert sum(row.flat_ns or 0 for row in rows) + result.unattributed_ns == work
        assert all(0 <= (row.flat_ns or 0) <= row.cumulative_ns for row in rows)


@quick
@given(profiles(), patterns)
def test_hiding_changes_no_other_pass_s_cumulative_time_or_count(profile, hide):
    def kept(query):
        return {(r.tool, r.name, r.cumulative_ns, r.count) for r in budget(profile, query).passes}

    assert kept(Query(hide=hide)) <= kept(Query())


def test_cumulative_time_is_the_larger_of_total_and_spans_in_each_process():
    profile = profile_of({"A": (10, 1)}, stated={"A": (30, 5)})
    add_process(profile, {"A": (50, 2)}, stated={"A": (40, 2)})
    assert figures(profile) == {"A": (60, 80, 7)}


def test_a_pass_with_only_a_stated_total_has_no_flat_time_and_ranks_by_the_total():
    profile = profile_of({"A": 10}, stated={"Total": (30, None)})
    assert list(figures(profile).items()) == [("Total", (None, 30, None)), ("A", (10, 10, 1))]
    assert profile.work_ns == 10


@pytest.mark.parametrize(
    ("query", "warning"),
    [
        (Query(focus=("A",)), "may be too low"),
        (Query(rename=(("[ST]", "X"),)), "counted twice"),
        (Query(order="allocation"), "does not know allocation"),
        (Query(view="tree"), "slots does not tell which pass ran inside which"),
    ],
)
def test_a_question_that_the_source_cannot_answer_gets_a_warning(query, warning):
    source = Source("slots", "wall", 1, nested=False)
    profile = profile_of({"A": 10}, stated={"S": (5, 1), "T": (5, 1)}, source=source)
    assert any(warning in text for text in budget(profile, query).warnings)


def test_a_focus_gets_no_warning_about_a_compiler_that_is_outside_it():
    profile = profile_of({"A": 10}, stated={"S": (5, 1)}, source=Source("slots", "wall", 1, nested=False))
    add_process(profile, {"B/C": 10}, tool="other")
    assert budget(profile, Query(focus=("B",))).warnings == []


@pytest.mark.parametrize(("hidden_ns", "warns"), [(0, False), (1, True)])
def test_a_focus_gets_no_warning_about_totals_that_only_rounding_sets_apart(hidden_ns, warns):
    profile = profile_of({"A/B": 10_000}, stated={"B": (10_001, 1)}, hidden_ns=hidden_ns)
    assert bool(budget(profile, Query(focus=("A",))).warnings) == warns


def test_unknown_counts_stay_unknown():
    assert figures(profile_of({"A/B": (1, 1), "B": (1, None)})) == {"A": (0, 1, None), "B": (2, 2, None)}


@pytest.mark.parametrize(
    ("order", "first"), [("flat", "B"), ("cumulative", "A"), ("count", "C"), ("allocation", "D")]
)
def test_passes_can_be_sorted(order, first):
    figures = [("A", 1, 1, 1), ("AB", 9, 1, 1), ("C", 1, 9, 1), ("D", 1, 1, 9)]
    profile = add_rows(Profile(), [Row(*row, allocated_bytes=allocated) for *row, allocated in figures])
    assert budget(profile, Query(order=order)).passes[0].name == first


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("f[abi:cxx11](int[i])", {"f[abi:cxx11](int[i])"}),
        ("op*", {"op*"}),
        ("op?", {"op*", "op+"}),
        ("cc:op+", {"op+"}),
        ("*:op?", {"op*", "op+"}),
        ("c*", {"codegen"}),
    ],
)
def test_a_pattern_is_an_exact_name_before_it_is_a_glob(pattern, matched):
    profile = profile_named("f[abi:cxx11](int[i])", "op*", "op+", "codegen")
    assert set(figures(profile, focus=(pattern,))) == matched


def test_a_pattern_that_matches_nothing_suggests_near_names():
    profile = profile_named("Liveness", "Parse")
    with pytest.raises(PasstimeError, match="Did you mean 'Liveness'"):
        budget(profile, Query(focus=("livenes",)))
    assert budget(profile, Query(hide=("Prase",))).warnings == [
        "No pass matches 'Prase'. Did you mean 'Parse'?"
    ]


def test_callers_share_out_a_pass_s_cumulative_time():
    def callers(name):
        rows = budget(profile_of(NESTED), Query(callers=name)).callers
        return [(row.caller_name, row.cumulative_ns, row.count) for row in rows]

    assert callers("B") == [(None, 16, 1), ("W", 12, 1)]
    assert callers("A") == [(None, 15, 1), ("B", 0, 1)]


def test_the_top_of_a_tree_is_a_tree():
    rows = budget(profile_of({"A/x": 1, "A/y": 5, "B/z": 4, "B": 9}), Query(view="tree")).tree
    assert [(r.parent, r.name) for r in rows] == [(None, "B"), (0, "z"), (None, "A"), (2, "y"), (2, "x")]
    assert [(r.parent, r.name) for r in prune(rows, 3)] == [(None, "B"), (None, "A"), (1, "y")]


def test_a_tree_deeper_than_python_s_stack_is_reported():
    profile = profile_of_chain(5000)
    rows = budget(profile, Query(view="tree", callers="level 9")).tree
    assert [row.cumulative_ns for row in rows] == list(range(5000, 0, -1))


def test_task_time_goes_to_the_innermost_task_or_subtask():
    rows = {
        "T": 1,
        "T/plain": 2,
        "T/T > a": 4,
        "T/T > a/plain": 8,
        "T/T > a/U": 16,
        "U/U > b": 32,
        "plain": 64,
    }
    tasks = budget(profile_of(rows), Query(view="tasks")).tasks
    assert [(t.name, t.task_ns, [(s.name, s.task_ns) for s in t.subtasks]) for t in tasks] == [
        ("U", 48, [("b", 32)]),
        ("T", 15, [("a", 12)]),
    ]


def test_processes_are_timed_from_the_start_of_their_own_run():
    profile = profile_of({"A": 3}, run=0, start_ns=100, end_ns=150)
    add_process(profile, {"A": 2}, run=0, start_ns=120, end_ns=130)
    add_process(profile, {"A": 1}, run=1, start_ns=900)
    rows = budget(profile, Query(view="processes")).processes
    assert [(row.start_ns, row.end_ns) for row in rows] == [(0, 50), (20, 30), (0, None)]
