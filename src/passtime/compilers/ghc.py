from passtime.compilers.record import Compiler, TrialJob

COMPILER = Compiler(
    "ghc",
    table_reader="ghc_timings",
    excess_warning=(
        "Under ghc -j, each pass's time includes that of the other threads. All were scaled alike to fit the "
        "CPU time, so their shares are rough. Build with -j1 for exact ones."
    ),
    trial=TrialJob("ghc", (8, 10), ("-c",), "Trial.hs", "module Trial where\ntwice x = x + x :: Int\n"),
)
