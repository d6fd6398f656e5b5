"""Crates, macros and functions under `run`."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.native import leaves_no_mark
from support.running import MS, by_name, need, passtime, report, run, write

pytestmark = pytest.mark.usefixtures("folder")

MACROS = """
    extern crate proc_macro;
    use proc_macro::TokenStream;
    fn sleep(ms: u64) { std::thread::sleep(std::time::Duration::from_millis(ms)); }
    #[proc_macro_derive(Slow)]
    pub fn slow(_: TokenStream) -> TokenStream { sleep(100); TokenStream::new() }
    #[proc_macro_attribute]
    pub fn marked(_: TokenStream, item: TokenStream) -> TokenStream { sleep(60); item }
    #[proc_macro]
    pub fn quick(_: TokenStream) -> TokenStream { "1".parse().unwrap() }
"""
USES_MACROS = """
    #[derive(macros::Slow)] pub struct A;
    #[derive(macros::Slow)] pub struct B;
    #[derive(macros::Slow)] pub struct C;
    #[macros::marked] fn main() { let unused = macros::quick!() + macros::quick!(); }
"""
BUILD_SCRIPT = """
    fn main() {
        let object = format!("{}/z.o", std::env::var("OUT_DIR").unwrap());
        let status = std::process::Command::new("gcc").args(["-c", "z.c", "-o", &object]).status();
        assert!(status.unwrap().success());
    }
