"""The families of Go, GHC and tsc. Each fills in a draft of cases.py."""

_GO_FLAGS = [
    *("-v", "-p 1", "-tags x", "-gcflags=-m", "'-gcflags=-N -l'", "-ldflags=-s", "-buildvcs=false"),
    *('-toolexec "$PWD/wrapper.sh"', '--toolexec="$PWD/wrapper.sh"', '-gcflags=-bench="$PWD/phases"'),
]
_GO_VARIABLES = ["GOFLAGS=-gcflags=-m", 'GOFLAGS="-v -toolexec=$PWD/wrapper.sh"', "GOMAXPROCS=1"]
_GHC_FLAGS = [
    *("-O", "-O2", "-Wall", "-Wall -Werror", "-v0", "-v2", "-ddump-timings", "-ddump-simpl-stats"),
    *("-ddump-hi -ddump-to-file", "-ddump-timings -ddump-to-file", "-outputdir sub", "-fno-code"),
]
_TSC_FLAGS = [
    *("--declaration", "--sourceMap", "--noEmit", "--pretty", "--listFiles", "--outDir sub", "--showConfig"),
    *("--extendedDiagnostics", "--diagnostics", "--incremental --tsBuildInfoFile info"),
]


def go(draft):
    draft.program = "go"
    draft.before.append('export GOCACHE="$PWD.cache" LOG="$PWD.log"')
    draft.flags = [draft.pick(["build", "build", "build -o made", "run"]), *draft.some(_GO_FLAGS, 3)]
    draft.inputs = draft.pick(["good.go", "good.go", "library.go", "fails.go"])
    draft.vary_environment(_GO_VARIABLES)


def ghc(draft):
    draft.program = "ghc"
    draft.flags = draft.some(_GHC_FLAGS, 3)
    draft.inputs = draft.pick(
        ["-c Good.hs", "Good.hs Uses.hs", "-j2 Good.hs Uses.hs", "Fails.hs", "Splices.hs"]
    )
    draft.vary_environment()


def tsc(draft):
    draft.program = "tsc"
    draft.flags = ["--lib es5 --skipLibCheck", *draft.some(_TSC_FLAGS, 3)]
    draft.inputs = draft.pick(["good.ts", "good.ts", "fails.ts", "good.ts fails.ts"])
    draft.vary_environment(["NODE_OPTIONS=--stack-trace-limit=5"])
