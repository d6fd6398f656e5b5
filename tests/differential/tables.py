"""What command lines are made of. To try another flag, add it to a table.

A table's entries are separated by semicolons or line ends. One that is there twice is drawn twice as often.
"""


def _entries(text):
    return [entry.strip() for line in text.splitlines() for entry in line.split(";") if entry.strip()]


C_SOURCES = _entries("""
    good.c; good.c; good.c; good.c; good.c; good.c; good.c; good.c; good.c; good.cpp; good.cpp; good.cpp
    frame.c; warns.c; system.c; 'sp ace é.c'; warns.c; warns.c; frame.c; late-warning.c; fails.c; fails.cpp
    bad-asm.c; no-header.c; undefined.c
""")
CRASHING_SOURCES = ["crashes.c", "aborts.c"]
ACTIONS = _entries("""
    -c; -c; -c; -c; -c; -c; -c; -c; -c -o out.o; -o app; -c -o out.o; -c -o out.o; -c -o sub/out.x.o
    -c -o -; -S; -S -o -; -fsyntax-only; -E; -o app; -o app; -shared -fPIC -o lib.so; -c -o absent/out.o
    -c -o link-to-file
""")

_C_FLAGS = _entries("""
    -O1; -O2; -O2; -O3; -Os; -g; -g; -g3; -gdwarf-4; -g -gsplit-dwarf; -g -gz; -g -grecord-gcc-switches
    -frecord-gcc-switches; -fverbose-asm; -g -ffile-prefix-map=$PWD=.; -pipe; -save-temps; -save-temps=obj
    -MD; -MMD -MP; -MD -MF deps.d -MT target; -MD -MF -; -Wp,-MD,wp.d; -H; -v; -w; -Wall -Wextra; -Werror
    -Wfatal-errors; -Wframe-larger-than=1024; -Werror -Wframe-larger-than=1024; -fstack-usage
    -fdiagnostics-color=always; -fdiagnostics-color=never; -fmessage-length=40
    -fdiagnostics-parseable-fixits; -fsanitize=address; -fsanitize=undefined; --coverage; -pg; -fPIC
    -ffunction-sections; -ffreestanding; -fstack-protector-all; -ftime-report; -include h.h; -DTEXT='"a b"'
    -m32; -march=native; -fopenmp; -lm
""")
CLANG_FLAGS = _C_FLAGS + _entries("""
    -flto; -flto=thin; -emit-llvm; -fembed-bitcode; -g -grecord-command-line; -frecord-command-line
    -g -gcodeview; -g -gembed-source -gdwarf-5; -MJ entry.json; -gen-cdb-fragment-path fragments
    -O2 -Rpass=.*; -O1 -Rpass-analysis=.*; -O2 -fsave-optimization-record
    -fsave-optimization-record=bitstream; --serialize-diagnostics diagnostics.dia; -fdiagnostics-format=msvc
    -fcolor-diagnostics; -ferror-limit=1; -fno-integrated-as; -fno-integrated-cc1; -fintegrated-cc1
    -fno-crash-diagnostics; -fno-temp-file; -fprofile-instr-generate -fcoverage-mapping
    -fsanitize-coverage=trace-pc-guard; -fxray-instrument; -ftime-trace
    -ftime-trace -ftime-trace-granularity=0; -fproc-stat-report; -fproc-stat-report=usage.csv; -save-stats
    -Xclang -print-stats; -Xclang -fdump-record-layouts; -Xclang -dependency-dot -Xclang deps.dot
    -Weverything; -Qunused-arguments; -Werror=unused-command-line-argument; -no-canonical-prefixes; -###
    -fmodules -fmodules-cache-path=$PWD.cache -fmodule-map-file=module.modulemap; -fuse-ld=lld
""")
NEW_CLANG_FLAGS = _entries("""
    -ftime-trace=trace.json; -ftime-trace=sub; -fdiagnostics-format=sarif; -fdriver-only
    -ffat-lto-objects -flto; -fcrash-diagnostics-dir=sub; -fsanitize=kcfi; -fbasic-block-address-map
""")
CLANG_TARGETS = _entries("""
    x86_64-pc-windows-msvc -g; x86_64-pc-win32 -g; i686-pc-windows-msvc; x86_64-w64-mingw32 -g -gcodeview
    aarch64-pc-windows -g; arm64-apple-darwin -g; x86_64-apple-macos11; wasm32; wasm32-wasi -g
    x86_64-scei-ps4 -g; aarch64-linux-gnu; riscv64-linux-gnu -g; i386-linux-gnu; armv7-none-eabi
    x86_64-unknown-uefi -g; bpf -g
""")
OFFLOADING = _entries("""
    -x hip --offload-arch=gfx906 --cuda-device-only --no-gpu-bundle-output -S -nogpulib -nogpuinc
    -x hip --offload-arch=gfx906 --cuda-device-only -fgpu-rdc -emit-llvm -c -nogpulib -nogpuinc
    -x hip --offload-arch=gfx906 --cuda-host-only -c -nogpulib -nogpuinc
    -x cuda --cuda-gpu-arch=sm_70 --cuda-device-only -S -nocudalib -nocudainc
    -x cuda --cuda-gpu-arch=sm_70 --cuda-host-only -fgpu-rdc -c -nocudalib -nocudainc
""")
CL_FLAGS = _entries("""
    /O2; /Od; /Z7; /Z7; /Zi; /W4; /WX; /showIncludes; /FA; /EHsc; /MD; /Foout.obj; /Gy; /GR-; /FIh.h; -v
    -flto; /diagnostics:caret; /clang:-MD; -ftime-trace; /Zs; -m32; -fcolor-diagnostics
    /d1reportAllClassLayout
""")
GCC_FLAGS = _C_FLAGS + _entries("""
    -flto -frandom-seed=1; -flto -ffat-lto-objects -frandom-seed=1; -fstats; -Q; -time; -fmem-report
    -ftime-report -ftime-report-details; -O2 -fopt-info-all; -O2 -fopt-info-all=remarks.txt
    -fdump-tree-original; -fdump-tree-original=stderr; -O1 -fsave-optimization-record; -fcallgraph-info
    -fdiagnostics-format=json; -fdiagnostics-urls=always; -fmax-errors=1; -fanalyzer; -fcompare-debug
    -g -gno-record-gcc-switches; -no-integrated-cpp; -aux-info prototypes.txt; -Wa,-adhln=listing.txt
    -wrapper env; -Wstack-usage=100; -dA
""")
LLD_FLAGS = _entries("""
    --gc-sections; --print-gc-sections; --icf=all; --build-id; -Map=out.map; --print-map; --cref; --trace
    --verbose; -s; -r; -shared; -pie; --threads=1; --fatal-warnings; --noinhibit-exec
    --warn-unresolved-symbols; --error-handling-script=./handler.sh; --reproduce=again.tar
    --dependency-file=link.d; --why-extract=why.txt; --time-trace; --color-diagnostics; --emit-relocs
    --save-temps; --no-mmap-output-file; --error-limit=1; -v; --entry=absent; --no-such-option
    --opt-remarks-filename=remarks.yaml; --thinlto-jobs=2; -O2
""")
RUST_SOURCES = _entries("good.rs; good.rs; good.rs; warns.rs; fails.rs; unstable.rs")
RUST_ACTIONS = _entries("""
    --emit=metadata; --crate-type=lib; --emit=obj; --emit=asm -o -; --emit=dep-info,metadata; --emit=llvm-ir
""")
RUST_FLAGS = _entries("""
    -O; -g; -Dwarnings; --error-format=json; --error-format=short; --color=always; --edition=2021
    -Ztime-passes; -Ccodegen-units=2; -Cpanic=abort; --json=artifacts --error-format=json
    --remap-path-prefix=$PWD=.
""")

