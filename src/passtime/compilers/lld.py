from passtime.compilers.record import Compiler, TrialJob

COMPILER = Compiler(
    "lld",
    waits=("LTO",),
    untimed={"unread flags": "some flags came from a pipe, so timing might have changed the output."},
    # Any file will do as raw data, and every lld has every target.
    trial=TrialJob(r"ld\.lld", (), ("-m", "elf_x86_64", "-r", "-b", "binary")),
)
