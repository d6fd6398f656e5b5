"""Gives a program that has samples and no timers a budget: its phases become passes, with sampled times."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import compress

from passtime.model import rust
from passtime.model.code import CODE, NO_SYMBOL, Phase
from passtime.model.cxx import demangled, plain_name
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import UNKNOWN, Tags, Times, amounts, indices, joined
from passtime.model.tree import ROOT
from passtime.readers.building.proportion import scaled_to_fit
from passtime.readers.spool.phase_choice import Stack, choose_phases
from passtime.recorder import RUNTIME_TOOL

_LEAST_SHARE = 0.1
"""Of the work. The assembler and the linker of an ordinary build stay one row each."""
_LEAST_SAMPLES = 20
"""Fewer tell nothing of a program's phases, or of how one process divides its time among them."""
_PHASE_SAMPLES = 4
_NO_PHASE = re.compile(
    rf".*{re.escape(NO_SYMBOL)}|\(.*|.*[:.]<\w+>.*|_start|main"
    r"|(threading|multiprocessing|concurrent|contextlib|importlib|passtime|site|sitecustomize)[.:].*"
)
"""Those that have no name, that --timer cannot name, or that only start others."""
_PYTHON_FUNCTION = re.compile(r"(?P<module>[^:]+):(?P<name>[^:]+)")
_PYTHON_ITSELF = "Py_BytesMain"
"""It shows only in stacks without Python code, as the interpreter starts and ends."""


class _Untimed:
    """The samples of a process that are in no pass, or in its one row."""

    def __init__(self, process: Process, is_code: list[bool]) -> None:
        self.process = process
        self.root = ROOT if process.source else process.calls.node[0]
        self.room_ns = (process.unattributed_ns or 0) if process.source else process.calls.flat_ns[0]
        self.times, self.counts = Counter[int](), Counter[int]()
        subjects, tags = process.subjects, process.tags
        tagged = (tags.subject_node, tags.flat_ns, tags.count) if process.source else ((), (), ())
        for sign, columns in ((1, (subjects.node, subjects.flat_ns, subjects.count)), (-1, tagged)):
            for node, ns, count in zip(*columns, strict=True):
                self.times[node] += sign * ns * is_code[node]
                self.counts[node] += sign * count * is_code[node]
        self.times = +self.times


def add_phases(profile: Profile) -> None:
    names, programs = profile.names, defaultdict[str, list[_Untimed]](list)
    is_code = names.nesting.inside({label for label, kind in enumerate(names.subject_kinds) if kind == CODE})
    for process in filter(lambda process: _lacks_timers(process, names), profile.processes):
        programs[process.program].append(_Untimed(process, is_code))
    for members in programs.values():
        is_large = sum(each.room_ns for each in members) >= _LEAST_SHARE * (profile.work_ns or 0)
        if is_large and sum(each.counts.total() for each in members) >= _LEAST_SAMPLES:
            _divide(members, names)
    if any(process.phases for process in profile.processes):
        profile.general_warnings -= {
            text for text, kind in profile.warning_kinds.items() if kind.name == "no passes"
        }


def _lacks_timers(process: Process, names: Names) -> bool:
    if process.source is None:
        return bool(process.calls.node)
    return all(names.passes[names.calls.labels[node]].tool == RUNTIME_TOOL for node in process.calls.node)


def _divide(members: list[_Untimed], names: Names) -> None:
    times = Counter[int]()
    for each in members:
        times.update(each.times)
    paths = {node: tuple(names.nesting.path(node)) for node in times}

    @cache
    def can_be_phase(label: int) -> bool:
        return names.subject_kinds[label] == CODE and not _NO_PHASE.fullmatch(names.subject_names[label])

    stacks: dict[Stack, int] = {
        paths[node]: ns
        for node, ns in times.items()
        if _PYTHON_ITSELF not in map(names.subject_names.__getitem__, paths[node][:4])
    }
    least_ns = _PHASE_SAMPLES * times.total() // sum(each.counts.total() for each in members)
    program, root = members[0].process.program, members[0].root
    phases = {
        function: _phase(names.subject_names[function], program)
        for function in sorted(choose_phases(stacks, can_be_phase, least_ns))
    }
    labels = {function: names.pass_label(phase.tool, phase.name) for function, phase in phases.items()}
    places = dict.fromkeys(paths, root)
    for node, path in paths.items():
        for label in (labels[function] for function in path if function in labels):
            places[node] = names.enter_pass(places[node], label)
    for each, shares in _shares([each for each in members if each.root == root], places) if labels else ():
        _add_rows(each, shares, places)
        each.process.phases = sorted(set(phases.values()))


def _phase(function: str, program: str) -> Phase:
    if python := _PYTHON_FUNCTION.fullmatch(function):
        return Phase(python["module"].partition(".")[0], python["name"], function)
    if rust.is_rust(function):
        return Phase(program, rust.path_of(function))
    return Phase(
        program, function if (signature := demangled(function)) is function else plain_name(signature)
    )


def _shares(members: list[_Untimed], places: dict[int, int]) -> Iterator[tuple[_Untimed, dict[int, int]]]:
    """The time of each process by call node. Those with few samples all divide theirs alike."""

    def by_place(some: list[_Untimed]) -> dict[int, int]:
        sums = Counter[int]()
        for each in some:
            for node, ns in each.times.items():
                sums[places[node]] += ns
        return scaled_to_fit(sums, sum(each.room_ns for each in some))

    short = [each for each in members if each.counts.total() < _LEAST_SAMPLES]
    pooled, room_ns = by_place(short), sum(each.room_ns for each in short) or 1
    for each in members:
        if each.counts.total() < _LEAST_SAMPLES:
            yield each, {node: ns * each.room_ns // room_ns for node, ns in pooled.items()}
        else:
            yield each, by_place([each])


def _add_rows(untimed: _Untimed, shares: dict[int, int], places: dict[int, int]) -> None:
    process, tags = untimed.process, untimed.process.tags
    shares = {node: ns for node, ns in shares.items() if node != untimed.root}
    if process.source:
        process.unattributed_ns = untimed.room_ns - sum(shares.values())
    else:
        process.calls.flat_ns[0] -= sum(shares.values())
        tags = Tags()
    unknown = amounts([UNKNOWN]) * len(shares)
    process.calls = joined(process.calls, Times(indices(shares), amounts(shares.values()), unknown))
    nodes = list(compress(untimed.times, (places[node] != ROOT for node in untimed.times)))
    figures = (amounts(map(column.__getitem__, nodes)) for column in (untimed.times, untimed.counts))
    process.tags = joined(tags, Tags(indices(map(places.__getitem__, nodes)), indices(nodes), *figures))