VARIABLES = _entries("""
    LC_ALL=C; LC_ALL=C.UTF-8; LANG=de_DE.UTF-8; NO_COLOR=1; TERM=dumb; COLUMNS=30; CPATH=sub; PYTHONPATH=sub
    MALLOC_PERTURB_=165; LD_BIND_NOW=1; LD_PRELOAD=libm.so.6; LD_PRELOAD=
    -i PATH="$PATH" HOME="$HOME" TMPDIR=tmp
""")
CLANG_VARIABLES = _entries("""
    CC_PRINT_HEADERS=1 CC_PRINT_HEADERS_FILE=headers.log
    CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=options.log
    CC_LOG_DIAGNOSTICS=1 CC_LOG_DIAGNOSTICS_FILE=diagnostics.log; CC_PRINT_OPTIONS=1; RC_DEBUG_OPTIONS=1
    CC_PRINT_PROC_STAT=1 CC_PRINT_PROC_STAT_FILE=usage.csv; CCC_OVERRIDE_OPTIONS=+-Wall
    CCC_OVERRIDE_OPTIONS='#+-g +-grecord-command-line'; CCC_OVERRIDE_OPTIONS='#+-MJ +entry.json'
""")
GCC_VARIABLES = _entries("""
    DEPENDENCIES_OUTPUT=appended.d; SUNPRO_DEPENDENCIES='appended.d target'; GCC_COLORS='warning=01'
    GCC_EXTRA_DIAGNOSTIC_OUTPUT=fixits-v2; GCC_COMPARE_DEBUG=1
""")
LLD_VARIABLES = ["LLD_REPRODUCE=again.tar", "LLD_VERSION=LLD"]
SETTINGS = _entries("""
    trap '' PIPE XFSZ; trap '' INT TERM HUP; trap '' CHLD; umask 077; ulimit -n 32; ulimit -s 65536
    ulimit -t 60; ulimit -s unlimited; ulimit -f 20000; ulimit -f 1; ulimit -v 8000000; exec 3>three 4<h.h
    echo ${PYTHONPATH-unset} ${ASAN_OPTIONS-unset} >variables
""")
REDIRECTIONS = _entries("""
    2>&1; >both 2>&1; >>both 2>>both; 2>&1 | cat; | cat; >&-; 2>&-; <&-; >/dev/full; 2>/dev/full; 2>errors
    1>&2
""")
