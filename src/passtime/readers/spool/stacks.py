"""Gives processes their sampled stacks, each under the pass that was open."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from passtime.model.code import CALLS_UNNAMED, CODE, LINE
from passtime.model.lineage import Lineage
from passtime.model.names import OWN_TOOL, Names
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import Tags, Times, amounts, indices, joined
from passtime.model.tree import ROOT
from passtime.model.wording import some
from passtime.readers.spool.calls_file import SpoolError
from passtime.readers.spool.frame_names import Role, frame_names, line_name, role_of
from passtime.readers.spool.stack_file import FOLDER, NAMED_PASS, TRACE_MARK, Frame, Sample, StackFile

MOST_SAMPLES = 200_000
"""Each adds about ten nodes to the profile. Beyond this, every second or third stands for its neighbours."""

OpenPasses = dict[tuple[str | None, int], Mapping[int, int]]
"""By the id of a process and the source of a sample's pass, the call node of each key."""

_LEAST_CPU_NS, _LEAST_SHARE, _LEAST_COVERAGE = 200_000_000, 0.05, 0.75
_LOADING_NS = 30_000_000
"""A large compiler takes so long to load, which is not sampled."""
_Place = tuple[int, int]
"""A call node or ROOT, and a subject node."""


def add_stacks(spool: Path, lineage: Lineage, open_passes: OpenPasses) -> None:
    """The processes must have all their passes."""
    profile, files = lineage.profile, list[StackFile]()
    for path in sorted((spool / FOLDER).glob("*")):
        with suppress(SpoolError):  # the warning about coverage tells of it
            files.append(StackFile(path.read_bytes()))
    stride = 1 + sum(file.sample_count for file in files) // MOST_SAMPLES
    stacks = _Stacks(profile.names, frame_names({frame for file in files for frame in file.frames}), stride)
    sampled_ns, tagged_ns = Counter[str | None](), Counter[str | None]()
    for file in files:
        if process := lineage.find(file.pid, file.birth):
            with suppress(SpoolError):
                times, counts = stacks.tally(file, _Passes(process, profile.names, file, open_passes))
                _extend(process, times, counts)
                sampled_ns[process.id] += times.total()
                tagged_ns[process.id] += sum(ns for (node, _), ns in times.items() if node != ROOT)
    profile.general_warnings.update(_warnings(profile, sampled_ns, tagged_ns))


class _Passes:
    def __init__(self, process: Process, names: Names, file: StackFile, open_passes: OpenPasses) -> None:
        self._process, self._frames, self._open = process, file.frames, open_passes
        passes = {node: names.passes[names.calls.labels[node]] for node in process.calls.node}
        self._by_name = {name: node for node, (_, name) in passes.items()}
        self._only = ROOT if process.source else next(iter(passes), ROOT)
        marks = open_passes.get((process.id, TRACE_MARK), ())
        has_written = marks and any(tool == OWN_TOOL for tool, _ in passes.values())
        self._last_mark = max(marks) if has_written else sys.maxsize

    def is_of_writing(self, sample: Sample) -> bool:
        """Writing a trace is the price of profiling, and tells nothing of the compiler."""
        return sample.source == TRACE_MARK and sample.key > self._last_mark

    def node_of(self, sample: Sample) -> int:
        if sample.source == NAMED_PASS:
            return self._by_name.get(self._frames[sample.key].name, self._only)
        return self._open.get((self._process.id, sample.source), {}).get(sample.key, self._only)


class _Step(NamedTuple):
    """What a stack is, up to some frame."""

    node: int
    is_in_python: bool
    caller: str | None
    """The innermost function with a name, unless that is the C library's."""


