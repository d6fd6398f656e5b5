from passtime.compilers.record import Compiler, TrialJob

COMPILER = Compiler(
    "rustc",
    waits=(
        *("run_linker", "codegen_crate", "finish_ongoing_codegen", "join_worker_thread"),
        *("LLVM_passes", "LLVM_thinlto"),
    ),
    # A self-profile has queries at the top, and -Z time-passes the activities inside them. The stated totals
    # of the latter, for LLVM's threads, run beside `finish_ongoing_codegen`.
    front_end=(
        *("parse_crate", "crate_injection", "macro_expand_crate", "configure_and_expand"),
        *("resolver_for_lowering*", "resolve_crate", "AST_validation", "maybe_*", "*_feature_checking"),
        *("early_lint_checks", "hir_crate", "analysis", "misc_checking_*", "type_check_crate", "MIR_*"),
        *("layout_testing", "abi_testing", "generate_crate_metadata"),
        # With -Z threads, these begin on threads of their own.
        *("typeck", "mir_*", "check_*", "lint_mod"),
    ),
    back_end=(
        *("codegen_crate", "codegen_module*", "codegen_copy_*", "compile_codegen_unit", "LLVM_*"),
        *("target_machine_factory*", "finish_ongoing_codegen"),
    ),
    missing_subjects={
        "macro": "rustc times only procedural macros, under `passtime run` or -Z self-profile-events=args.",
        "function": "rustc names functions only where it generates code. Try `passtime run --llvm-passes`.",
    },
    subject_notes={
        "macro": "A macro's time is its expansion, without the compiling of what it expands to.",
        "function": "A Rust function's count is its instances. Its time is the generating of their LLVM IR, "
        "and with `run --llvm-passes` its optimising too.",
    },
    untimed={
        "own profile": "it was given -Z self-profile already. `passtime report` reads those files.",
        "refused": "it did not accept -Z self-profile. passtime needs rustc 1.80 or later.",
    },
    trial=TrialJob("rustc", (1, 80), ("--crate-type=lib", "--emit=obj"), "trial.rs", "pub fn f() {}\n"),
)
