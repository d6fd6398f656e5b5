"""Each native loop gives what its twin in Python does."""

from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passtime.model import _columns, columns

seeded = settings(derandomize=True, deadline=None, max_examples=150)
KEYS = st.integers(0, 5)
TIMES, COUNTS = st.integers(0, 1 << 30), st.integers(-1, 9)


def agree(name, *arguments):
    def plain(result):
        if isinstance(result, dict):
            return {key: plain(value) for key, value in result.items()}
        return [plain(each) for each in result] if isinstance(result, list | tuple | array) else result

    assert plain(getattr(_columns, name)(*arguments)) == plain(getattr(columns, name).__wrapped__(*arguments))


def table(*kinds):
    def columns_of(rows, codes):
        return [array(code, [row[at] for row in rows]) for at, code in enumerate(codes)]

    codes = st.tuples(*(st.sampled_from("iq") for _ in kinds))
    return st.builds(columns_of, st.lists(st.tuples(*kinds), max_size=12), codes)


@seeded
@given(
    st.lists(table(KEYS, KEYS, TIMES, COUNTS), max_size=4),
    st.lists(st.integers(0, 1), min_size=6, max_size=6),
)
def test_sums_over_tables(tables, chosen):
    keys, _, times, counts = ([each[at] for each in tables] for at in range(4))
    agree("add_up", 6, keys, counts)
    agree("add_up_pairs", tables)
    agree("sums_by_table", keys, times, array("i", chosen))
    agree("distinct", 6, keys)
    agree("extremes", counts)
    for own_keys, _, own_times, own_counts in tables:
        agree("sums_by_group", own_keys, own_counts, array("i", [2, -1, 0, 2, 5, -1]))
        agree("looked_up", own_counts, array("q", range(1 << 40, (1 << 40) + 10)))
        agree("where", own_times, own_keys, array("i", chosen))


@seeded
@given(table(st.integers(0, 99), KEYS, TIMES, COUNTS), table(KEYS, st.integers(0, 2)), st.booleans())
def test_sums_over_a_tree(nodes, grouping, counts_all):
    picks, labels, times, counts = nodes
    parents = array("i", [pick % (node + 1) - 1 for node, pick in enumerate(picks)])
    agree("scatter", 6, *grouping)
    agree("restrict", parents, labels, columns.scatter(6, *grouping), times, counts, counts_all)
    agree("cumulative", parents, array("i", labels), times, 6)
    agree("joined_paths", parents, labels)


PIECES = ["<", ">", "<", ">", "operator", "-", "=", "a", "::", " ", "(", "é"]


@settings(seeded, max_examples=400)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), max_size=20))
def test_collapsing_template_arguments(names):
    agree("collapse", names)
    agree("positions", names)


@settings(seeded, max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, "<", "a<long name of a type, ", "one of many>"]), max_size=40))
def test_collapsing_long_arguments_in_whole_words(pieces):
    inner = "".join(pieces)
    unclosed = max(inner.count("<") - inner.count(">"), 0)
    agree("collapse", [f"outer::type<<<{inner}{'>' * closing}::f" for closing in range(unclosed + 6)])


@seeded
@given(table(COUNTS, COUNTS), st.integers(0, 14), st.lists(KEYS, unique=True))
def test_choosing_rows(pair, most, labels):
    agree("leading", pair[0], most)
    agree("rows_with_any", *pair)
    agree("leading_in_groups", array("i", [count % 3 - 1 for count in pair[1]]), *pair, most // 4 + 1)
    agree("numbered", 6, array("i", labels))


def test_a_sum_beyond_64_bits_is_exact_and_an_index_out_of_range_is_an_error():
    assert columns.add_up(1, [array("i", [0] * 4)], [array("q", [1 << 62] * 4)]) == [1 << 64]
    with pytest.raises(IndexError):
        columns.add_up(1, [array("i", [1])], [array("q", [1])])
