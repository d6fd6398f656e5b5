"""What costs are counted in. Analyses, pages and exports take every name and unit from these records.

A profile's main cost is in the measure of its clock. The fields that hold it are named as in the profile
file, `flat_ns` or `work_ns`, whatever that measure is, and `Measure.key` spells them for users.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from passtime.errors import PasstimeError

_ALWAYS_TIME = ("wall_", "cpu_", "waiting_", "queued_", "start_", "end_")


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    suffix: str
    """The end of its keys in JSON and CSV. No two measures have the same."""
    unit: str
    """In full, for other viewers."""
    symbols: tuple[str, ...]
    """For people. Each is `step` times the one before."""
    step: int = 1000
    field: str = ""
    """For an extra measure, its column of `Times`, which is also its key in a row of passes."""
    heading: str = ""
    """For an extra measure, the title of its column."""
    pprof_type: str = ""
    """Where pprof has a name of its own for it."""

    @property
    def plural(self) -> str:
        return self.name.removesuffix("s") + "s"

    def key(self, field: str) -> str:
        """A field's key in JSON and CSV, where this is the measure of the cost."""
        is_cost = field.endswith("_ns") and not field.startswith(_ALWAYS_TIME)
        return field.removesuffix("ns") + self.suffix if is_cost else field

    def show(self, amount: float) -> str:
        """Three significant digits, in the largest unit that leaves a whole part."""
        value, power = float(amount), 0
        while abs(value) >= self.step - 0.5 and power < len(self.symbols) - 1:
            value, power = value / self.step, power + 1
        decimals = 0 if power == 0 or abs(value) >= 99.95 else 1 if abs(value) >= 9.995 else 2
        return f"{value:,.{decimals}f} {self.symbols[power]}".rstrip()


TIME = Measure("time", "ns", "nanoseconds", ("ns", "us", "ms", "s"))
INSTRUCTIONS = Measure(
    "instructions", "instructions", "instructions", ("instr", "k instr", "M instr", "G instr", "T instr")
)
ALLOCATION = Measure(
    "allocation",
    "bytes",
    "bytes",
    ("B", "KiB", "MiB", "GiB", "TiB"),
    step=1024,
    field="allocated_bytes",
    heading="allocated",
    pprof_type="alloc_space",
)
COUNT = Measure("count", "count", "entries", ("",))
"""How often a pass or a subject was entered."""

BY_CLOCK = {"instructions": INSTRUCTIONS}
"""The clocks that count something other than time."""
EXTRAS = [ALLOCATION]
"""What a call tree may have beside its main cost."""


def measure_of(clocks: Iterable[str]) -> Measure:
    """Raises PasstimeError unless the clocks all count the same thing."""
    measures = {BY_CLOCK.get(clock, TIME) for clock in clocks}
    if len(measures) > 1:
        names = " and ".join(sorted(measure.name for measure in measures))
        raise PasstimeError(f"The inputs count {names}, which cannot be added or compared. Give one kind.")
    return measures.pop() if measures else TIME
