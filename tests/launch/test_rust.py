import os
import subprocess

import pytest

from support.native import leaves_no_mark, rows
from support.running import need, run, write

pytestmark = pytest.mark.usefixtures("folder")

MAIN = 'fn main() { let unused = 1; println!("{:?}", option_env!("RUSTC_BOOTSTRAP")); }'
WORKSPACE = {
    "Cargo.toml": '[workspace]\nmembers = ["app", "words"]\nresolver = "2"',
    "words/Cargo.toml": '[package]\nname = "words"\nversion = "0.1.0"\nedition = "2021"',
    "words/src/lib.rs": "pub fn count(text: &str) -> usize { text.split(' ').count() }",
    "app/Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
    '[dependencies]\nwords = { path = "../words" }',
    "app/src/main.rs": 'fn main() { let unused = 1; println!("{}", words::count("a b")); }',
}


def test_rustc_is_timed_and_its_output_does_not_change():
    need("rustc")
    ran = leaves_no_mark(
        "rustc -O -g main.rs && ./main && rustc --crate-type rlib main.rs", {"main.rs": MAIN}
    )
    assert ran.stdout == "None\n"
    assert rows(ran, "rustc")["typeck"]["flat_ns"] > 0
    assert rows(ran, "rustc")["run_linker"]["flat_ns"] == 0 < ran.json["waiting_ns"]


def test_a_stable_rustc_still_refuses_unstable_features_and_options():
    need("rustc")
    sources = {"probe.rs": "#![feature(never_type)]", "main.rs": MAIN}
    ran = leaves_no_mark("rustc --crate-type lib probe.rs; rustc -Z time-passes main.rs; rustc -vV", sources)
    assert "E0554" in ran.stderr
    assert "only accepted on the nightly" in ran.stderr


def test_a_cargo_workspace_is_profiled_and_a_later_build_is_fresh_and_quiet():
    for name, text in WORKSPACE.items():
        write(name, text)
    need("rustc")
    command = [need("cargo"), "build", "--offline"]
    ran = run(*command)
    assert (ran.status, ran.warnings) == (0, [])
    assert {"app/src/main.rs", "words/src/lib.rs"} <= set(ran.subjects("file"))
    later = subprocess.run(command, capture_output=True, text=True, env=os.environ)
    assert "Compiling" not in later.stderr
    assert ran.stderr.count("warning: unused") == later.stderr.count("warning: unused") == 1
    assert "profile" not in later.stderr.replace("`dev` profile", "")


def test_an_incremental_build_counts_the_functions_that_it_checked_and_not_their_hashing_or_loading():
    def checked(last):
        """`last` is the body of the last function. It comes last so that no other function moves."""
        functions = "".join(f"pub fn f{n}(x: u32) -> u32 {{ x ^ {n} }}\n" for n in range(9))
        write("ten.rs", functions + f"pub fn last(x: u32) -> u32 {{ {last} }}\n")
        return run(need("rustc"), "--crate-type=lib", "-Cincremental=cache", "ten.rs").counts["typeck"]

    assert [checked("x"), checked("!x")] == [10, 1]


def test_front_end_and_back_end_include_rustcs():
    write("words.rs", WORKSPACE["words/src/lib.rs"])
    checked = run(need("rustc"), "--crate-type=lib", "--emit=metadata", "words.rs").json
    assert checked["frontend_ns"] > 10 * checked["backend_ns"]
    ran = run("rustc", "--crate-type=lib", "-O", "words.rs")
    assert ran.json["frontend_ns"] > ran.passes["typeck"]["cumulative_ns"]
    assert ran.json["backend_ns"] > ran.passes["LLVM_module_codegen"]["cumulative_ns"]
    assert ran.json["frontend_ns"] + ran.json["backend_ns"] <= ran.json["work_ns"]
