"""Sets the subjects of GCC, and the include graphs of GCC and clang, against independent oracles.

    python benchmarks/subjects.py PROJECT... [--compilers g++ clang++-19] [--parts outputs headers drops]

Each project is a folder of C++ sources that CMake configures by itself.

outputs   Builds plainly and under `run`, and compares objects and diagnostics. Then sets the files that read
          each header against `ninja -t deps`.
headers   Sets a header's cumulative time against what including it adds to an empty file without passtime.
drops     Finds #include lines that a compile can do without. Sets what `whatif` foretells from a timed
          profile against what the instruction clock measures.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

from measuring import PASSTIME, describe_machine, interleave, usage_of

import passtime
from passtime.analysis.decisions.savings import Change
from passtime.analysis.decisions.whatif import whatif

HEADERS = ("string", "map", "iostream", "regex", "random")
DROPS = 10
_INCLUDE = re.compile(r'\s*#\s*include\s*[<"](.*?)[>"]')


def ask(folder: Path, *arguments: str) -> dict:
    command = [*PASSTIME, arguments[0], "profile.passtime", *arguments[1:], "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=folder))


def configure(project: Path, folder: Path, compiler: str, flags: str) -> None:
    settings = [f"-DCMAKE_CXX_COMPILER={shutil.which(compiler)}", f"-DCMAKE_CXX_FLAGS={flags} -Wall -Wshadow"]
    settings += ["-DCMAKE_EXPORT_COMPILE_COMMANDS=1", "-DCMAKE_BUILD_TYPE=None"]
    usage_of(["cmake", "-GNinja", "-S", project, "-B", folder, *settings])


def build(folder: Path, prefix: list[str]) -> tuple[dict[Path, bytes], list[str]]:
    usage_of(["ninja", "clean"], folder)
    log = subprocess.run([*prefix, "ninja"], cwd=folder, capture_output=True, text=True, check=True).stdout
    said = sorted(line for line in log.splitlines() if not line.startswith("["))
    return {path: path.read_bytes() for path in folder.glob("**/*.o")}, said


def check_outputs(project: Path, compiler: str, scratch: Path) -> None:
    for flags in ("-O2 -g", "-O0 -g") if "clang" not in compiler else ("-O0 -g",):
        configure(project, scratch, compiler, flags)
        plain, profiled = build(scratch, []), build(scratch, [*PASSTIME, "run", "--"])
        data = ask(scratch, "report", "--by", "header")
        naming_ns = sum(row["flat_ns"] for row in data["passes"] if row["name"] == "naming subjects")
        print(f"  {flags}: {len(plain[0])} objects and {len(plain[1])} lines of diagnostics are", end=" ")
        print(
            "identical;" if plain == profiled else "DIFFERENT;", f"naming {naming_ns / data['work_ns']:.1%}"
        )
    readers: Counter[str] = Counter()
    for entry in (
        subprocess.check_output(["ninja", "-t", "deps"], cwd=scratch, text=True).strip().split("\n\n")
    ):
        readers.update({os.path.realpath(scratch / line.strip()) for line in entry.splitlines()[2:]})
    ours = {str(scratch / row["name"]): row["file_count"] for row in data["subjects"]}
    wrong = sorted(name for name in ours.keys() | readers.keys() if ours.get(name) != readers[name])
    print(
        f"  {len(readers) - len(wrong)} of {len(readers)} headers have ninja's number of readers", *wrong[:5]
    )


def check_headers(compiler: str, scratch: Path, rounds: int) -> None:
    def plain(name: str) -> float:
        return usage_of([compiler, "-c", name], scratch).cpu

    def reported(header: str) -> float:
        usage_of([*PASSTIME, "run", "--", compiler, "-c", "one.cpp"], scratch)
        rows = ask(scratch, "report", "--by", "header")["subjects"]
        return max(row["cumulative_ns"] for row in rows if row["name"].endswith(f"/{header}")) / 1e9

    (scratch / "empty.cpp").write_text("")
    for header in HEADERS:
        (scratch / "one.cpp").write_text(f"#include <{header}>\n")
        contenders = {name: partial(plain, name) for name in ("empty.cpp", "one.cpp")}
        times = interleave(contenders | {"ours": partial(reported, header)}, rounds)
        ratios = [ours / (one - empty) for empty, one, ours in zip(*times.values(), strict=True)]
        print(f"  <{header}>: {median(times['ours']) * 1e3:.0f} ms, {median(ratios):.2f} times what it adds")


def check_drops(project: Path, compiler: str, scratch: Path, wanted: int) -> None:
    """Two in three are foretold to save 1% or more. The others have time, but should save nothing."""
    copy, folder = Path(shutil.copytree(project, scratch / "source", symlinks=True)), scratch / "build"
    configure(copy, folder, compiler, "-O0")
    left = {True: wanted - wanted // 3, False: wanted // 3}

    def instructions(command: list[str]) -> int:
        usage_of([*PASSTIME, "run", "--clock", "instructions", "--", *command], folder)
        return ask(folder, "report")["work_instructions"]

    for entry in json.loads((folder / "compile_commands.json").read_text()):
        source, command = Path(entry["file"]), shlex.split(entry["command"])
        usage_of([*PASSTIME, "run", "--", *command], folder)
        for file, at, cumulative, foretold in includes_of(source, folder):
            lines = file.read_text().splitlines(keepends=True)
            if not left[foretold >= 0.01]:
                continue
            file.write_text("".join(lines[:at] + lines[at + 1 :]))
            compiles = not subprocess.run(
                [*command, "-fsyntax-only"], cwd=folder, capture_output=True
            ).returncode
            without = instructions(command) if compiles else None
            file.write_text("".join(lines))
            if without:
                shares = cumulative, foretold, 1 - without / instructions(command)
                print(f"  {source.name}, {lines[at].strip()} in {file.name}:", end=" ")
                print("cumulative {:.1%}, foretold {:.1%}, measured {:.1%}".format(*shares))
                left[foretold >= 0.01] -= 1
                break
        if not any(left.values()):
            return


def includes_of(source: Path, folder: Path) -> list[tuple[Path, int, float, float]]:
    """The file and line of each costly #include of the project's, and its cumulative and foretold shares."""
    profile, found = passtime.load(folder / "profile.passtime"), []
    rows = ask(folder, "report", "--by", "header")["subjects"]
    own = [source, *(folder / row["name"] for row in rows if not row["is_system"])]
    for row in (row for row in rows if row["cumulative_ns"] > 0.02 * profile.work_ns):
        for file in (file for file in own if str(file) in [each["name"] for each in row["included_by"]]):
            saved_ns = whatif(
                profile, Change(includes=((str(file), row["name"]),)), None, False
            ).price.work_saved_ns
            for at, match in enumerate(map(_INCLUDE.match, file.read_text().splitlines())):
                if match and row["name"].endswith(f"/{match[1]}"):
                    found.append(
                        (file, at, row["cumulative_ns"] / profile.work_ns, saved_ns / profile.work_ns)
                    )
    return sorted(found, key=lambda each: -each[3])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--compilers", nargs="+", default=["g++", "clang++-19"])
    parser.add_argument("--parts", nargs="+", default=["outputs", "headers", "drops"])
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    describe_machine()
    for compiler in options.compilers:
        with tempfile.TemporaryDirectory() as temporary:
            if "headers" in options.parts and "clang" not in compiler:
                print(f"{compiler}, headers:")
                check_headers(compiler, Path(temporary), options.rounds)
        for project in options.projects:
            print(f"{compiler}, {project.name}:", flush=True)
            with tempfile.TemporaryDirectory() as temporary:
                if "outputs" in options.parts:
                    check_outputs(project.absolute(), compiler, Path(temporary, "outputs"))
                if "drops" in options.parts:
                    check_drops(project, compiler, Path(temporary), -(-DROPS // len(options.projects)))


if __name__ == "__main__":
    main()
