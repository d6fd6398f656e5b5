"""Draws command lines from the tables. A seed always gives the same ones, whatever is installed."""

import random
import re
import shlex
from dataclasses import dataclass, field

from differential import other_languages, tables

NEW_CLANG, OLD_CLANG = "clang-19", "clang-14"


@dataclass(frozen=True)
class Case:
    number: int
    family: str
    programs: tuple[str, ...]
    """What must be installed."""
    script: str
    """For bash. `$LAUNCHER` stands where `passtime instrument --` would."""


@dataclass
class _Draft:
    """A command line, and what the shell does around it."""

    dice: random.Random
    program: str = ""
    flags: list[str] = field(default_factory=list)
    inputs: str = ""
    variables: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    fifos: list[str] = field(default_factory=list)
    feeder: str = ""
    redirection: str = ""
    also_needs: list[str] = field(default_factory=list)

    def pick(self, entries):
        return self.dice.choice(entries)

    def some(self, entries, most=4):
        return self.dice.sample(entries, self.dice.randint(0, most))

    def chance(self, share):
        return self.dice.random() < share

    def through_fifo(self, name, writer):
        self.before.append(f"mkfifo {name}; {writer} >{name} &")
        self.fifos.append(name)
        return name

    def vary_environment(self, own_variables=()):
        if self.chance(0.2):
            self.variables.append(self.pick(tables.VARIABLES))
        if own_variables and self.chance(0.2):
            self.variables.append(self.pick(own_variables))

    def move_flags_to_a_file(self, ways=("file", "nested", "pipe", "fifo")):
        writer = f"printf '%s\\n' {' '.join(self.flags)}"
        way = self.pick(ways)
        if way == "pipe":
            self.flags = [f"@<({writer})"]
        elif way == "fifo":
            self.flags = ["@" + self.through_fifo("flags.fifo", writer)]
        else:
            self.before.append(f"{writer} >flags.rsp; echo @flags.rsp >outer.rsp")
            self.flags = ["@flags.rsp" if way == "file" else "@outer.rsp"]

    def script(self):
        words = ["env" if self.variables else "", *self.variables, "$LAUNCHER", self.program, *self.flags]
        line = " ".join(filter(None, [self.feeder, *words, self.inputs]))
        if not self.redirection and self.chance(0.07):
            self.also_needs.append("script")
            line = f"script -qec {shlex.quote(line)} /dev/null"
        elif self.redirection or self.chance(0.25):
            line += f" {self.redirection or self.pick(tables.REDIRECTIONS)}"
        line += '\necho "status ${PIPESTATUS[@]}" >status'
        if self.chance(0.15):
            setting = self.pick(tables.SETTINGS)
            if not ("CHLD" in setting and "script" in self.also_needs):  # `script` would never end
                line = f"({setting}; {line})"
        # Opening a FIFO both ways frees a writer that no compiler has read.
        release = [f"exec 9<>{name}; wait" for name in self.fifos]
        return "\n".join([*self.before, line, *release])


def _choose_source(draft, can_read_fifos):
    source = draft.pick(tables.C_SOURCES)
    language = "-x c++" if source.endswith(".cpp") else "-x c"
    kind = draft.pick(["file"] * 14 + ["several", "stdin", "piped", "substituted", "included", "fifo"])
    draft.inputs = source
    if kind == "several":
        draft.inputs += draft.pick([" other.c", " other.c code.S"])
        draft.flags[0] = draft.pick(["-c", "-S", "-o app"])
    elif kind == "stdin":
        draft.inputs = f"{language} - <{source}"
    elif kind == "piped":
        draft.feeder, draft.inputs = f"cat {source} 2>&- |", f"{language} -"
    elif kind == "substituted":
        draft.inputs = f"{language} <(cat {source})"
    elif kind == "included":
        draft.inputs = f"{language} -include <(cat {source}) other.c"
    elif kind == "fifo" and can_read_fifos(source):
        name = draft.through_fifo("source.fifo", f"cat {source}")
        draft.before.append(f"echo '#include \"{name}\"' >includes.c")
        draft.inputs = f"{language} {draft.pick([name, 'includes.c'])}"


def _close_the_pipe_early(draft):
    """The output is larger than a pipe holds, so the compiler is certain to meet the closed end."""
    draft.flags = ["-S -o -", *draft.some(["-g", "-O1", "-Wall", "-MD", "-pipe"], 2)]
    draft.inputs, draft.redirection = "big.c", "| head -c1"


