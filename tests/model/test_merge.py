import io

import pytest
from hypothesis import given

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.model.merge import merge
from passtime.model.process import Run
from passtime.model.profile import Profile
from passtime.readers.formats import profile_file

from support.profiles import MS, add_process, example_build, profile_of, profiles, quick


def reports(profile):
    kinds = sorted(set(profile.names.subject_kinds))
    queries = [Query(view=view, callers="*") for view in ("tree", "tasks", "processes", "commands")]
    return [budget(profile, query) for query in (*queries, *(Query(by=kind) for kind in kinds))]


@pytest.mark.slow
@quick
@given(profiles(), profiles(), profiles())
def test_no_order_or_grouping_of_merges_changes_a_report(a, b, c):
    expected = reports(merge([a, b, c]))
    assert reports(merge([c, b, a])) == expected
    assert reports(merge([b, merge([c, a])])) == expected


@quick
@given(profiles(), profiles())
def test_merging_adds_work_and_leaves_its_inputs_alone(a, b):
    before = reports(a)
    assert merge([a, b]).work_ns == a.work_ns + b.work_ns
    assert reports(a) == before


@quick
@given(profiles())
def test_a_saved_profile_gives_the_same_reports(tmp_path, profile):
    profile.save(tmp_path / "saved")
    loaded = profile_file.read(io.BytesIO((tmp_path / "saved").read_bytes()))
    assert loaded.processes == profile.processes
    assert reports(loaded) == reports(profile)


def test_a_recorded_process_given_twice_counts_once_with_a_warning():
    merged = merge([example_build(), example_build()])
    assert (merged.work_ns, merged.wall_ns, len(merged.processes)) == (2000 * MS, 1200 * MS, 4)
    assert any("more than once" in warning for warning in merged.warnings)


def test_a_process_without_an_identity_counts_each_time():
    merged = merge([profile_of({"A": 5})] * 2)
    assert (merged.work_ns, merged.warnings) == (10, [])


def test_wall_time_is_unknown_across_runs():
    other = add_process(Profile(runs=[Run("run-2")]), {"A": 5}, run=0, start_ns=0, end_ns=9)
    assert other.wall_ns == 9
    assert merge([example_build(), other]).wall_ns is None


def test_a_figure_that_one_process_lacks_is_unknown_for_the_whole():
    merged = merge([profile_of({"A": 5}, cpu_ns=5), profile_of({"A": 5}, unattributed_ns=None)])
    assert (merged.cpu_ns, merged.work_ns, merged.unattributed_ns) == (None, None, None)


def test_a_warning_of_many_processes_is_given_once_with_their_number():
    merged = merge([profile_of({"A": 5}, warnings=["Killed."])] * 3)
    assert merged.warnings == ["Killed. (3 processes)"]


@pytest.mark.parametrize(("in_passes", "warned"), [(125, False), (126, True)])
def test_time_in_passes_a_quarter_over_cpu_time_is_a_warning(in_passes, warned):
    assert bool(profile_of({"A": in_passes}, cpu_ns=100).warnings) == warned
