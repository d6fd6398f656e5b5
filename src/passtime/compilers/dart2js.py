from passtime.compilers.record import ByHand, Compiler

COMPILER = Compiler(
    "dart2js",
    programs="dart.*",
    by_hand=ByHand(
        "dart.*", "`run` cannot attach to dart2js", "give `dart compile js` the flag --verbose", "stdout"
    ),
)
