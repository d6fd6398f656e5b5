"""LLVM's own spelling of events has a shortcut, which must agree with the parser that reads any other."""

import copy
import gzip
import json
import pickle
import random
from pathlib import Path

import pytest

from passtime.errors import InputError
from passtime.readers.inputs import load

from support.traces import passes, read, span, subjects

pytestmark = pytest.mark.usefixtures("folder")

NAMES = ["InstantiateClass", "OptFunction", "GVNPass", "Frontend", 'a "quoted" pass']
PLAIN = ["A<int>", "", "f", "x" * 15, "y" * 16, '"', "\\", 'C:\\a\\"b".h', '"}},{"pid":', "z" * 5000]
RARE = ["größe", "tab\there", "\x7f", "w" * 70_000]


def events(rng, count):
    time, ids = rng.choice([0, 99_999_000, 999_999_999_000]), {"pid": 7, "tid": 7}
    for _ in range(count):
        if rng.random() < 0.02:
            ids = {"pid": rng.choice([7, 71, 10**17]), "tid": rng.choice([7, 77, 10**17])}
        name, duration = rng.choice(NAMES), rng.choice([0, 3, 12_345_678] if rng.random() < 0.01 else [1, 20])
        arguments = {"args": {"detail": rng.choice(RARE if rng.random() < 0.004 else PLAIN)}}
        arguments = arguments if rng.random() < 0.8 else {}
        match rng.randrange(8):
            case 0:
                source = {"cat": "Source", "ph": "b", "id": 0, "name": "Source"}
                yield ids | {"ts": time} | source | arguments
                yield ids | {"ts": time + duration} | source | {"ph": "e"}
            case 1:
                yield ids | {"ph": "X", "ts": time, "dur": duration, "name": name} | arguments
            case 2 if rng.random() < 0.1:
                totals = {"args": {"count": rng.randrange(500), "avg ms": 0}}
                yield ids | {"ph": "X", "ts": 0, "dur": duration, "name": f"Total {name}"} | totals
            case _:
                yield ids | {"ts": time, "ph": "X", "dur": duration, "name": name} | arguments
        time += duration + 1


def compact(trace):
    return json.dumps(trace, separators=(",", ":"), ensure_ascii=False).encode()


def figures(data):
    Path("trace.json").write_bytes(data)
    profile = load(["trace.json"])
    names = profile.names
    return profile.processes, names.passes, names.subject_kinds, list(names.subject_names), profile.warnings


@pytest.mark.parametrize("seed", range(25))
def test_the_same_events_with_spaces_give_the_same_tables(seed):
    rng = random.Random(seed)
    trace = {"traceEvents": list(events(rng, rng.choice([20, 300, 3000]))), "beginningOfTime": 5}
    expected = figures(json.dumps(trace).encode())
    assert expected[3]
    assert figures(compact(trace)) == expected
    assert figures(gzip.compress(compact(trace), 1)) == expected


@pytest.mark.parametrize("damage", [b'"ts":1]', b'"\xff":', b'"t\ns":'])
def test_damage_among_llvms_events_is_placed_in_the_file(damage):
    text = compact({"traceEvents": [span("F", at, 1) for at in range(9000)]})
    at = text.index(b'"ts":', 300_000)
    with pytest.raises(InputError, match="between bytes") as raised:
        figures(text[:at] + damage + text[at + 5 :])
    words = str(raised.value).replace(",", "").replace(")", " ").split()
    first, last = (int(word) for word in words if word.isdigit())
    assert first <= at <= last < first + 200_000


def test_names_that_were_left_with_the_reader_behave_as_a_list():
    def fresh():
        return read([span("InstantiateClass", 0, 5, "A<int>"), span("InstantiateClass", 9, 3, "A<é>")])

    for changed in (copy.deepcopy(fresh()), pickle.loads(pickle.dumps(fresh())), fresh()):
        assert subjects(changed, "template-set") == {"A<$>": (8, 8, 2)}
        names = changed.names
        assert (len(names.subject_names), names.subject_names[-1]) == (2, "A<int>")
        assert names.subject_label("header", "a.h") == 2
        assert names.subject_names == ["A<é>", "A<int>", "a.h"]
        assert {kind: list(labels) for kind, labels in names.by_kind().items()} == {
            "template": [0, 1],
            "header": [2],
        }
        assert subjects(changed, "template-set") == {"A<$>": (8, 8, 2)}
        assert passes(changed) == {"InstantiateClass": (8, 8, 2)}
