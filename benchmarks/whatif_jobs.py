"""How well `whatif --jobs` foretells a build at -j1 from a profile at -j2, and the reverse.

    python benchmarks/whatif_jobs.py --googletest /usr/src/googletest [--cargo FOLDER] [--rounds N]

Each prediction is compared with the build under `run`, which shows the error of the model, and with the plain
build, which adds the cost of profiling. It takes two idle cores. Figures are medians over the rounds.
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from measuring import PASSTIME, describe_machine, usage_of

OTHER_JOBS = {1: 2, 2: 1}


def ask(folder: Path, command: str, *options: str) -> dict:
    words = [*PASSTIME, command, "profile.passtime", *options, "--format", "json"]
    return json.loads(subprocess.check_output(words, cwd=folder))


def compare(name: str, folder: Path, clean: list[str], build: list[str], rounds: int) -> None:
    seconds: dict[tuple[str, int], list[float]] = defaultdict(list)
    builds = [(jobs, is_profiled) for jobs in OTHER_JOBS for is_profiled in (False, True)]
    shuffler, kinds, queued = random.Random(0), set(), []
    for _ in range(rounds):
        for jobs, is_profiled in shuffler.sample(builds, len(builds)):
            usage_of(clean, folder)
            if not is_profiled:
                seconds["plain", jobs].append(usage_of([*build, f"-j{jobs}"], folder).wall)
                continue
            usage_of([*PASSTIME, "run", "--", *build, f"-j{jobs}"], folder)
            other, report = OTHER_JOBS[jobs], ask(folder, "report")
            result = ask(folder, "whatif", f"--jobs={other}")
            seconds["profiled", jobs].append(result["wall_ns"] / 1e9)
            seconds["predicted", other].append(result["with_jobs"]["wall_ns"] / 1e9)
            kinds.add(result["dependencies"]["kind"])
            queued.append(report["queued_ns"] / report["work_ns"])
    print(f"{name}: dependencies {', '.join(kinds)}; waits for a core were {median(queued):.0%} of work")
    for jobs, other in OTHER_JOBS.items():
        predicted, profiled, plain = (
            median(seconds[key, jobs]) for key in ("predicted", "profiled", "plain")
        )
        print(
            f"  -j{jobs} from -j{other}: predicted {predicted:.2f} s;",
            f"under run {profiled:.2f} s ({predicted / profiled - 1:+.1%});",
            f"plain {plain:.2f} s ({predicted / plain - 1:+.1%})",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--googletest", type=Path, help="its sources, or those of another CMake project")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--cargo", type=Path, help="a cargo workspace that builds offline")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        for tool, generator in (
            {"ninja": "Ninja", "make": "Unix Makefiles"}.items() if options.googletest else ()
        ):
            folder, compiler = Path(temporary, tool), f"-DCMAKE_CXX_COMPILER={shutil.which(options.compiler)}"
            usage_of(["cmake", "-G", generator, "-S", options.googletest, "-B", folder, compiler])
            compare(tool, folder, [tool, "clean"], [tool], options.rounds)
        if options.cargo:
            folder = Path(shutil.copytree(options.cargo, f"{temporary}/cargo"))
            usage_of(["cargo", "check", "--offline"], folder)  # brings rustc and the sources into memory
            compare("cargo", folder, ["cargo", "clean"], ["cargo", "build", "--offline"], options.rounds)


if __name__ == "__main__":
    main()
