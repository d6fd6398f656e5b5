from passtime.compilers.record import Compiler, Precompiling, TrialJob

COMPILER = Compiler(
    "clang",
    include_reader="clang_includes",
    # As its trace names them, then its time report as text, and then as JSON.
    front_end=("Frontend", "Front end", "LLVM IR generation", "clang.frontend", "clang.irgen"),
    back_end=(
        *("Backend", "Code Generation Time", "Optimizer", "Machine code generation"),
        *("clang.optimizer", "clang.codegen"),
    ),
    both_ends=("Clang front-end timer",),
    ends_have_stated_totals=True,
    debug_flag="-g",
    debug_passes=(
        "CodeGenPasses",  # its flat time is mostly the writing of DWARF
        "DebugType",
        "DebugFunction",
        "DebugGlobalVariable",
        "DebugConstGlobalVariable",
        "Live DEBUG_VALUE analysis",
    ),
    precompiling=Precompiling(
        saved=1.08, load=0.07, build=1.3, flags=("-fpch-instantiate-templates",), suffix=".pch"
    ),
    compiles_c=True,
    generating_passes=("PerformPendingInstantiations", "CodeGen Function", "Backend"),
    repeated_share=0.5,
    trial=TrialJob("clang", (14,), ("-O1", "-c")),
)
