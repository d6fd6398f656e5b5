"""Folded stacks in the unit of the profile's measure, for flamegraph.pl and its kin."""

from collections.abc import Iterator

from passtime.analysis.stacks import all_frames, stacks
from passtime.model.code import CODE_TOOL
from passtime.model.measures import TIME
from passtime.model.profile import Profile
from passtime.model.stack_text import TOOL, escaped


def render(profile: Profile, warnings: list[str]) -> Iterator[bytes]:
    if (measure := profile.measure()) is not TIME:
        warnings.append(f"Folded stacks have no unit. These are {measure.unit}, which read back as time.")
    texts: list[str] = []
    for stack in stacks(all_frames(profile)):
        frame = stack[-1]
        text = escaped(frame.name) if frame.is_pass or frame.tool == CODE_TOOL else frame.name
        if len(stack) == 1 or stack[-2].tool != frame.tool:
            text = f"{TOOL}{escaped(frame.tool)};{text}"
        texts[frame.depth :] = [text]
        yield f"{';'.join(texts)} {frame.flat_ns}\n".encode()
