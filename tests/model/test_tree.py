from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from passtime.model.tree import ROOT, Tree

from support.profiles import quick

LEAVE = -1
steps = st.lists(st.tuples(st.sampled_from([LEAVE, LEAVE, 0, 1, 2, 3, 4]), st.integers(1, 9)), max_size=60)


def parity(label):
    return label % 2


@quick
@given(steps)
def test_folded_recursion_gives_the_times_of_the_real_intervals(script):
    tree, nodes, node_ns = Tree(), [ROOT], Counter()
    now, opened, intervals = 0, [], []
    for step, ns in script:
        if step != LEAVE:
            nodes.append(tree.enter(nodes[-1], step, parity))
            opened.append((step, now))
        elif opened:
            nodes.pop()
            intervals.append((*opened.pop(), now))
        node_ns[nodes[-1]] += ns
        now += ns
    intervals += [(label, start, now) for label, start in opened]

    flat, cumulative, innermost_odd = Counter(), Counter(), Counter()
    for tick in range(now):
        covering = [
            label for label, start, end in sorted(intervals, key=lambda i: i[1]) if start <= tick < end
        ]
        flat.update(covering[-1:])
        cumulative.update(set(covering))
        innermost_odd.update([label for label in covering if parity(label)][-1:])

    found_flat, found_odd = Counter(), Counter()
    for node in range(len(tree)):
        found_flat[tree.labels[node]] += node_ns[node]
        for label in [label for label in tree.path(node) if parity(label)][-1:]:
            found_odd[label] += node_ns[node]
    assert found_flat == flat
    assert tree.cumulative([node_ns[node] for node in range(len(tree))]) == cumulative
    assert found_odd == innermost_odd


def test_mutual_recursion_does_not_grow_the_tree():
    tree, node = Tree(), ROOT
    for depth in range(30):
        node = tree.enter(node, depth % 3, parity)
    size = len(tree)
    for depth in range(3000):
        node = tree.enter(node, depth % 3, parity)
    assert len(tree) == size
