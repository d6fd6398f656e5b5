"""Reads a recording's figures straight from its call tree, without the analyses."""

import time
from collections import Counter
from dataclasses import dataclass


def spin(ms):
    end = time.thread_time() + ms / 1000
    while time.thread_time() < end:
        pass


@dataclass
class Figures:
    flat: Counter
    cumulative: Counter
    counts: dict
    paths: set
    warnings: list


def figures(recording):
    """Garbage collection and imports are given back to the pass that they interrupted."""
    profile = recording.profile
    names = profile.names
    flat, cumulative, counts, paths = Counter(), Counter(), Counter(), set()
    for process in profile.processes:
        for node, ns, count in zip(
            process.calls.node, process.calls.flat_ns, process.calls.count, strict=True
        ):
            passes = [names.passes[label] for label in names.calls.path(node)]
            path = tuple(name for tool, name in passes if name not in ("imports", "garbage collection"))
            if path:
                flat[path[-1]] += ns
                counts[path[-1]] += count if passes[-1].name == path[-1] else 0
                cumulative.update(dict.fromkeys(path, ns))
                paths.add(path)
    warnings = [text for text in profile.warnings if "times the CPU time" not in text]
    return Figures(flat, cumulative, dict(counts), paths, warnings)
