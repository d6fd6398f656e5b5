"""The search, over made-up graphs of commits in which a commit costs the sum of what its ancestors added."""

import random

import pytest

from passtime.analysis.decisions.bisection import bisect
from passtime.analysis.decisions.judge import Judge, UnmeasurableError
from passtime.analysis.decisions.samples import WORK, Sample
from passtime.errors import PasstimeError
from passtime.model.commits import CommitGraph
from passtime.model.names import Pass

OPT, PARSE = Pass("cc", "opt"), Pass("cc", "parse")
UNIT = 10**7


class Project:
    """`added` is in percent of the first cost. With `noise` the cost is a time, which also drifts."""

    def __init__(self, parents, added, broken=(), noise=0.0, seed=0):
        self.parents, self.broken, self.noise = parents, set(broken), noise
        self.is_repeatable = not noise
        self.reach = {}
        for commit, own in parents.items():
            self.reach[commit] = {commit}.union(*(self.reach[parent] for parent in own))
        self.costs = {c: UNIT * (100 + sum(added.get(a, 0) for a in self.reach[c])) for c in parents}
        self.chooser, self.made, self.tried = random.Random(seed), {}, set()

    def runs(self, commits, rounds, *, afresh):
        self.tried.update(commits)
        for commit in self.broken.intersection(commits):
            raise UnmeasurableError(commit, "it does not build.")
        made = self.made.setdefault((*commits, afresh), [])
        while len(made) < rounds:
            drift = self.chooser.uniform(1, 1.5) if self.noise else 1
            made.append([self.run(commit, drift) for commit in commits])
        return list(zip(*made[:rounds], strict=True))

    def run(self, commit, drift):
        times = {OPT: self.costs[commit], PARSE: 50 * UNIT}
        times = {
            key: round(ns * drift * self.chooser.gauss(1, self.noise)) for key, ns in times.items() if ns
        }
        clocks = frozenset(["wall" if self.noise else "instructions"])
        return Sample(
            times=times | {WORK: sum(times.values())}, counts={}, resolutions={"cc": 1}, clocks=clocks
        )

    def bisect(self, good=None, bad=None, pattern="opt"):
        first, *_, last = self.parents
        judge = Judge(self, pattern, 40)
        return bisect(CommitGraph(self.parents), good or first, bad or last, judge, lambda _: None)


def line(count):
    return {f"c{at}": (f"c{at - 1}",) if at else () for at in range(count)}


def branching(chooser, count=60):
    """Branches start anywhere and are merged in either direction. The last commit has them all."""
    parents, tips = {"c0": ()}, ["c0"]
    while len(parents) < count or len(tips) > 1:
        name, draw = f"c{len(parents)}", chooser.random()
        if len(tips) > 1 and (draw < 0.25 or len(parents) >= count):
            into, other = chooser.sample(tips, 2)
            parents[name] = (into, other)
            tips[tips.index(into)] = name
            if draw < 0.15 or len(parents) > count:
                tips.remove(other)
        elif draw > 0.8:
            parents[name] = (chooser.choice(list(parents)),)
            tips.append(name)
        else:
            at = chooser.randrange(len(tips))
            parents[name], tips[at] = (tips[at],), name
    return parents


@pytest.mark.parametrize("seed", range(60))
def test_the_one_commit_that_added_cost_is_found_in_any_graph(seed):
    chooser = random.Random(seed)
    parents = branching(chooser)
    *_, bad = parents
    reach = Project(parents, {}).reach
    good = chooser.choice(list(parents)[:20])
    culprit = chooser.choice(sorted(reach[bad] - reach[good]))
    result = Project(parents, {culprit: 20}).bisect(good)
    assert (result.commit, result.step.ratio, result.share) == (culprit, pytest.approx(1.2), pytest.approx(1))


@pytest.mark.parametrize("seed", range(60))
def test_commits_that_do_not_build_never_lead_to_a_wrong_answer(seed):
    chooser = random.Random(seed)
    parents = branching(chooser)
    _, *inner, _ = parents
    culprit, broken = chooser.choice(inner), chooser.sample(inner, 15)
    result = Project(parents, {culprit: 20}, broken).bisect()
    assert result.outcome in ("found", "range")
    assert culprit in result.candidates
    assert result.commit in (None, culprit)
    assert set(result.skipped) <= set(broken)


def test_a_thousand_commits_take_a_dozen_builds():
    project = Project(line(1000), {"c617": 1})
    assert (project.bisect().commit, len(project.tried) <= 12) == ("c617", True)


