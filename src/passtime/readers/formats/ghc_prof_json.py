"""A GHC cost-centre profile as JSON, from `+RTS -pj`. GHC calls the file PROGRAM.prof, as it does text.

`cost_centres` gives each id's label, and `profile` is a tree of flat `ticks`, `entries` and `alloc` (bytes).
`tick_interval` is in microseconds. cost_centres.py says what they mean.
"""

import re
from typing import Annotated, BinaryIO

import msgspec

from passtime.model import limits
from passtime.model.profile import Profile
from passtime.model.tree import ROOT
from passtime.readers import documents
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.formats.cost_centres import CostCentres

_OPENING = re.compile(rb'\s*+\{\s*+"(?:program|arguments|cost_centres)"\s*+:')
_OWN_KEY = re.compile(rb'"(?:rts_arguments|cost_centres)"\s*+:')
_ARGUMENTS = re.compile(r'^"(?:rts_)?arguments": \[.*+', re.MULTILINE)
_LABEL = re.compile(r'(?<="label": ")[^\n]{0,1000}?(?=", "module": ")')
_QUOTE = re.compile(r'(\\.)|"')
_DAMAGED = "the GHC profile is cut off or damaged ({}). Make it again, or use +RTS -pa."

_Amount = Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)]
_Ticks = Annotated[int, msgspec.Meta(ge=0, lt=10**10)]


class _CostCentre(msgspec.Struct):
    id: int
    label: str


class _Stack(msgspec.Struct):
    id: int
    entries: _Amount
    alloc: _Amount
    ticks: _Ticks
    children: "list[_Stack]" = []


class _Report(msgspec.Struct):
    program: str
    total_ticks: _Ticks
    tick_interval: Annotated[int, msgspec.Meta(ge=0, lt=10**8)]
    cost_centres: list[_CostCentre]
    profile: _Stack


def recognises(head: bytes) -> bool:
    return bool(_OPENING.match(head) and _OWN_KEY.search(head))


def read(stream: BinaryIO, name: str) -> Profile:
    report = documents.read(stream, name, _Report, _DAMAGED, repair=_escaped)
    builder = ProfileBuilder(name)
    labels = {centre.id: centre.label for centre in report.cost_centres}
    tick_ns = report.tick_interval * 1000
    tree = CostCentres(builder, report.program)
    pending = [(ROOT, 1, report.profile)]
    while pending:
        parent, depth, stack = pending.pop()
        limits.DOCUMENT_DEPTH.check(depth)
        label = labels.get(stack.id, "<unknown>")
        node = tree.add(parent, label, stack.ticks * tick_ns, stack.entries, stack.alloc)
        pending += ((node, depth + 1, child) for child in reversed(stack.children))
    builder.audit.check("a GHC profile", 1, tree.tally.passes_ns, report.total_ticks * tick_ns, 0)
    builder.add(tree.process(report.total_ticks * tick_ns, max(tick_ns, 1)))
    return builder.finish()


def _escaped(text: str) -> str:
    """GHC 9.0 does not escape a quote in an argument or a label. The arguments are not needed."""
    text = _ARGUMENTS.sub(lambda line: " " * len(line[0].encode()), text)
    return _LABEL.sub(lambda label: _QUOTE.sub(lambda found: found[1] or '\\"', label[0]), text)
