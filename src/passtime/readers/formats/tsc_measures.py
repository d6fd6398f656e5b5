"""What launch/node/tsc.cjs saves under `run`: tsc's version, and then each measure as it ends.

    0 181200 181950 I/O Read
    0 180100 420700 Program

The figures are how many measures had ended when this one began, and the process's CPU time in microseconds at
its start and at its end. So the measures from that number on are inside it.
"""

import re

from passtime.model.names import Names
from passtime.model.process import Process, Source
from passtime.model.tree import ROOT
from passtime.readers.building.tally import Tally
from passtime.readers.formats.tsc import TOOL

SOURCE = Source("tsc measures", "cpu", resolution_ns=1000, nested=True)

_MEASURE = re.compile(r"^(\d{1,15}) (\d{1,15}) (\d{1,15}) (.+)\n", re.MULTILINE)


def read_one(text: str, names: Names, speedup: int = 1) -> Process | None:
    measures = _MEASURE.findall(text)
    whole_ns = [(int(end) - int(start)) * 1000 for _, start, end, _ in measures]
    flat_ns = whole_ns.copy()
    places: dict[int, int] = {}
    around: list[tuple[int, int]] = []
    """The measures that this one may be inside, each with the number of the first that is."""
    for number in reversed(range(len(measures))):
        first, _, _, name = measures[number]
        while around and around[-1][1] > number:
            around.pop()
        outer = ROOT
        if around:
            outer = places[around[-1][0]]
            flat_ns[around[-1][0]] -= whole_ns[number]
        places[number] = names.enter_pass(outer, names.pass_label(TOOL, name))
        around.append((number, int(first)))
    tally = Tally(names)
    for number, node in places.items():
        tally.add(node, max(flat_ns[number], 0), 1)
    return tally.build(TOOL, SOURCE, None) if measures else None
