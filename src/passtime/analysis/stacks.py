"""A call tree whose flat times are all of the work, which is what other viewers take."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from passtime.analysis.calls import renumbered, sum_calls
from passtime.analysis.code import CallsWithCode
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.stack_text import UNATTRIBUTED


class Frame(Struct, frozen=True):
    """A node of the tree. Stated totals have no place in it, so they are in no frame."""

    depth: int
    tool: str
    name: str
    flat_ns: int
    figures: dict[str, int]
    """What is known of its cost, its count and its extra measures, under the keys of the JSON."""
    is_pass: bool = True
    """False for sampled code, and for the unattributed time of the program `tool`."""


def frames_of(
    selection: Selection, processes: Sequence[Process], code: CallsWithCode | None = None
) -> list[Frame]:
    """Depth first, with the costliest child first. Unless it has stacks, the unattributed time comes last."""
    calls = renumbered(selection, code.of(processes) if code else sum_calls(selection, processes))
    cost, passes = selection.measure.key("flat_ns"), selection.names.passes
    known = set(selection.labels)
    frames = [
        Frame(depth, *passes[label], ns, {cost: ns}, is_pass=label in known)
        for depth, label, ns in zip(calls.tree.depths(), calls.tree.labels, calls.flat_ns, strict=True)
    ]
    for key, column in {"count": calls.count, **{m.field: each for m, each in calls.extras.items()}}.items():
        for frame, amount in zip(frames, column, strict=True):
            if amount is not None:
                frame.figures[key] = amount
    rests: Counter[str] = Counter()
    for process in processes:
        rests[process.program] += process.unattributed_ns or 0
    for frame in frames:
        if not frame.is_pass and frame.name == UNATTRIBUTED:
            del rests[frame.tool]
    return frames + [
        Frame(0, program, UNATTRIBUTED, ns, {cost: ns}, is_pass=False)
        for program, ns in sorted(rests.items())
        if ns
    ]


def all_frames(profile: Profile) -> list[Frame]:
    selection = Selection(profile, Query())
    return frames_of(selection, profile.processes, CallsWithCode(selection))


def stacks(frames: Sequence[Frame]) -> Iterator[list[Frame]]:
    """The path to each frame, outermost first. It is one list, which changes at every step."""
    path: list[Frame] = []
    for frame in frames:
        path[frame.depth :] = [frame]
        yield path


def only_stated(names: Names, processes: Sequence[Process]) -> list[str]:
    """The names of the passes that have a stated total and no frame."""
    stated = set[int]().union(*(process.stated.label for process in processes))
    reached = set[int]().union(*(process.calls.node for process in processes))
    placed = {names.calls.labels[node] for node in names.calls.with_ancestors(reached)}
    return sorted(names.passes[label].name for label in stated - placed)