def test_a_range_is_exactly_the_commits_that_cannot_be_told_apart():
    result = Project(line(40), {"c21": 20}, broken=["c9", "c19", "c20", "c21", "c22"]).bisect()
    assert (result.outcome, result.commit) == ("range", None)
    assert result.candidates == ["c19", "c20", "c21", "c22", "c23"]


@pytest.mark.parametrize("merged", [("c0", "c1"), ("c1", "c0")])
def test_a_merge_is_not_blamed_for_a_commit_that_does_not_build(merged):
    result = Project(line(2) | {"merge": merged}, {"c1": 20}, broken=["c1"]).bisect()
    assert (result.outcome, result.candidates) == ("range", ["c1", "merge"])


def test_a_branch_is_judged_against_its_own_start():
    """It starts before a speed-up, so all of its commits are slower than BAD."""
    parents = line(4) | {"x": ("c0",), "y": ("x",), "z": ("y",), "merge": ("c3", "z")}
    result = Project(parents, {"c1": -50, "y": 10}).bisect("c2")
    assert (result.commit, result.merges) == ("y", ["merge"])


def test_a_merge_is_the_answer_if_its_branch_grew_little_by_little():
    parents = line(10) | {"main": ("c0",), "merge": ("main", "c9")}
    result = Project(parents, dict.fromkeys(list(line(10))[1:], 3)).bisect()
    assert (result.commit, len(result.candidates), result.elsewhere) == ("merge", 10, [])


def test_steady_growth_is_blamed_on_no_commit():
    result = Project(line(33), dict.fromkeys(list(line(33))[1:], 1)).bisect()
    assert (result.outcome, result.commit) == ("spread", None)
    assert result.elsewhere[0].commit_count == 16


def test_of_two_steps_the_larger_is_named_and_the_other_is_located():
    result = Project(line(33), {"c5": 20, "c25": 40}).bisect()
    (other,) = result.elsewhere
    assert (result.commit, other.base, other.tip, other.ratio) == ("c25", "c0", "c16", pytest.approx(1.2))


def test_a_new_pass_is_found_and_has_no_ratio():
    result = Project(line(9), {"c0": -100, "c6": 30}).bisect()
    assert (result.commit, result.step.ratio) == ("c6", None)


def test_a_commit_that_lacks_the_pass_of_both_ends_is_passed_over():
    result = Project(line(9), {"c2": 30, "c4": -130, "c5": 130}).bisect()
    assert (result.commit, list(result.skipped)) == ("c2", ["c4"])


@pytest.mark.parametrize(("added", "verdict"), [({}, "no change"), ({"c3": -20}, "faster")])
def test_ends_that_show_no_slowdown_end_the_search(added, verdict):
    project = Project(line(9), added)
    result = project.bisect()
    assert (result.outcome, result.whole.cost.verdict, project.tried) == ("not slower", verdict, {"c0", "c8"})


def test_good_may_be_on_a_branch_that_bad_lacks():
    parents = line(9) | {"release": ("c2",)}
    assert Project(parents, {"c6": 20}).bisect("release", "c8").commit == "c6"
    assert Project(parents, {"release": -20}).bisect("release", "c8").outcome == "not an ancestor"


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [("c3", "c1", "wrong order"), ("c1", "c1", "same"), ("other", "c1", "no ancestor")],
)
def test_ends_that_make_no_range_are_refused_before_any_build(good, bad, words):
    project = Project(line(4) | {"other": ()}, {})
    with pytest.raises(PasstimeError, match=words):
        project.bisect(good, bad)
    assert not project.tried


def test_a_step_of_twice_the_noise_is_found_on_a_machine_that_drifts():
    found = [Project(line(64), {"c37": 10}, noise=0.05, seed=seed).bisect().commit for seed in range(40)]
    assert found.count("c37") >= 38
    assert set(found) <= {"c37", None}


def test_two_equal_steps_do_not_take_the_most_runs_to_choose_between():
    project = Project(line(3), {"c1": 40, "c2": 40}, noise=0.01)
    assert project.bisect().commit in ("c1", "c2")
    assert len(project.made["c0", "c1", "c2", False]) == 5


def test_noise_alone_names_no_commit():
    found = [Project(line(16), {}, noise=0.05, seed=seed).bisect().commit for seed in range(60)]
    assert found.count(None) >= 59
