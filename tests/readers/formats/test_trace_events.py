"""What Chrome trace events mean."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

from passtime.errors import InputError
from passtime.model.names import Names
from passtime.model.tree import ROOT
from passtime.readers.inputs import load

from support.traces import US, header, mark, oracle, passes, read, span, subjects, total, write

pytestmark = pytest.mark.usefixtures("folder")


def test_a_header_written_as_a_pair_with_id_0_is_reported_and_adds_no_work():
    profile = read(
        [*header("b.h", 20, 30), *header("a.h", 10, 50), *header("b.h", 60, 65), span("F", 0, 100)]
    )
    assert subjects(profile, "header") == {"a.h": (30, 40, 1), "b.h": (15, 15, 2)}
    assert passes(profile) == {"F": (100, 100, 1)}
    assert not profile.processes[0].tags.node


def test_a_span_that_crosses_a_header_keeps_its_time_and_so_does_the_header():
    profile = read([*header("a.h", 1269, 4405), span("Parse", 1982, 2424), span("Frontend", 0, 5000)])
    assert passes(profile) == {"Parse": (2424, 2424, 1), "Frontend": (2576, 5000, 1)}
    assert subjects(profile, "header") == {"a.h": (3136, 3136, 1)}
    assert profile.warnings == []


def test_the_flat_times_of_nested_headers_add_up_to_their_union():
    profile = read([span("Source", 2, 3, "lib/b.h"), span("Source", 0, 10, "lib/a.h"), span("F", 0, 20)])
    assert subjects(profile, "header") == {"lib/a.h": (7, 10, 1), "lib/b.h": (3, 3, 1)}


def test_a_header_that_includes_itself_counts_twice_and_its_time_once():
    profile = read([*header("a.h", 2, 4), *header("a.h", 0, 10), span("F", 0, 10)])
    assert subjects(profile, "header") == {"a.h": (10, 10, 2)}


def test_of_two_spans_with_the_same_times_the_first_is_the_inner():
    assert passes(read([span("child", 5, 9), span("parent", 5, 9)])) == {
        "child": (9, 9, 1),
        "parent": (0, 9, 1),
    }


def test_any_pid_and_any_name_are_read_without_a_warning():
    profile = read([span("NeverSeenBefore", 0, 7, "x", pid=4242, tid="main thread")])
    assert passes(profile) == {"NeverSeenBefore": (7, 7, 1)}
    assert (profile.processes[0].pid, profile.warnings) == (4242, [])


def test_a_template_is_not_charged_flat_for_those_it_instantiates():
    profile = read([span("InstantiateClass", 10, 123, "B"), span("InstantiateFunction", 0, 137, "A")])
    assert subjects(profile, "template") == {"A": (14, 137, 1), "B": (123, 123, 1)}


def test_a_function_counts_once_however_many_passes_run_inside_its_span():
    inner = [
        span("RunPass", 1, 2, "Scheduler"),
        span("LoopAnalysis", 4, 2, "f"),
        span("AAManager", 7, 1, "g"),
    ]
    profile = read([*inner, span("OptFunction", 0, 10, "f")])
    assert subjects(profile, "function") == {"f": (9, 10, 1), "g": (1, 1, 1)}
    assert passes(profile, subjects=(("function", "f"),))["Scheduler"] == (2, 2, 1)


def test_threads_count_in_full_so_work_exceeds_wall():
    profile = read([span("A", 0, 10), span("A", 5, 10, tid=2)])
    assert (profile.work_ns, profile.wall_ns) == (20 * US, 15 * US)


@pytest.mark.parametrize(
    "name",
    ["x" * 100_000, "f[abi:cxx11](int[i])", "[/include]", "a;b", "</script>", "=1+1", 'é"\\\n},{"😀'],
    ids=len,
)
def test_names_are_kept_exactly(name):
    profile = read([span("InstantiateClass", 0, 1, name), span(name, 0, 2)])
    assert name in passes(profile)
    assert name in subjects(profile, "template")


def test_stated_totals_raise_cumulative_time_and_the_warning_says_by_how_much():
    profile = read([span("A", 0, 600), span("Root", 0, 5000), total("A", 2600, 9), total("B", 500, 4)])
    assert passes(profile) == {"Root": (4400, 5000, 1), "A": (600, 2600, 9), "B": (None, 500, 4)}
    (warning,) = profile.warnings
    assert "2.5 ms (50.0%" in warning


@pytest.mark.parametrize("count", [1, 1.0, "1"])
def test_a_total_that_is_too_small_is_overruled_by_the_spans(count):
    assert passes(read([span("A", 0, 600), total("A", 10, count)])) == {"A": (600, 600, 1)}


def test_fractions_of_a_microsecond_survive_beside_a_time_since_1970():
    Path("t").write_text(
        '[{"ph":"B","name":"A","ts":1700000000000000.001},{"ph":"E","ts":1700000000000002.004},'
        '{"ph":"X","name":"B","ts":"-1.5","dur":2.5e-1}]'
    )
    assert passes(load(["t"])) == {"A": (2.003, 2.003, 1), "B": (0.25, 0.25, 1)}


def test_each_pid_is_a_process_named_by_its_metadata():
    names = [
        mark("M", "process_name", 0, pid=pid, args={"name": name}) for pid, name in [(1, "cc"), (2, "as")]
    ]
    profile = read([span("A", 0, 10), span("A", 5, 10, pid=2), *names])
    assert [(p.program, p.work_ns) for p in profile.processes] == [("cc", 10 * US), ("as", 10 * US)]
    assert profile.wall_ns == 15 * US


def test_files_share_a_timeline_only_if_they_give_their_epoch():
    dated = [
        write(f"{n}.json", [span("A", 1, 10)], beginningOfTime=1_700_000_000_000_000 + n) for n in (0, 50)
    ]
    assert load(dated).wall_ns == 60 * US
    assert load([write(f"{n}.json", [span("A", 1, 10)]) for n in (0, 50)]).wall_ns is None


def test_passes_that_cross_keep_their_time_with_a_warning():
    profile = read([span("A", 0, 60), span("B", 30, 70)])
    assert passes(profile) == {"A": (30, 60, 1), "B": (70, 70, 1)}
    assert "overlap" in profile.warnings[0]


@pytest.mark.parametrize(
    ("event", "warning", "work"),
    [
        (mark("B", "open", 0), "never end", 15),
        (mark("E", "stray", 1), "never began", 10),
        (span("backwards", 1, -1), "valid start or duration", 10),
        (span("undated", None, 1), "valid start or duration", 10),
        (mark("b", "request", 1, id=7), "Asynchronous", 10),
    ],
)
def test_doubtful_events_are_flagged(event, warning, work):
    profile = read([event, span("A", 5, 10)])
    assert profile.work_ns == work * US
    assert [warning in text for text in profile.warnings] == [True]


def test_deep_recursion_is_folded_and_nesting_past_the_limit_is_refused():
    def nested(depth):
        return [span("AB"[level % 2], level, 2 * (depth - level)) for level in range(depth)]

    profile = read(nested(20_000))
    assert passes(profile)["B"] == (20_000, 39_998, 10_000)
    assert len(profile.names.calls) == 3
    with pytest.raises(InputError, match="more than 20,000 spans inside one another"):
        read(nested(20_001))


@pytest.mark.parametrize("events", [[span("A", 1e300, 1)], [span("A", 0, 3e15, tid=tid) for tid in range(4)]])
def test_times_that_could_overflow_are_refused(events):
    with pytest.raises(InputError, match="126 years"):
        read(events)


def random_spans(rng, start, end, stack=()):
    """Properly nested (start, end, stack of letters), each after those inside it."""
    cuts = sorted(rng.randint(start, end) for _ in range(2 * rng.randint(not stack, 3 - len(stack) // 3)))
    for left, right in zip(cuts[::2], cuts[1::2], strict=True):
        inner = (*stack, rng.choice("ABCD"))
        if len(stack) < 7:
            yield from random_spans(rng, left, right, inner)
        yield left, right, inner


@pytest.mark.parametrize("seed", range(60))
def test_the_fold_agrees_with_intervals_however_the_events_are_written(seed):
    rng = random.Random(seed)
    spans = [(t, start, end, stack[-1]) for t in (1, 2) for start, end, stack in random_spans(rng, 0, 300)]
    if seed % 2:
        rng.shuffle(spans)
    events = [span(name, start, end - start, tid=thread) for thread, start, end, name in spans]
    Path("t").write_text(json.dumps(events, indent=rng.choice([None, 1])))
    assert passes(load(["t"])) == oracle(spans)


@pytest.mark.parametrize("seed", range(20))
def test_spans_that_overlap_in_any_way_keep_their_cumulative_time(seed):
    rng = random.Random(seed)
    spans = [(1, *sorted(rng.choices(range(200), k=2)), rng.choice("ABCDEF")) for _ in range(25)]
    profile = read([span(name, start, end - start) for _, start, end, name in spans])
    expected = oracle(spans)
    assert {name: row[1:] for name, row in passes(profile).items()} == {n: r[1:] for n, r in expected.items()}
    assert profile.work_ns == sum(row[0] for row in expected.values()) * US


@pytest.mark.parametrize("seed", range(20))
def test_recursion_is_folded_into_the_same_trees_as_for_any_other_source(seed):
    meanings = {
        "A": ("InstantiateClass", "template"),
        "B": ("InstantiateFunction", "template"),
        "C": ("OptFunction", "function"),
        "D": ("CodeGen Function", "function"),
    }
    rng, names, stack, events = random.Random(seed), Names(), [(ROOT, ROOT)], []
    expected = Counter()
    for time in range(400):
        if len(stack) > 1 and rng.random() < 0.45:
            events.append(mark("E", "", time))
            stack.pop()
        else:
            name, kind = meanings[letter := rng.choice("ABCD")]
            events.append(mark("B", name, time, args={"detail": letter}))
            node = names.enter_pass(stack[-1][0], names.pass_label("trace", name))
            stack.append((node, names.enter_subject(stack[-1][1], names.subject_label(kind, letter))))
        if len(stack) > 1:
            expected[paths(names, *stack[-1])] += US
    profile = read(events + [mark("E", "", 400)] * (len(stack) - 1))
    tags, found = profile.processes[0].tags, Counter()
    for node, subject_node, ns in zip(tags.node, tags.subject_node, tags.flat_ns, strict=True):
        found[paths(profile.names, node, subject_node)] += ns
    assert +found == expected


def paths(names, node, subject_node):
    calls = tuple(names.passes[label] for label in names.calls.path(node))
    return calls, tuple(names.subject_names[label] for label in names.nesting.path(subject_node))
