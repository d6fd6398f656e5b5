from passtime.compilers.record import ByHand, Compiler, TrialJob

COMPILER = Compiler(
    "go",
    table_reader="go_bench",
    programs="go|compile|other processes",
    front_end=("fe",),
    back_end=("be",),
    unfollowed="go loads no library, so its row includes the programs and tests that it has run",
    by_hand=ByHand(
        "go",
        "`run` attaches to go build, install, run, test and vet, but not under -x or -n, nor if a static "
        "program starts them",
        "give go -gcflags=all=-bench=$PWD/phases.txt",
        "phases.txt",
    ),
    # The comment keeps the build cache from answering.
    trial=TrialJob(
        "go",
        (1, 19),
        ("build",),
        "trial.go",
        "package trial\n\n// FOLDER\nfunc Twice(x int) int { return 2 * x }\n",
        version_flag="version",
    ),
)
