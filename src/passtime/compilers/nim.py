from passtime.compilers.record import ByHand, Compiler

COMPILER = Compiler(
    "nim",
    by_hand=ByHand(
        "nim",
        "Nim has timers only for --ic:on, and only if it was itself built with -d:icBNodeProf",
        "set NIM_IC_BNODE_PROF=$PWD/timers.txt",
        "timers.txt",
    ),
)
