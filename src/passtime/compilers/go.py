from passtime.compilers.record import Compiler

COMPILER = Compiler("go", front_end=("fe",), back_end=("be",))
