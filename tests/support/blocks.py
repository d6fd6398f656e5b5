"""Block counts as a profile stores them, and SanitizerCoverage as an oracle for them."""

import re
import subprocess
from array import array
from pathlib import Path

import passtime
from passtime.blocks.clang.instrumenting import instrument
from passtime.blocks.llvm.rewriting import Rewriter

from support.running import need, write

PROGRAMS = Path(__file__).parents[1] / "blocks" / "programs"

_ORACLE = """
    #include <fcntl.h>
    #include <sys/mman.h>
    static long *hits;
    void hit(long block) {
        if (!hits) hits = mmap(0, %d, PROT_READ | PROT_WRITE, MAP_SHARED, open("hits", O_RDWR), 0);
        __atomic_fetch_add(&hits[block], 1, __ATOMIC_RELAXED);
    }
    void __sanitizer_cov_trace_pc_guard_init(void *from, void *to) {}
"""
_SANCOV = [
    "-passes=sancov-module",
    "-sanitizer-coverage-level=2",
    "-sanitizer-coverage-trace-pc-guard",
    "-sanitizer-coverage-prune-blocks=0",
]


def functions(profile="profile.passtime"):
    profile = profile if isinstance(profile, passtime.Profile) else passtime.load(profile)
    return [f for process in profile.processes if process.blocks for f in process.blocks.functions]


def counts(profile="profile.passtime"):
    return {(f.name, block.label): block.count for f in functions(profile) for block in f.blocks}


class Oracle:
    """Builds `./program` with SanitizerCoverage's callbacks on top of passtime's counters."""

    def __init__(self, monkeypatch, compiler, arguments, placement="tree"):
        need("opt-19")
        self.blocks = []
        rewrite = Rewriter.rewrite
        monkeypatch.setattr(
            Rewriter, "rewrite", lambda *given: self._add_callbacks(rewrite(*given), given[1])
        )
        write("oracle.c", _ORACLE % (1 << 20))
        subprocess.run(["gcc", "-O2", "-c", "oracle.c"], check=True)
        Path("hits").write_bytes(bytes(1 << 20))
        assert instrument([need(compiler), *map(str, arguments), "oracle.o", "-o", "program"], placement) == 0

    def _add_callbacks(self, text, counters):
        declaration = f"{counters} = external global i64"
        covered = subprocess.check_output(
            [need("opt-19"), "-S", *_SANCOV], input=f"{text}\n{declaration}", text=True
        )
        lines, function, label = ["declare void @hit(i64)"], None, None
        for line in covered.replace(declaration, "").splitlines():
            if line.startswith("define"):
                function, label = re.search(r"@([^(]+)\(", line)[1], "entry"
            elif found := re.match(r"([\w.$-]+):", line):
                label = found[1]
            elif "call void @__sanitizer_cov_trace_pc_guard(" in line:
                if function == "bare" or label.startswith("passtime."):
                    continue
                line = f"  call void @hit(i64 {len(self.blocks)})"
                self.blocks.append((function, label))
            lines.append(line)
        head = [line for line in lines if line.startswith(("target ", "source_filename"))]
        return "\n".join(head + [line for line in lines if line not in head])

    def counts(self):
        return dict(zip(self.blocks, array("q", Path("hits").read_bytes()), strict=False))
