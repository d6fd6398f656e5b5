"""The page of a huge build against the demo's: its size, the time to make it, and the time to open it.

python benchmarks/html_page.py [--rounds N] [--demo PROFILE]

The huge build is made up: 16 jobs at a time, and 100 subjects of its own in each process.
"""

import argparse
import random
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from measuring import EXAMPLES, PASSTIME, describe_machine, interleave, ratio, usage_of
from playwright.sync_api import Browser, sync_playwright

from passtime.model.process import Process, Run, Source
from passtime.model.profile import Profile
from passtime.readers.building.tally import Tally

PROCESSES, SUBJECTS_EACH, JOBS = 5_000, 100, 16
KINDS = ("function", "template", "function", "template", "header")

READY = """
    window.ready = new Promise((done) => new MutationObserver(() => {
        if (document.documentElement.hasAttribute("data-ready"))
            requestAnimationFrame(() => setTimeout(() => done(performance.now())));
    }).observe(document, { subtree: true, attributeFilter: ["data-ready"] }));
"""
"""Milliseconds from the start of navigation until the first view's chart has been painted."""


def huge_build(processes: int) -> Profile:
    chooser, profile = random.Random(0), Profile(runs=[Run("huge", ("ninja",))])
    paths = [["Compile", f"Stage{n % 3}", f"Group{n % 30}", f"Pass{n}"] for n in range(300)]
    nodes = [Tally(profile.names).call_node("cc", path) for path in paths]
    source, slots = Source("passtime", "wall", 1, nested=True), [0] * JOBS
    for pid in range(processes):
        tally, total_ns = Tally(profile.names), 0
        for number in range(SUBJECTS_EACH):
            kind, ns = KINDS[number % len(KINDS)], int(chooser.lognormvariate(15, 1.5))
            word = chooser.randbytes(12).hex()
            name = f"/src/{word}.h" if kind == "header" else f"lib::Table{number}<std::pair<T{word}, int>>"
            subject = tally.subject_node(kind, name)
            tally.add_subject(subject, ns if kind == "header" else 0, 1)
            if kind != "header":
                tally.add(chooser.choice(nodes), ns, 1, subject_node=subject)
                total_ns += ns
        start_ns = min(slots)
        slots[slots.index(start_ns)] += total_ns
        times = {"start_ns": start_ns, "end_ns": start_ns + total_ns, "cpu_ns": total_ns}
        names = {"program": "cc", "file": f"/src/unit{pid}.cc", "id": str(pid), "pid": pid}
        process = Process(source=source, run=0, unattributed_ns=0, **times, **names)
        profile.processes.append(tally.fill(process))
    return profile


def demo_build(folder: Path) -> Path:
    shutil.copytree(EXAMPLES / "cython_build", folder)
    build = [sys.executable, "setup.py", "--quiet", "build_ext", "-j2"]
    usage_of(["env", "CFLAGS=-O0", *PASSTIME, "run", "--", *build], folder)
    return folder / "profile.passtime"


def ready_ms(browser: Browser, address: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(READY)
        page.goto(address)
        return page.evaluate("window.ready")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--demo", type=Path, help="a profile of the demo, to save building it")
    options = parser.parse_args()

    describe_machine()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        profiles = {"demo": options.demo or demo_build(folder / "build")}
        for name, processes in (("quarter", PROCESSES // 4), ("huge", PROCESSES)):
            profiles[name] = folder / f"{name}.passtime"
            huge_build(processes).save(profiles[name])
        print(f"huge: {PROCESSES:,} processes and {PROCESSES * SUBJECTS_EACH:,} subjects")
        pages = {name: folder / f"{name}.html" for name in profiles}
        for name, page in pages.items():
            used = usage_of([*PASSTIME, "report", profiles[name], "--format", "html", "-o", page])
            print(f"{name:8} {page.stat().st_size / 1e6:5.2f} MB, made in {used.cpu:.1f} s of CPU time")

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        addresses = {name: pages[name].as_uri() for name in ("demo", "huge")}
        addresses["huge, at its timeline"] = addresses["huge"] + "#processes"
        contenders = {name: partial(ready_ms, browser, address) for name, address in addresses.items()}
        with browser.new_context(java_script_enabled=False) as context:
            reader = context.new_page()
            reader.goto(addresses["huge"])
            print(reader.inner_text("#left-out"))
        results = interleave(contenders, options.rounds)
    for name, times in results.items():
        against = "" if name == "demo" else f", {ratio(times, results['demo'])} times the demo's"
        print(f"{name}: ready in {median(times):,.0f} ms{against}")


if __name__ == "__main__":
    main()
