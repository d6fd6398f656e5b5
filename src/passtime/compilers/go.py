from passtime.compilers.record import Compiler

COMPILER = Compiler(
    "go",
    programs="go|compile|other processes",
    front_end=("fe",),
    back_end=("be",),
    unfollowed="Go's tools load no library. Give go -gcflags=all=-bench=FILE, and passtime --collect FILE",
)
