from passtime.compilers.record import ByHand, Compiler, TrialJob

COMPILER = Compiler(
    "tsc",
    table_reader="tsc_measures",
    programs="tsc.*|tsgo|node.*",
    missing_subjects={
        "file": "tsc names its files under --generateTrace.",
        "project": "tsc names its projects under --build --verbose, and under --generateTrace.",
    },
    by_hand=ByHand(
        "tsc|tsgo",
        "`run` attaches to tsc 5 and 6, but not under --watch or --generateTrace",
        "give tsc --extendedDiagnostics",
        "stdout",
    ),
    trial=TrialJob(
        "tsc", (5,), ("--lib", "es5"), "trial.ts", "let two: number = 2;\n", output_flag="--outDir"
    ),
)
