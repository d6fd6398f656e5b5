"""pprof's gzipped protocol buffer. Each pass is a function, and each path of the call tree a sample."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from passtime.analysis.stacks import Frame, all_frames, stacks
from passtime.errors import PasstimeError
from passtime.model.measures import EXTRAS, Measure
from passtime.model.profile import Profile
from passtime.reports.exports import listed
from passtime.reports.exports.pprof_schema import new_profile
from passtime.reports.humanize import harmless

_MAPPING = 1

_Strings = defaultdict[str, int]
"""Numbers each text when it is first looked up."""


def render(profile: Profile, warnings: list[str]) -> Iterator[bytes]:
    frames, measure = all_frames(profile), profile.measure()
    message, strings = new_profile(), _Strings(count(1).__next__, {"": 0})
    fields = _sample_types(frames, measure, warnings)
    for kind, unit in fields.values():
        message.sample_type.add(type=strings[kind], unit=strings[unit])
    message.default_sample_type = strings[measure.pprof_type or measure.name]
    # Without `has_functions`, pprof looks for a binary in which to find the names.
    message.mapping.add(id=_MAPPING, filename=strings["passtime"], has_functions=True)
    ids = _add_functions(message, strings, frames)
    try:
        message.duration_nanos = profile.wall_ns or 0
        for stack in stacks(frames):
            sample = message.sample.add(
                location_id=[ids[frame.tool, frame.name] for frame in reversed(stack)],
                value=[stack[-1].figures.get(field, 0) for field in fields],
            )
            sample.label.add(key=strings["tool"], str=strings[stack[0].tool])
    except ValueError as error:
        raise PasstimeError("A figure of the profile is too large for pprof's 64 bits.") from error
    message.comment.extend(strings[f"warning: {harmless(warning)}"] for warning in warnings)
    message.string_table.extend(strings)
    yield gzip.compress(message.SerializeToString(), mtime=0)


def _sample_types(frames: Sequence[Frame], cost: Measure, warnings: list[str]) -> dict[str, tuple[str, str]]:
    """By a figure's key, pprof's type and unit. pprof has no null, so what nothing knows is left out."""
    types = {
        cost.key("flat_ns"): (cost.pprof_type or cost.name, cost.unit),
        "count": ("entries", "count"),
        **{extra.field: (extra.pprof_type or extra.name, extra.unit) for extra in EXTRAS},
    }
    types = {key: kind for key, kind in types.items() if any(key in frame.figures for frame in frames)}
    for key, (name, _) in types.items():
        if tools := sorted({frame.tool for frame in frames if frame.is_pass and key not in frame.figures}):
            warnings.append(f"pprof shows 0 for {name} where that is unknown, in passes of {listed(tools)}.")
    return types


def _add_functions(message: Any, strings: _Strings, frames: Sequence[Frame]) -> dict[tuple[str, str], int]:
    """Returns the id of each pass. pprof joins functions of one name, so a shared name gets its tool."""
    passes = dict.fromkeys((frame.tool, frame.name) for frame in frames)
    tools_with = Counter(name for _, name in passes)
    ids = {key: number for number, key in enumerate(passes, 1)}
    for (tool, name), number in ids.items():
        # With no `system_name`, pprof does not take the name for C++ and strip its brackets.
        shown = name if tools_with[name] == 1 else f"{tool}:{name}"
        message.function.add(id=number, name=strings[shown], filename=strings[tool])
        message.location.add(id=number, mapping_id=_MAPPING).line.add(function_id=number)
    return ids
