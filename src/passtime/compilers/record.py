"""The record of one compiler. It holds for its logs as it does under `run`."""

from collections.abc import Mapping

from msgspec import Struct


class TrialJob(Struct, frozen=True):
    """A tiny job, with which `doctor` tries each of these compilers that is on PATH."""

    programs: str
    """A regular expression, for the name without a version."""
    oldest: tuple[int, ...]
    arguments: tuple[str, ...]
    file: str = "trial.c"
    source: str = "int twice(int x) { return 2 * x; }\n"
    """`FOLDER` stands for a name that is new in each trial."""
    output_flag: str = "-o"
    version_flag: str = "--version"


class ByHand(Struct, frozen=True):
    """How to get a compiler's passes where `run` has not attached to it."""

    programs: str
    """A regular expression, for the programs that show that it ran."""
    reason: str
    step: str
    """What makes it give its timing."""
    collect: str
    """The value for `--collect`."""


class Precompiling(Struct, frozen=True):
    """What a precompiled header does, in multiples of a profile's time for parsing its headers once."""

    saved: float = 1.0
    """In each compile that read them."""
    load: float = 0.1
    """The cost of using it, in each compile."""
    build: float = 1.5
    flags: tuple[str, ...] = ()
    """For making one."""
    suffix: str = ".gch"


class Compiler(Struct, frozen=True):
    name: str
    """The tool of its passes, and its name in launch/preload/."""
    table_reader: str | None = None
    """The module of readers/formats whose `read_one` reads what `run` gets of it, unless that is a trace."""
    subject_reader: str | None = None
    """Beside such a table, the module of readers/spool whose `add_subjects` reads its subjects."""
    include_reader: str | None = None
    """Beside a trace, the module there whose `add_includes` reads its include graph."""
    programs: str = ""
    """For `--collect`, a regular expression for the programs that give its reports. By default, its name."""
    waits: tuple[str, ...] = ()
    """Passes of its trace whose flat time is spent waiting for a child process or for other threads."""

    front_end: tuple[str, ...] = ()
    """Globs, as are the next two. All time inside such a pass is in its end, unless an outer one decides."""
    back_end: tuple[str, ...] = ()
    both_ends: tuple[str, ...] = ()
    """What the back end leaves of these is the front end."""
    ends_have_stated_totals: bool = False
    """Whether the stated totals of those passes count too. They must not overlap."""

    missing_subjects: Mapping[str, str] = {}
    """By a kind of subject, what to do about a profile that has none."""
    subject_notes: Mapping[str, str] = {}
    """By a kind of subject, how to read its table."""

    untimed: Mapping[str, str] = {}
    """By a reason that only its own file in launch/preload/ logs, what that means."""
    unfollowed: str | None = None
    """Why `run` cannot follow what a program of this name starts, and what to do."""
    by_hand: ByHand | None = None
    excess_warning: str | None = None
    """For a table in CPU time, why its rows can add up to more than the process has used."""
    timer_cost_warning: str | None = None
    """For timers that distort the figures. It is formatted with their `share` of its time."""
    debug_flag: str | None = None
    """The flag that gives its basic blocks their source lines."""
    debug_passes: tuple[str, ...] = ()
    """Those that -g1 would leave out, as are the next, which -fno-var-tracking would."""
    tracking_passes: tuple[str, ...] = ()
    precompiling: Precompiling = Precompiling()
    generating_passes: tuple[str, ...] = ()
    """Those that hold its work on templates and functions after the headers have been read."""
    compiles_c: bool = False
    """Whether the remedies for C and C++ apply to it."""
    runs_assembler: bool = False
    """Whether its driver starts an assembler for each file, which is part of the compile."""
    repeated_share: float = 0.0
    """Of a compile's time in neither headers nor those, the part that any other compile repeats."""
    trial: TrialJob | None = None
