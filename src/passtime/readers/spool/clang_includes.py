"""The include graph that clang writes for `-dependency-dot`, with what launch/preload/clang_includes.c adds.

D folder    M source    Y sysroot    S a folder of system headers    F a forced include    G the graph
"""

import os
import re
from functools import cache
from pathlib import Path

from passtime.model.includes import SOURCE
from passtime.model.process import Process
from passtime.readers.spool.include_graphs import Graph, GraphCollector
from passtime.readers.spool.records import take_records, value_of

_NODE = re.compile(r'^  header_(\d+) \[ shape="box", label="(.*)"\];$', re.MULTILINE)
_EDGE = re.compile(r"^  header_(\d+) -> header_(\d+);$", re.MULTILINE)
_ESCAPE = re.compile(r'\\([\\{}<>|"])')


def add_includes(process: Process, trace: Path, graphs: GraphCollector, delete: bool) -> None:
    records = take_records(trace.with_name(f"{trace.name}.includes"), delete)
    folder, source, sysroot, dot = (value_of(records, letter) or "" for letter in "DMYG")
    if not dot.endswith("}\n"):
        return
    paths = {node: _path(folder, sysroot, text) for node, text in _NODE.findall(dot)}
    source = graphs.path(folder, source)
    labels = {
        node: SOURCE if graphs.path(folder, path) == source else graphs.label(folder, path)
        for node, path in paths.items()
    }
    graph = Graph({label: set() for label in (SOURCE, *labels.values())})
    for includer, included in _EDGE.findall(dot):
        graph.edges[labels[includer]].add(labels[included])
    for included in graph.edges.values():
        included.discard(SOURCE)
    forced = [
        path[1:] for path in records if path[0] == "F" and os.path.isfile(os.path.join(folder, path[1:]))
    ]
    graph.edges |= {graphs.label(folder, path): set() for path in forced} | graph.edges
    # The graph has no edge for a forced include, and that may have been found along the search path.
    unasked = graph.edges.keys() - set().union(*graph.edges.values()) - {SOURCE}
    graph.edges[SOURCE].update(unasked, (graphs.label(folder, path) for path in forced))
    roots = tuple(os.path.join(graphs.path(folder, path[1:]), "") for path in records if path[0] == "S")
    real = graphs.names.subject_names
    graph.system = {label for label in graph.edges if label != SOURCE and real[label].startswith(roots)}
    graphs.add(process, graph, records)


@cache
def _path(folder: str, sysroot: str, label: str) -> str:
    """clang takes the sysroot off the front of a path, even if that is just the first slash."""
    path = _ESCAPE.sub(r"\1", label)
    is_whole = os.path.exists(os.path.join(folder, path)) or not os.path.exists(
        os.path.join(folder, sysroot + path)
    )
    return path if is_whole else sysroot + path
