"""Runs for the tests of comparisons: reduced to samples, or saved as profiles."""

from passtime.analysis.decisions.samples import WORK, Sample
from passtime.model.names import Pass
from passtime.model.process import Source

COUNTED = Source("passtime timers", "instructions", 1, nested=True)


def run_with(costs, clock="wall", step=1, **fields):
    """A run of the tool `cc`, whose work is the sum of its passes. A list has passes named 0, 1 and so on."""
    named = costs.items() if isinstance(costs, dict) else enumerate(costs)
    times = {Pass("cc", str(name)): round(cost) for name, cost in named}
    times[WORK] = sum(times.values())
    return Sample(times=times, counts={}, resolutions={"cc": step}, clocks=frozenset([clock]), **fields)


def saved_side(name, profiles):
    """The glob of the files."""
    for turn, profile in enumerate(profiles):
        profile.save(f"{name}{turn:02}.passtime")
    return f"{name}??.passtime"
