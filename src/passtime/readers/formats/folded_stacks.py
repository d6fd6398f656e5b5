"""Folded stacks, the simplest way in for any compiler: the open passes, outermost first, and a flat time.

    compile;optimise;inline 1200

A file is one process, or one for each tool that its lines begin with (see model/stack_text.py). The figures
are nanoseconds unless the user gives their unit.
"""

import io
import re
from collections import Counter, defaultdict
from decimal import Decimal
from typing import BinaryIO

from passtime.errors import InputError
from passtime.model import limits, stack_text
from passtime.model.process import Source
from passtime.model.profile import Profile
from passtime.model.tree import ROOT
from passtime.readers import logs
from passtime.readers.building.audit import Cause
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.building.tally import Tally
from passtime.readers.files import HEAD_BYTES
from passtime.readers.unzipping import plain_name

TOOL = "folded"

_SUFFIXES = (".folded", ".collapsed")
_FIGURE = re.compile(r"\d{1,19}(?:\.\d{1,30})?(?:[eE][+-]?\d\d?)?", re.ASCII)
_COMMA = re.compile(r"\s\d++,\d++\s*+$")
_FIRST_LINE = re.compile(rb"\s*+(?>(?:# .*+\s++)*).*\d\s*$", re.MULTILINE)
_UNITS_OF_TIME = (1, 10**3, 10**6, 10**9)
"""Any other unit is the period of a sampler."""
_REPORT = "folded stacks"


def recognises(head: bytes, name: str, *, is_named: bool) -> bool:
    """Much text ends its lines with numbers, so a file that was only found must show more."""
    if plain_name(name).endswith(_SUFFIXES):
        return True
    # A build folder has thousands of files, and most fail this quick test.
    if not is_named and (b"\0" in head or not _FIRST_LINE.match(head)):
        return False
    lines = list(logs.lines(io.BytesIO(head)))
    whole = [line for line in (lines[:-1] if len(head) == HEAD_BYTES else lines) if _says_something(line)]
    stacks = [row[0] for row in map(_row, whole) if row]
    if not whole:
        return is_named and len(head) == HEAD_BYTES and b";" in head and b"\0" not in head
    if any(";" in stack and "; " not in stack for stack in stacks):
        return len(stacks) == len(whole) or (is_named and 2 * len(stacks) >= len(whole))
    return is_named and len(stacks) == len(whole) and not any(": " in f"{stack} " for stack in stacks)


def read(stream: BinaryIO, name: str, unit_ns: int) -> Profile:
    builder = ProfileBuilder(name)
    by_program: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for number, line in enumerate(logs.lines(stream), 1):
        if row := _row(line):
            stack, figure = row
            limits.DEPTH.check(stack.count(";") + 1 - stack.count(stack_text.TOOL))
            program, node = _place(stack.split(";"), builder)
            ns = int(figure) * unit_ns if figure.isdigit() else round(Decimal(figure) * unit_ns)
            by_program[program][node] += ns
        elif _says_something(line):
            builder.audit.doubt(_REPORT, number, Cause.COMMAS if _COMMA.search(line) else Cause.TORN)
    total_ns = sum(flat.total() for flat in by_program.values())
    if total_ns >= 1 << 63:
        raise InputError(f"{name}: the stacks add up to over 292 years. Is --unit right?")
    for program, flat in by_program.items():
        source = Source("folded stacks", "wall" if unit_ns in _UNITS_OF_TIME else "sampled", unit_ns, True)
        work_ns = flat.total()
        del flat[ROOT]
        builder.add(Tally(builder.names, flat).build(program, source, work_ns))
    if TOOL in by_program and unit_ns == 1 and total_ns < 10**6:
        builder.warn_of_file("the figures were taken as nanoseconds. If they are not, give --unit.")
    return builder.finish()


def _place(frames: list[str], builder: ProfileBuilder) -> tuple[str, int]:
    """The program of a stack, and its node, which is ROOT for unattributed time."""
    node, tools = ROOT, []
    if not frames[0].startswith(stack_text.TOOL):
        for frame in frames:
            node = builder.node(TOOL, frame or "<unnamed>", node)
        return TOOL, node
    for frame in frames:
        if frame.startswith(stack_text.TOOL):
            tools.append(stack_text.unescaped(frame.removeprefix(stack_text.TOOL)))
        elif frame != stack_text.UNATTRIBUTED:
            node = builder.node(tools[-1], stack_text.unescaped(frame), node)
    return tools[0], node


def _says_something(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("# ")


def _row(line: str) -> tuple[str, str] | None:
    parts = line.strip().rsplit(None, 1)
    is_row = len(parts) == 2 and _FIGURE.fullmatch(parts[1]) and not line.startswith("# ")
    return (parts[0], parts[1]) if is_row else None
