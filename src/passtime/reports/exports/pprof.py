"""pprof's gzipped protocol buffer. Each pass is a function, and each path of the call tree a sample."""

import gzip
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from passtime.analysis.stacks import Frame, frames_of, stacks
from passtime.errors import PasstimeError
from passtime.model.profile import Profile
from passtime.reports.exports import listed
from passtime.reports.exports.pprof_schema import new_profile
from passtime.reports.humanize import harmless

_MEASURES = {
    "flat_ns": ("time", "nanoseconds"),
    "count": ("entries", "count"),
    "allocated_bytes": ("alloc_space", "bytes"),
}
"""From a field of a frame to pprof's type and unit."""

_MAPPING = 1


class _Strings(dict[str, int]):
    """Numbers each text when it is first looked up."""

    def __missing__(self, text: str) -> int:
        return self.setdefault(text, len(self))


def render(profile: Profile, warnings: list[str]) -> Iterator[bytes]:
    frames = frames_of(profile.names, profile.processes)
    message, strings = new_profile(), _Strings({"": 0})
    fields = _known_fields(frames, warnings)
    for kind, unit in map(_MEASURES.__getitem__, fields):
        message.sample_type.add(type=strings[kind], unit=strings[unit])
    message.default_sample_type = strings["time"]
    # Without `has_functions`, pprof looks for a binary in which to find the names.
    message.mapping.add(id=_MAPPING, filename=strings["passtime"], has_functions=True)
    ids = _add_functions(message, strings, frames)
    try:
        message.duration_nanos = profile.wall_ns or 0
        for stack in stacks(frames):
            sample = message.sample.add(
                location_id=[ids[frame.tool, frame.name] for frame in reversed(stack)],
                value=[getattr(stack[-1], field) or 0 for field in fields],
            )
            sample.label.add(key=strings["tool"], str=strings[stack[0].tool])
    except ValueError as error:
        raise PasstimeError("A figure of the profile is too large for pprof's 64 bits.") from error
    message.comment.extend(strings[f"warning: {harmless(warning)}"] for warning in warnings)
    message.string_table.extend(strings)
    yield gzip.compress(message.SerializeToString(), mtime=0)


def _known_fields(frames: Sequence[Frame], warnings: list[str]) -> list[str]:
    """pprof has no null, so a measure that nothing knows is left out."""
    fields = [field for field in _MEASURES if any(getattr(frame, field) is not None for frame in frames)]
    for field in fields:
        unknown = {frame.tool for frame in frames if frame.is_pass and getattr(frame, field) is None}
        if unknown:
            warnings.append(
                f"pprof shows 0 for {_MEASURES[field][0]} where that is unknown, in passes of "
                f"{listed(sorted(unknown))}."
            )
    return fields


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
