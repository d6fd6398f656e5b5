import random

import pytest

from passtime.analysis.decisions.replay import Replay, Scenario, Split
from passtime.analysis.decisions.schedule.scheduler import Task, schedule

from support.profiles import MS
from support.steps import Build, ninja_build


def tick_by_tick(tasks, slots, depths):
    """The oracle: at each tick of a clock, look at every task, the most urgent first."""
    ends, now = {}, 0
    while len(ends) < len(tasks):
        for index in sorted(range(len(tasks)), key=lambda index: (tasks[index].priority, index)):
            task, running = tasks[index], [tasks[other] for other, end in ends.items() if end > now]
            is_ready = index not in ends and all(ends.get(other, now + 1) <= now for other in task.after)
            in_pool = sum(other.pool == task.pool for other in running)
            if is_ready and len(running) < slots and in_pool < depths.get(task.pool, slots):
                ends[index] = now + task.length
        now += 1
    return [ends[index] for index in range(len(tasks))]


def random_tasks(chance):
    density = chance.choice([0, 0.05, 0.2, 0.6])
    return [
        Task(
            chance.randint(1, 9),
            [earlier for earlier in range(index) if chance.random() < density],
            chance.randint(0, 12),
            chance.choice([None, None, "link", "console"]),
        )
        for index in range(chance.randint(1, 20))
    ]


def longest_chain(tasks):
    ends = []
    for task in tasks:
        ends.append(task.length + max((ends[earlier] for earlier in task.after), default=0))
    return max(ends)


def test_the_scheduler_agrees_with_a_clock_that_ticks():
    for seed in range(300):
        chance = random.Random(seed)
        tasks, slots, depths = random_tasks(chance), chance.randint(1, 5), {"link": 2, "console": 1}
        result = schedule(tasks, slots, depths)
        assert result.ends == tick_by_tick(tasks, slots, depths), seed
        chain = result.chain(result.ends.index(max(result.ends)))
        assert sum(tasks[index].length for index in chain) == max(result.ends), seed


@pytest.mark.parametrize("recorded_jobs", [1, 2, 4])
def test_a_replay_of_any_graph_agrees_with_it_too(recorded_jobs):
    """The oracle runs the build that is recorded, and again with other jobs, in the order of the first."""
    for seed in range(40):
        tasks, depths = random_tasks(random.Random(seed)), {"link": 2, "console": 1}
        ends = tick_by_tick(tasks, recorded_jobs, depths)
        starts = [end - task.length for end, task in zip(ends, tasks, strict=True)]
        build = ninja_build(1000 * max(ends), pools=depths, jobs=recorded_jobs)
        for index, task in enumerate(tasks):
            after = " ".join(map(str, task.after))
            build.step(str(index), 1000 * starts[index], 1000 * ends[index], after, step={"pool": task.pool})
        replay = Replay(build.profile)
        in_order = [task._replace(priority=(starts[at], ends[at])) for at, task in enumerate(tasks)]
        for jobs in (1, 2, 3, 50):
            result = replay.run(Scenario(jobs=jobs))
            assert result.wall_ns == 1000 * MS * max(tick_by_tick(in_order, jobs, depths)), (seed, jobs)
            assert sum(result.path.values()) == 1000 * MS * longest_chain(tasks), (seed, jobs)


def test_any_tree_of_processes_can_be_replayed_and_an_unchanged_one_saves_nothing():
    """Times are coarse, so that many are equal and some processes take none."""
    for seed in range(300):
        chance, build, lives = random.Random(seed), Build("make", 1200), {"make": (0, 12)}
        for name in map(str, range(chance.randint(1, 15))):
            parent = chance.choice(["make", *lives])
            lives[name] = start, end = sorted(chance.randint(*lives[parent]) for _ in range(2))
            fields = chance.choice([{"program": "make"}, {"program": "sh"}, {"file": "a.c"}])
            build.add(
                name, 100 * start, 100 * end, parent, work=chance.randint(0, 50 * (end - start)), **fields
            )
        replay = Replay(build.profile)
        assert replay.wall_saved(Scenario()) == (0, (0, 0)), seed
        for jobs in (None, 1, 3):
            result = replay.run(Scenario({1: 10 * MS}, {2}, {1: Split()}, jobs))
            assert min(result.path.values()) >= 0, seed
            assert 0 <= sum(result.path.values()) <= result.wall_ns, seed
