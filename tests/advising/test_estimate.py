import random

from passtime.advising.estimate import Pair, Ratio, saving, spread_sample


def test_the_interval_holds_the_true_saving_nineteen_times_in_twenty():
    chance, hits = random.Random(1), 0
    for _ in range(1000):
        work = [chance.lognormvariate(20, 0.5) for _ in range(40)]
        left = [0.4 * each * chance.lognormvariate(0, 0.08) for each in work]
        picked = spread_sample(work, 6)
        sample = [Pair(left[at] * chance.lognormvariate(0, 0.05), 0.3 * work[at]) for at in picked]
        others = 0.3 * sum(each for at, each in enumerate(work) if at not in picked)
        _, (least, most) = saving(
            sum(work), sample, others, added=1e8, speed=Ratio(1, 0.05, 6), is_paired=True
        )
        hits += least <= sum(work) - sum(left) - 1e8 <= most
    assert 920 <= hits <= 985


def test_a_file_with_most_of_the_work_is_always_in_the_sample():
    assert 2 in spread_sample([1, 1, 50, 1, 1], 2)
    assert sorted(spread_sample([1] * 4, 4)) == [0, 1, 2, 3]
