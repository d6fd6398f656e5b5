from passtime.compilers.record import Compiler

COMPILER = Compiler(
    "tsc",
    programs="tsc.*|tsgo|node.*",
    missing_subjects={
        "file": "tsc names its files under --generateTrace.",
        "project": "tsc names its projects under --build --verbose, and under --generateTrace.",
    },
)