def _clang_flags(draft):
    draft.program = draft.pick([NEW_CLANG, NEW_CLANG, "clang++-19", OLD_CLANG, OLD_CLANG])
    draft.vary_environment(tables.CLANG_VARIABLES)
    return draft.some(tables.CLANG_FLAGS + (tables.NEW_CLANG_FLAGS if "19" in draft.program else []))


def _clang(draft):
    draft.flags = [draft.pick(tables.ACTIONS), *_clang_flags(draft)]
    if draft.chance(0.03):
        _close_the_pipe_early(draft)
    elif draft.chance(0.05):
        draft.inputs = draft.pick(tables.CRASHING_SOURCES)
    else:
        _choose_source(draft, lambda source: True)
    if draft.chance(0.12):
        draft.move_flags_to_a_file()
    elif draft.chance(0.05):
        draft.before.append(f"printf '%s\\n' {' '.join(draft.flags[1:])} >flags.cfg")
        draft.flags[1:] = ["--config ./flags.cfg"]


def _cross(draft):
    target = f"--target={draft.pick(tables.CLANG_TARGETS)}"
    draft.flags = [draft.pick(["-c", "-c", "-S", "-c -o -"]), target, *_clang_flags(draft)[:2]]
    draft.flags += ["-mno-incremental-linker-compatible"]  # or an object for Windows holds the time
    draft.inputs = draft.pick(["good.c", "good.c", "good.cpp", "warns.c", "frame.c", "fails.c"])
    if draft.chance(0.15):
        draft.move_flags_to_a_file()


def _offloading(draft):
    draft.flags, draft.inputs = [draft.pick(tables.OFFLOADING), *_clang_flags(draft)[:1]], "kernel.hip"


def _clang_cl(draft):
    draft.program = draft.pick([NEW_CLANG, OLD_CLANG])
    draft.flags = ["--driver-mode=cl /c /Brepro", *draft.some(tables.CL_FLAGS)]
    if draft.program == NEW_CLANG and draft.chance(0.5):
        draft.before.append(f'ln -s "$(command -v {NEW_CLANG})" sub/clang-cl')
        draft.program, draft.flags[0], draft.also_needs = "sub/clang-cl", "/c /Brepro", [NEW_CLANG]
    draft.inputs = draft.pick(["good.c", "-- good.cpp", "warns.c", "fails.c", "/Tpgood.c", "good.c other.c"])
    draft.vary_environment(["CL=/Z7", "_CL_=/W4"])


def _precompiled(draft):
    """Both the step that makes a header or a module and the one that uses it are compared."""
    flags = draft.some(["-O2", "-g", "-Wall", "-fPIC", "-MD", "-ftime-report", "-v"], 2)
    draft.program, make, use = draft.pick(
        [
            (NEW_CLANG, "h.h -o h.pch", "-include-pch h.pch -c other.c"),
            (OLD_CLANG, "-x c-header h.h -o h.pch", "-include-pch h.pch -c other.c"),
            (
                NEW_CLANG,
                "-std=c++20 --precompile part.cppm",
                "-std=c++20 -fprebuilt-module-path=. -c imports.cpp",
            ),
            (NEW_CLANG, "-std=c++20 -fmodule-output -c part.cppm", "-std=c++20 -c part.pcm -o again.o"),
            (
                NEW_CLANG,
                "-std=c++20 -fmodule-header h.h -o h.pcm",
                "-std=c++20 -fmodule-file=h.pcm -c good.cpp",
            ),
            ("gcc", "h.h", "-Winvalid-pch -H -include h.h -c other.c"),
        ]
    )
    draft.before.append(f"$LAUNCHER {draft.program} {' '.join(flags)} {make}")
    draft.flags, draft.inputs = flags, use


