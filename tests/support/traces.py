"""Writes traces, reads them as a report would, and works out their times in a second, slow way."""

import json
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.readers.inputs import load

SAMPLES = Path(__file__).parents[1] / "samples"
US = 1000


def span(name, ts, dur, detail=None, **fields):
    args = {} if detail is None else {"args": {"detail": detail}}
    return {"pid": 1, "tid": 1, "ph": "X", "ts": ts, "dur": dur, "name": name, **args, **fields}


def mark(phase, name, ts, **fields):
    return {"pid": 1, "tid": 1, "ph": phase, "ts": ts, "name": name, **fields}


def header(path, start, end):
    """As clang 19 writes it."""
    return [mark("b", "Source", start, id=0, args={"detail": path}), mark("e", "Source", end, id=0)]


def total(name, dur, count):
    return span(f"Total {name}", 0, dur, tid=99, args={"count": count})


def write(path, events, **fields):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps({"traceEvents": events, **fields}))
    return str(path)


def read(events, **fields):
    """In the working directory."""
    return load([write("trace.json", events, **fields)])


def passes(profile, **query):
    """From name to flat microseconds, cumulative microseconds and count."""
    return _figures(budget(profile, Query(**query)).passes)


def subjects(profile, kind):
    return _figures(budget(profile, Query(by=kind)).subjects)


def _figures(rows):
    return {
        r.name: (None if r.flat_ns is None else r.flat_ns / US, r.cumulative_ns / US, r.count) for r in rows
    }


def oracle(spans):
    """Flat time, cumulative time and count by name, from (thread, start, end, name) in the order written.

    It knows no stack: it asks which spans cover each stretch between two neighbouring times.
    """
    flat, cumulative, threads = Counter(), Counter(), defaultdict(list)
    for index, (thread, start, end, name) in enumerate(spans):
        threads[thread].append((-start, end, index, name))
    for own in threads.values():
        for left, right in pairwise(sorted({time for start, end, _, _ in own for time in (-start, end)})):
            covering = [item for item in own if -item[0] <= left and right <= item[1]]
            if covering:
                flat[min(covering)[3]] += right - left
            for name in {item[3] for item in covering}:
                cumulative[name] += right - left
    counts = Counter(name for *_, name in spans)
    return {name: (flat[name], cumulative[name], count) for name, count in counts.items()}