"""


def package(name, rest=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{rest}'


WORKSPACE = {
    "Cargo.toml": '[workspace]\nmembers = ["my-app", "macros", "z-sys"]\nresolver = "2"',
    "macros/Cargo.toml": package("macros", "[lib]\nproc-macro = true"),
    "macros/src/lib.rs": MACROS,
    "z-sys/Cargo.toml": package("z-sys", '[lib]\nname = "zed"'),
    "z-sys/build.rs": BUILD_SCRIPT,
    "z-sys/z.c": "int z(void) { return 26; }",
    "z-sys/src/lib.rs": "",
    "my-app/Cargo.toml": package("my-app", '[dependencies]\nmacros = { path = "../macros" }'),
    "my-app/build.rs": "fn main() {}",
    "my-app/src/main.rs": USES_MACROS,
}

STEPS = "".join(f"let v = if v.clone() == x {{ v }} else {{ pick(v, x.clone(), {n}) }};" for n in range(150))
GENERICS = f"""
    #[inline(never)]
    fn pick<T>(a: T, b: T, n: u8) -> T {{ if std::hint::black_box(n) > 9 {{ a }} else {{ b }} }}
    #[inline(never)] fn large<T: Clone + PartialEq>(x: T) -> T {{ let v = x.clone(); {STEPS} v }}
    struct Holder<T>(Vec<T>);
    impl<T> Drop for Holder<T> {{ #[inline(never)] fn drop(&mut self) {{ self.0.clear() }} }}
    pub fn plain() -> usize {{
        let _ = (Holder(vec![1u8]), Holder(vec![String::new()]), pick('a', 'b', 0), pick((), (), 0));
        large(1u8) as usize + large(2u16) as usize + large(3u32) as usize + large(String::new()).len()
    }}
"""


@pytest.mark.slow
def test_a_workspace_is_told_by_crate_and_by_macro():
    for name, text in WORKSPACE.items():
        write(name, text)
    need("rustc"), need("gcc")
    ran = run(need("cargo"), "build", "--offline")
    assert (ran.status, ran.warnings) == (0, [])

    crates, processes = ran.subjects("crate"), ran.json["processes"]
    assert set(crates) == {"my_app", "macros", "zed"}
    of_file = {row["file"]: row["crate"] for row in processes}
    assert [of_file[f"z-sys/{name}"] for name in ("build.rs", "z.c", "src/lib.rs")] == ["zed"] * 3
    assert of_file["my-app/build.rs"] == of_file["my-app/src/main.rs"] == "my_app"
    scripts = [row["crate"] for row in processes if row["program"] == "build-script-build"]
    assert sorted(scripts) == ["my_app", "zed"]
    assert "build-script-build (zed)" in passtime("report", ran.path, "--view=processes", "--top=0").stdout
    # What is left is cargo, and its questions to rustc.
    assert {row["program"] for row in processes if row["crate"] is None} <= {"cargo", "rustc"}
    assert not any(row["file"] for row in processes if row["crate"] is None)

    work_ns = sum(row["work_ns"] for row in processes if row["crate"] == "zed")
    selected = report(ran.path, "--subject", "crate=zed", "--by", "file")
    assert crates["zed"]["flat_ns"] == selected["selected_ns"] == work_ns
    assert "z-sys/z.c" in by_name(selected["subjects"]) and {"gcc", "rustc"} <= {
        row["tool"] for row in selected["passes"]
    }
    removed = passtime("whatif", ran.path, "--remove-subject", "crate=zed", "--format", "json")
    assert json.loads(removed.stdout)["work_saved_ns"] == work_ns

    macros = ran.subjects("macro")
    assert [(name, row["count"]) for name, row in macros.items()] == [
        ("#[derive(macros::Slow)]", 3),
        ("#[macros::marked]", 1),
        ("macros::quick!", 2),
    ]
    assert macros["#[derive(macros::Slow)]"]["flat_ns"] > 290 * MS
    users = report(ran.path, "--subject", "macro=*Slow*", "--by", "crate")["subjects"]
    assert [row["name"] for row in users] == ["my_app"]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--llvm-passes"]])
def test_naming_macros_and_functions_changes_no_output(flags):
    need("rustc")
    script = """
        rustc --crate-type proc-macro macros.rs &&
        rustc -g --edition 2021 --extern macros=libmacros.so main.rs &&
        rustc -O -g --crate-type lib --emit=link,llvm-ir,metadata generics.rs
    """
    sources = {"macros.rs": MACROS, "main.rs": USES_MACROS, "generics.rs": GENERICS}
    ran = leaves_no_mark(script, sources, flags=flags)
    assert "unused variable" in ran.stderr
    assert set(ran.subjects("crate")) == {"macros", "main", "generics"}


def test_a_wrapper_that_was_started_for_one_crate_does_not_keep_the_next():
    write("b.rs", "")
    compile_b = f"CARGO_CRATE_NAME=b {need('rustc')} --crate-type=lib --emit=metadata b.rs; true"
    ran = run("sh", "-c", compile_b, env={"CARGO_PKG_NAME": "a", "CARGO_CRATE_NAME": "a"})
    assert {(row["file"], row["crate"]) for row in ran.json["processes"]} == {(None, "a"), ("b.rs", "b")}


def compiled(*options, flags=()):
    write("g.rs", GENERICS)
    ran = run(need("rustc"), "--crate-type=lib", *options, "g.rs", flags=flags)
    assert (ran.status, ran.warnings) == (0, [])
    return ran


def defined(*options):
    """The functions of the crate's IR before any pass, by the name that rustc writes above each."""
    options = (*options, "--emit=llvm-ir", "-Cno-prepopulate-passes", "-Ccodegen-units=1")
    subprocess.run(["rustc", "--crate-type=lib", *options, "g.rs"], check=True)
    ir = Path("g.ll").read_text()
    names = re.findall(r"^; (.*)\n(?:; Function Attrs.*\n)?define ", ir, re.MULTILINE)
    assert len(names) == ir.count("\ndefine ")
    return Counter(names)


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("options", "flags"), [([], []), (["-O"], []), (["-Cincremental=cache"], []), (["-O"], ["--llvm-passes"])]
)
def test_a_functions_count_is_its_definitions_in_the_ir(options, flags):
    functions = compiled(*options, flags=flags).subjects("function")
    counts = {name: row["count"] for name, row in functions.items() if row["count"]}
    assert counts == defined(*(option for option in options if "incremental" not in option))


@pytest.mark.parametrize(
    ("options", "large", "pick", "drop"),
    [
        ([], "g::large", "g::pick", "<g::Holder<T> as core::ops::drop::Drop>::drop"),
        (
            ["-Csymbol-mangling-version=v0"],
            "g::large::<$>",
            "g::pick::<$>",
            "<g::Holder<$> as core::ops::drop::Drop>::drop",
        ),
    ],
    ids=["legacy", "v0"],
)
def test_a_large_generic_function_leads_the_sets_with_its_instances(options, large, pick, drop):
    sets = compiled(*options).subjects("function-set")
    assert next(iter(sets)) == large
    assert [sets[name]["count"] for name in (large, pick, drop)] == [4, 6, 2]
    assert "g::plain" not in sets


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["-Csymbol-mangling-version=v0"]], ids=["legacy", "v0"])
def test_llvms_passes_join_the_same_functions_under_the_flag_that_the_report_names(options):
    def passes_of_large(ran):
        return by_name(report(ran.path, "--subject", "function-set=g::large*")["passes"])

    ran = compiled("-O", *options)
    assert "--llvm-passes" in passtime("report", ran.path, "--by", "function-set").stdout
    assert "InstCombinePass" not in passes_of_large(ran)
    ran = compiled("-O", *options, flags=["--llvm-passes"])
    assert {"codegen_module", "InstCombinePass"} <= set(passes_of_large(ran))
    assert next(iter(ran.subjects("function-set").values()))["count"] == 4
    assert not [name for name in ran.subjects("function") if "::" not in name]


def test_a_self_profile_of_ones_own_has_its_crate_and_the_instances_that_llvm_saw(monkeypatch):
    write("g.rs", GENERICS)
    monkeypatch.setenv("RUSTC_BOOTSTRAP", "1")
    events = ["-Zself-profile=out", "-Zself-profile-events=default,args,llvm"]
    subprocess.run([need("rustc"), "--crate-type=lib", "--crate-name", "mine", *events, "g.rs"], check=True)
    assert [row["name"] for row in report("out", "--by", "crate")["subjects"]] == ["mine"]
    sets = report("out", "--by", "function-set")["subjects"]
    assert [row["count"] for row in sets if row["name"].startswith("mine::pick")] == [6]


def test_a_check_says_why_it_has_no_functions_or_macros():
    ran = compiled("--emit=metadata")
    for kind, reason in [("function-set", "where it generates code"), ("macro", "only procedural macros")]:
        result = passtime("report", ran.path, "--by", kind)
        assert result.returncode == 2 and reason in result.stderr
