from passtime.compilers.record import Compiler, Precompiling, TrialJob

COMPILER = Compiler(
    "gcc",
    table_reader="gcc",
    subject_reader="gcc_samples",
    front_end=("phase parsing", "phase lang. deferred", "phase late parsing cleanups"),
    back_end=("phase opt and generate", "phase last asm", "phase stream in", "phase stream out"),
    ends_have_stated_totals=True,
    untimed={"modules": "its timers can crash on C++ modules, and it could not have been repeated."},
    timer_cost_warning=(
        "GCC's own timers take about {share:.0%} of its time, which distorts the shares: passes that start "
        "and stop most often, such as name lookup and parsing, look more expensive than they are."
    ),
    debug_passes=("symout",),
    tracking_passes=("variable tracking", "var-tracking dataflow", "var-tracking emit"),
    precompiling=Precompiling(saved=1.0, load=0.2, build=3.0),
    repeated_share=0.22,
    compiles_c=True,
    runs_assembler=True,
    trial=TrialJob(r"(\w+-){2,3}gcc|gcc", (12,), ("-O1", "-c")),
)
