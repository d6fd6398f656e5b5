"""Runs cases plainly and with passtime, and says what differs."""

import difflib
import re
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from differential.batches import INSTRUMENT, PLAINLY, RUN, SAMPLE, run_batch
from differential.cases import Case
from differential.masks import masked

LEAST_PROFILED = {RUN: 0.5, SAMPLE: 0.5, INSTRUMENT: 0.15}
"""Shares of all cases. Many fail on purpose, and most make no object for Linux."""

_WARNING = re.compile(rb"passtime: warning: no block counters were added: .*\n")
_COUNTERS = b"PASSTIME_BLOCKS"
_DESCRIBES_CODE = re.compile(r"\S+\.(dwo|map) ")
"""Files that belong to the code with counters, and so differ with it."""


@dataclass
class Verdict:
    case: Case
    is_profiled: bool
    """Whether it was timed, or got counters."""
    differences: dict[str, str]
    """By file."""
    unstable: list[str] = field(default_factory=list)
    """The files that could not be compared, because two plain runs disagree on them."""


def is_for_instrument(case):
    return case.family in (
        "clang",
        "cross",
        "lld_by_driver",
        "precompiled",
        "cached",
        "clang_cl",
        "offloading",
    )


def compare(cases, way, program):
    with TemporaryDirectory(prefix="differential-") as root:
        return _compare_in(Path(root), cases, way, program)


def _compare_in(root, cases, way, program):
    plain = run_batch(cases, PLAINLY, root, program)
    hung = [case.script for case, outcome in zip(cases, plain, strict=True) if outcome.hung]
    if hung:
        print("These never end even without passtime, and should not be drawn:", *hung, sep="\n")
    verdicts = [
        _judge(*each, way) for each in zip(cases, plain, run_batch(cases, way, root, program), strict=True)
    ]
    doubted = [
        (verdict, first) for verdict, first in zip(verdicts, plain, strict=True) if verdict.differences
    ]
    again = run_batch([verdict.case for verdict, _ in doubted], PLAINLY, root, program)
    for (verdict, first), second in zip(doubted, again, strict=True):
        varying = _judge(verdict.case, first, second, PLAINLY).differences
        verdict.unstable = [name for name in verdict.differences if name in varying]
        verdict.differences = {
            name: text for name, text in verdict.differences.items() if name not in varying
        }
    return verdicts


def _judge(case, plain, ours, way):
    expected, found, is_profiled = dict(plain.files), dict(ours.files), ours.is_timed
    if way == INSTRUMENT:
        found = {name: _WARNING.sub(b"", data) for name, data in found.items()}
        counted = [name for name, data in found.items() if data.startswith(b"\x7fELF") and _COUNTERS in data]
        is_profiled = bool(counted)
        for name in filter(expected.__contains__, found):
            if name in counted or (counted and _DESCRIBES_CODE.match(name)):
                expected[name], found[name] = expected[name][:4], found[name][:4]
    expected, found = masked(expected, case.script), masked(found, case.script)
    names = sorted(name for name in expected | found if expected.get(name) != found.get(name))
    return Verdict(
        case, is_profiled, {name: _describe(expected.get(name), found.get(name)) for name in names}
    )


def _describe(expected, found):
    if expected is None or found is None:
        return "only with passtime" if expected is None else "only without passtime"
    if b"\0" in expected + found:
        return f"{len(expected):,} bytes without passtime, and {len(found):,} other ones with it"
    lines = (data.decode(errors="replace").splitlines(keepends=True) for data in (expected, found))
    changes = [line for line in list(difflib.unified_diff(*lines, n=0))[2:] if not line.startswith("@@")]
    shown = [line for sign in "-+" for line in [each for each in changes if each[0] == sign][:4]]
    return "\n".join(ascii(line[:200])[1:-1] for line in shown)


def explain(verdict, way, seed):
    case = verdict.case
    lines = [
        f"Case {case.number} differs under `{way}`:",
        *(f"  $ {line}" for line in case.script.splitlines()),
    ]
    for name, text in verdict.differences.items():
        lines += [f"  {name.rpartition(' ')[0]}:", *(f"    {line}" for line in text.splitlines())]
    again = f"PYTHONPATH=tests python -m differential --seed {seed} --case {case.number} --only {way}"
    return "\n".join([*lines, f"  To repeat it: {again}", ""])
