from passtime.compilers.record import Compiler

COMPILER = Compiler(
    "go",
    front_end=("fe",),
    back_end=("be",),
    unfollowed="Go's tools load no library. Give `passtime report` the FILE of -gcflags=all=-bench=FILE",
)
