"""Placement and solving, through the public protocol, against walks that are counted step by step."""

import os
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import passtime
from passtime import Block, BlockCounters

from support.blocks import counts


@st.composite
def graphs(draw):
    """Any edge may go anywhere, so many are irreducible, and some blocks cannot be reached."""
    size = draw(st.integers(1, 12))
    successors = st.lists(st.integers(0, size - 1), max_size=4)
    return [
        Block(
            f"b{index}",
            draw(successors),
            may_leave=draw(st.booleans()),
            can_split=draw(st.integers(0, 3)) > 0,
        )
        for index in range(size)
    ]


def walk(blocks, counters, chooser):
    """One call. Returns what it passed, or None if it found no way out."""
    path = [0]
    while (block := blocks[path[-1]]).successors and not (block.may_leave and chooser.random() < 0.2):
        path.append(chooser.choice(block.successors))
        if len(path) > 200:
            return None
    passed = Counter((block, None) for block in path) + Counter(zip(path, path[1:], strict=False))  # noqa: RUF007
    for index, site in enumerate(counters.sites):
        counters.values[index] += passed[site]
    return passed


@settings(derandomize=True, max_examples=400, deadline=None)
@given(graphs(), st.sampled_from(["tree", "every-block"]), st.integers(0, 1000))
def test_solved_counts_equal_walked_counts(blocks, placement, seed):
    counters, chooser = BlockCounters("f", blocks, placement=placement), random.Random(seed)
    walks = [passed for _ in range(20) if (passed := walk(blocks, counters, chooser))]
    walked, solved = sum(walks, Counter()), counters.solve()
    assert solved.blocks == [walked[index, None] for index in range(len(blocks))]
    assert all(count in (None, walked[edge]) for edge, count in solved.edges.items())
    assert solved.entries in (None, len(walks))
    assert all(site.successor is None or blocks[site.block].can_split for site in counters.sites)
    if placement == "tree" and all(block.can_split for block in blocks):
        assert None not in [solved.entries, *solved.edges.values()]


LOOP = [
    Block("entry", [1]),
    Block("test", [2, 5]),
    Block("if", [3, 4]),
    Block("then", [4]),
    Block("next", [1]),
]
LOOP.append(Block("end"))


def test_a_loop_with_a_branch_needs_three_counters_and_one_increment_a_round():
    counters = BlockCounters("f", LOOP)
    round_with_then = {(1, None), (2, None), (3, None), (4, None), (1, 2), (2, 3), (3, 4), (4, 1)}
    assert len(counters.sites) == 3
    assert len(round_with_then & set(counters.sites)) <= 2
    assert counters.values.itemsize == 8


def test_a_negative_count_is_unknown_and_gives_a_warning():
    with passtime.record(blocks=True) as recording:
        skip = [Block("if", [1, 2]), Block("then", [2]), Block("end")]
        counters = BlockCounters("f", skip, placement="every-block")
        counters.values[0], counters.values[1], counters.values[2] = 1, 2, 1
    assert counters.solve().edges[0, 2] is None
    assert any("came out negative" in text for text in recording.profile.warnings)


def test_each_recording_has_only_its_own_counts_and_a_forked_child_adds_to_them():
    counters = BlockCounters("once", [Block("entry")])
    counters.values[0] += 100
    assert not BlockCounters.are_wanted()
    for calls in (2, 3):
        with passtime.record(blocks=True) as recording:
            assert BlockCounters.are_wanted()
            counters.values[0] += calls
            if (pid := os.fork()) == 0:
                counters.values[0] += 10
                os._exit(0)
            os.waitpid(pid, 0)
        assert counts(recording.profile)["once", "entry"] == calls + 10
    assert counters.solve().entries == 105


@pytest.mark.parametrize("blocks", [[], [Block("a", [1])], [Block("a", ["a"])], [Block("a", lines=[None])]])
def test_a_malformed_graph_is_refused(blocks):
    with pytest.raises(ValueError, match=r"block|lines"):
        BlockCounters("f", blocks)