class _Stacks:
    def __init__(self, names: Names, frame_names: dict[Frame, str], stride: int) -> None:
        self._names, self._frame_names, self._stride, self._seen = names, frame_names, stride, 0
        self._roles = {frame: role_of(frame, name) for frame, name in frame_names.items()}

    def tally(self, file: StackFile, passes: _Passes) -> tuple[Counter[_Place], Counter[_Place]]:
        """The time and the number of samples at each place."""
        times, counts = Counter[_Place](), Counter[_Place]()
        for sample, node in self._placed(file):
            if passes.is_of_writing(sample):
                continue
            if sample.line > 0:
                line = line_name(file.frames[sample.line_frame], sample.line)
                node = self._names.nesting.child(node, self._names.subject_label(LINE, line))
            place = passes.node_of(sample), node
            times[place] += sample.weight_ns * self._stride
            counts[place] += 1
        return times, counts

    def _placed(self, file: StackFile) -> Iterator[tuple[Sample, int]]:
        """With the node of each stack. A sample mostly starts as the one before, and shares its nodes."""
        names = [self._frame_names.get(frame, "") for frame in file.frames]
        roles = [self._roles.get(frame) for frame in file.frames]
        stack, steps = list[int](), [_Step(ROOT, False, None)]
        known: dict[tuple[_Step, int], _Step] = {}
        for sample in file.samples():
            stack[sample.kept :] = sample.added
            del steps[max(sample.kept, 0) + 1 :]
            self._seen += 1
            if self._seen % self._stride or not stack:
                continue
            for number in stack[len(steps) - 1 :]:
                if (key := (steps[-1], number)) not in known:
                    known[key] = self._step(steps[-1], names[number], roles[number])
                steps.append(known[key])
            node = steps[-1].node
            # A frame that is left out still shows where the time is its own.
            if roles[stack[-1]] is Role.MACHINERY or node == ROOT:
                node = self._enter(node, names[stack[-1]])
            elif sample.line and steps[-1].is_in_python and roles[sample.line_frame] is Role.MACHINERY:
                node = self._enter(node, names[sample.line_frame])
            yield sample, node

    def _step(self, step: _Step, name: str, role: Role | None) -> _Step:
        # What the interpreter calls in the C library is part of the Python function's own time.
        if role is Role.MACHINERY or (role is Role.SYSTEM and (step.is_in_python or step.node == ROOT)):
            return step
        if role is Role.UNNAMED and step.caller:
            return _Step(self._enter(step.node, step.caller + CALLS_UNNAMED), False, step.caller)
        caller = name if role in (Role.PYTHON, Role.NATIVE) else step.caller
        return _Step(self._enter(step.node, name), role is Role.PYTHON, caller)

    def _enter(self, node: int, name: str) -> int:
        """A piece that the optimiser has split off has the name of its caller, and is no call."""
        tree, label = self._names.nesting, self._names.subject_label(CODE, name)
        return node if node != ROOT and tree.labels[node] == label else tree.child(node, label)


def _extend(process: Process, times: Counter[_Place], counts: Counter[_Place]) -> None:
    stacks = indices(stack for _, stack in times)
    process.subjects = joined(
        process.subjects, Times(stacks, amounts(times.values()), amounts(counts.values()))
    )
    if tagged := [(*place, ns, counts[place]) for place, ns in times.items() if place[0] != ROOT]:
        nodes, tagged_stacks, *figures = zip(*tagged, strict=True)
        process.tags = joined(
            process.tags, Tags(indices(nodes), indices(tagged_stacks), *map(amounts, figures))
        )


def _warnings(
    profile: Profile, sampled_ns: Counter[str | None], tagged_ns: Counter[str | None]
) -> Iterator[str]:
    cpu, sampled, timed, tagged = (Counter[str]() for _ in range(4))
    is_ours = [profile.names.passes[label].tool == OWN_TOOL for label in profile.names.calls.labels]
    for process in profile.processes:
        ours_ns = sum(
            ns for node, ns in zip(process.calls.node, process.calls.flat_ns, strict=True) if is_ours[node]
        )
        loading_ns = _LOADING_NS if process.source else 0
        cpu[process.program] += max((process.cpu_ns or 0) - ours_ns - loading_ns, 0)
        sampled[process.program] += sampled_ns[process.id]
        timed[process.program] += process.passes_ns - (process.blocked_ns or 0)
        tagged[process.program] += tagged_ns[process.id]
    least_ns = max(_LEAST_CPU_NS, _LEAST_SHARE * cpu.total())
    notable = [program for program, ns in cpu.most_common() if ns > least_ns]
    if missed := [program for program in notable if sampled[program] < _LEAST_COVERAGE * cpu[program]]:
        yield (
            f"Much of {some(missed)} has no samples. They need glibc 2.35, and a program that is not "
            "static or sanitized and leaves SIGURG alone."
        )
    elif not sampled.total():
        yield "No stack was sampled. A sample is taken after every 4 ms of CPU time."
    if unfiled := [
        each for each in notable if min(sampled[each], timed[each]) > least_ns and not tagged[each]
    ]:
        yield f"The samples of {some(unfiled)} have no pass: its timers do not tell which is open."
