"""speedscope's own format. Each path of the call tree is one sample, weighted by its flat figure."""

import shlex
from collections.abc import Iterator

import msgspec

from passtime.analysis.stacks import all_frames, stacks
from passtime.model.measures import EXTRAS, Measure
from passtime.model.profile import Profile

_SCHEMA = "https://www.speedscope.app/file-format-schema.json"
_UNITS = ("nanoseconds", "bytes")
"""speedscope refuses a unit that it does not know, so any other is told in the name of its view."""


def render(profile: Profile, warnings: list[str]) -> Iterator[bytes]:
    frames, measure = all_frames(profile), profile.measure()
    # From a tool and a name to the index of their frame. Every stack begins with a frame for its tool.
    indices: dict[tuple[str, str | None], int] = {}
    samples = [
        [
            indices.setdefault(key, len(indices))
            for key in [(stack[0].tool, None), *((frame.tool, frame.name) for frame in stack)]
        ]
        for stack in stacks(frames)
    ]
    views = [_view("work, not a timeline", measure, samples, [frame.flat_ns for frame in frames])]
    for extra in EXTRAS:
        if any(weights := [frame.figures.get(extra.field) for frame in frames]):
            views.append(_view(extra.name, extra, samples, weights))
            if any(frame.is_pass and frame.flat_ns and extra.field not in frame.figures for frame in frames):
                warnings.append(f"The {extra.name} of some passes is unknown, so they are not in that view.")
    commands = {run.command for run in profile.runs if run.command}
    yield msgspec.json.encode(
        {
            "$schema": _SCHEMA,
            "exporter": "passtime",
            "name": shlex.join(commands.pop()) if len(commands) == 1 else "passtime",
            "shared": {"frames": [{"name": tool if n is None else n, "file": tool} for tool, n in indices]},
            "profiles": views,
        }
    )
    yield b"\n"


def _view(
    name: str, measure: Measure, samples: list[list[int]], weights: list[int | None]
) -> dict[str, object]:
    return {
        "type": "sampled",
        "name": name if measure.unit in _UNITS else f"{name} ({measure.unit})",
        "unit": measure.unit if measure.unit in _UNITS else "none",
        "startValue": 0,
        "endValue": sum(filter(None, weights)),
        "samples": [sample for sample, weight in zip(samples, weights, strict=True) if weight],
        "weights": list(filter(None, weights)),
    }