def _gcc(draft):
    draft.program = draft.pick(["gcc", "gcc", "g++"])
    draft.flags = [draft.pick(tables.ACTIONS), *draft.some(tables.GCC_FLAGS)]
    # Without a seed, GCC stamps its notes on coverage with the time.
    draft.flags += ["-frandom-seed=1"] * ("--coverage" in draft.flags)
    draft.vary_environment(tables.GCC_VARIABLES)
    # GCC opens a source again to quote it or to compile it twice, and would wait for ever at a FIFO.
    reads_once = all(flag in ("-O1", "-O2", "-O3", "-g", "-pipe", "-MD", "-v") for flag in draft.flags[1:])
    if draft.chance(0.03):
        _close_the_pipe_early(draft)
    else:
        _choose_source(draft, lambda source: source.startswith("good") and reads_once and not draft.variables)
    # With -pipe, what the assembler prints races with what the compiler prints.
    if re.search(r"absent/|bad-asm|-v\b|-time\b", " ".join([*draft.flags, draft.inputs])):
        draft.flags = [flag for flag in draft.flags if flag != "-pipe"]
    if draft.chance(0.1):
        draft.move_flags_to_a_file(["file", "nested"])


def _lld(draft):
    draft.program = draft.pick(["ld.lld-19", "ld.lld-19", "ld.lld-14"])
    draft.before.append(f"as {draft.pick(['start.s', 'start.s', 'needs.s'])} -o in.o")
    draft.flags = [draft.pick(["", "-o app", "-o sub/app", "-o -"]), *draft.some(tables.LLD_FLAGS)]
    draft.inputs = draft.pick(["in.o"] * 5 + ["in.o in.o", "-T script.ld in.o", "-T <(cat script.ld) in.o"])
    draft.vary_environment(tables.LLD_VARIABLES)
    if draft.chance(0.15):
        draft.move_flags_to_a_file(["file", "nested", "pipe"])  # lld opens it twice, so no FIFO


def _lld_by_driver(draft):
    draft.program, draft.also_needs = NEW_CLANG, ["ld.lld-19"]
    draft.flags = ["-fuse-ld=lld", draft.pick(["-g", "-O1", "-O2 -flto", "-O2 -flto=thin", "-static"])]
    draft.flags += [f"-Wl,{flag}" for flag in draft.some(tables.LLD_FLAGS, 2)]
    draft.inputs = draft.pick(["good.c", "good.c other.c", "system.c", "frame.c", "undefined.c"])
    draft.vary_environment(tables.LLD_VARIABLES)


def _cached(draft):
    compiler = draft.pick([NEW_CLANG, "gcc"])
    draft.program, draft.also_needs = f"ccache {compiler}", [compiler]
    draft.before.append('export CCACHE_DIR="$PWD.cache"')
    draft.flags = ["-c", *draft.some(["-O2", "-g", "-Wall", "-MD", "-fstack-usage", "-Werror"], 3)]
    draft.inputs = draft.pick(tables.C_SOURCES)


def _rustc(draft):
    draft.program = "rustc"
    draft.flags = [draft.pick(tables.RUST_ACTIONS), *draft.some(tables.RUST_FLAGS, 2)]
    source = draft.pick(tables.RUST_SOURCES)
    draft.inputs = f"- <{source}" if draft.chance(0.15) else source
    draft.vary_environment(["RUSTC_BOOTSTRAP=1", "RUSTC_BOOTSTRAP=-1", "RUST_BACKTRACE=1"])


_FAMILIES = {
    _clang: 36,
    _gcc: 26,
    _cross: 10,
    _lld: 9,
    _lld_by_driver: 4,
    _clang_cl: 4,
    _precompiled: 3,
    _offloading: 3,
    _rustc: 3,
    _cached: 2,
}
"""Each with its share in percent."""
_OTHERS = (other_languages.go, other_languages.ghc, other_languages.tsc)
_OTHERS_EVERY = 8
"""These take turns, and have dice of their own, so that they do not change the rest of a seed's cases."""


def generate(seed):
    """Distinct cases, without end."""
    dice, other_dice, seen = random.Random(seed), random.Random(-seed - 1), set()
    while True:
        turn, place = divmod(len(seen) + 1, _OTHERS_EVERY)
        if place:
            (family,), draft = dice.choices(list(_FAMILIES), list(_FAMILIES.values())), _Draft(dice)
        else:
            family, draft = _OTHERS[turn % len(_OTHERS)], _Draft(other_dice)
        family(draft)
        script = draft.script()
        if script not in seen:
            programs = [name for name in draft.program.split()[:1] if "/" not in name] + draft.also_needs
            yield Case(len(seen), family.__name__.lstrip("_"), tuple(programs), script)
            seen.add(script)
