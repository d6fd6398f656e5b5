import os
from pathlib import Path

import pytest

from passtime.analysis.decisions.replay import Replay

from support.running import need, run, write
from support.steps import needs, recorded

pytestmark = [pytest.mark.usefixtures("folder"), pytest.mark.slow]


def package(name, dependencies="", more=""):
    lines = "".join(f'{each} = {{ path = "../{each}" }}\n' for each in dependencies.split())
    head = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}\n'
    write(f"{name}/Cargo.toml", f"{head}[dependencies]\n{lines}")


@pytest.fixture(autouse=True)
def workspace(folder):
    need("rustc")
    write("Cargo.toml", '[workspace]\nmembers = ["app"]\nresolver = "2"')
    package("app", "mid")
    package("mid", "base-sys derive")
    package("base-sys", more='links = "base"')
    package("derive", more="[lib]\nproc-macro = true")
    for name in ("mid", "base-sys", "derive"):
        write(f"{name}/src/lib.rs", "")
    for name in ("app/src/main.rs", "mid/build.rs", "base-sys/build.rs"):
        write(name, "fn main() {}")


def test_crates_follow_their_dependencies_and_build_scripts_and_a_rebuild_has_only_its_own():
    assert run(need("cargo"), "build", "--offline", "-j2").status == 0
    profile = recorded()
    assert needs(profile) == {
        "derive": set(),
        "base-sys build script": set(),
        "base-sys build script (run)": {"base-sys build script"},
        "base_sys": {"base-sys build script (run)"},
        "mid build script": set(),
        "mid build script (run)": {"mid build script", "base-sys build script (run)"},
        "mid": {"base_sys (metadata)", "derive", "mid build script (run)"},
        "app": {"mid", "base_sys", "derive"},
    }
    by_name = {process.step.name: process for process in profile.processes if process.step}
    base = by_name["base_sys"]
    assert base.start_ns < base.start_ns + base.step.metadata_ns <= by_name["mid"].start_ns
    assert Replay(profile).dependencies.kind == "real"

    Path("mid/src/lib.rs").write_text("pub fn new() {}")
    run("cargo", "build", "--offline")
    assert needs(recorded()) == {
        "mid build script (run)": set(),
        "mid": {"mid build script (run)"},
        "app": {"mid"},
    }


def test_cargo_check_is_not_pipelined_and_a_wrapper_of_rustc_hides_nothing():
    write("wrapper", '#!/bin/sh\n"$@"\n').chmod(0o755)
    run(need("cargo"), "check", "--offline", env={"RUSTC_WRAPPER": os.path.abspath("wrapper")})
    assert needs(recorded())["mid"] == {"base_sys", "derive", "mid build script (run)"}
