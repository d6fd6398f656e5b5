"""Applies the top advice for a project as `--write` has it, and sets the real saving against the advice.

    python benchmarks/advice.py PROJECT [--option=-DX=1] [--test COMMAND] [--compilers gcc clang-19]

The project is copied twice, and one copy gets the advice through its own CMakeLists.txt or Makefile. The
real saving is that in CPU time between plain builds of the two. The test command then runs in the folder of
the changed build.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from measuring import PASSTIME, describe_machine, usage_of


class Copy:
    def __init__(self, project: Path, folder: Path, compiler: str, options: list[str]) -> None:
        self.source = Path(shutil.copytree(project, folder, symlinks=True))
        self.uses_cmake = (folder / "CMakeLists.txt").exists()
        self.folder = folder / "build" if self.uses_cmake else folder
        cxx = compiler.replace("gcc", "g++").replace("clang", "clang++")
        if self.uses_cmake:
            compilers = [f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_CXX_COMPILER={cxx}"]
            usage_of(["cmake", "-GNinja", "-S", folder, "-B", self.folder, *compilers, *options])
        self.command = ["ninja"] if self.uses_cmake else ["make", f"CC={compiler}", f"CXX={cxx}", *options]
        self.command.append(f"-j{os.cpu_count()}")

    def apply(self, written: list[Path]) -> None:
        by_ending = {path.suffix: shutil.copy(path, self.source / "advice") for path in written}
        if ".patch" in by_ending:
            usage_of(["git", "apply", by_ending[".patch"]], self.source)
        elif self.uses_cmake:
            with (self.source / "CMakeLists.txt").open("a") as file:
                file.write(f"\ninclude({by_ending['.cmake']})\n")
        else:
            with next(self.source.glob("[Mm]akefile")).open("a") as file:
                file.write(f"\ninclude {by_ending['.mk']}\n")

    def build(self) -> float:
        usage_of([*self.command, "clean"], self.folder)
        for precompiled in self.source.glob("advice/*.[gp]ch"):
            precompiled.unlink()
        return usage_of(self.command, self.folder).cpu


def compare(options: argparse.Namespace, compiler: str, scratch: Path) -> None:
    copy = partial(Copy, options.project, compiler=compiler, options=options.option)
    plain, changed = copy(scratch / "plain"), copy(scratch / "changed")
    advise = [*PASSTIME, "advise", "--try", "--write", str(plain.source / "advice"), "--format", "json", "--"]
    advise[-1:-1] = ["--budget", options.budget] if options.budget else []
    advice = json.loads(
        subprocess.run([*advise, *plain.command], cwd=plain.folder, capture_output=True).stdout
    )

    def share(ns: int | None) -> str:
        return "-" if ns is None else f"{ns / advice['work_ns']:.1%}"

    print(f"{options.project.name}, {compiler}: {advice['work_ns'] / 1e9:.0f} s,", end=" ")
    print(f"trials {share(advice['trial_cpu_ns'])}")
    for each in advice["remedies"]:
        print(f"  {each['title']}: predicted {share(each['predicted_saved_ns'])},", end=" ")
        print(
            f"tried {share(each['measured_saved_ns'])}, {each['status']}, {len(each['unchecked'])} unchecked"
        )
    top = next((each for each in advice["remedies"] if each["written"]), None)
    if top is None or not options.rounds:
        return
    (changed.source / "advice").mkdir()
    changed.apply([Path(path) for path in top["written"]])
    orders = [(changed, plain), (plain, changed)] * options.rounds
    rounds = [{each: each.build() for each in order} for order in orders[: options.rounds]]
    savings = ", ".join(f"{1 - each[changed] / each[plain]:.1%}" for each in rounds)
    total = 1 - sum(each[changed] for each in rounds) / sum(each[plain] for each in rounds)
    print(f"  real saving of the {top['kind']} remedy: {total:.1%} ({savings})")
    if options.test:
        result = subprocess.run(options.test, shell=True, cwd=changed.folder, capture_output=True, text=True)
        print(
            "  tests pass"
            if result.returncode == 0
            else f"  TESTS FAIL\n{result.stdout[-2000:]}{result.stderr[-2000:]}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--option", action="append", default=[], help="for CMake or make")
    parser.add_argument("--test", help="a shell command")
    parser.add_argument("--budget", help="for the trials")
    parser.add_argument("--compilers", nargs="+", default=["clang-19", "gcc"])
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    describe_machine()
    for compiler in options.compilers:
        with tempfile.TemporaryDirectory() as scratch:
            compare(options, compiler, Path(scratch))


if __name__ == "__main__":
    main()
