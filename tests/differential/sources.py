"""The files that a case may name. They are tiny, and all but `system.c` compile for any target."""

_MAIN = "int main(void) { return 0; }\n"
_LOOP = '#include "h.h"\nint sum(int *a, int n) { int s = 0; while (n--) s += twice(a[n]); return s; }\n'

FILES = {
    "h.h": "static inline int twice(int x) { return 2 * x; }\n",
    "good.c": _LOOP + _MAIN,
    "other.c": "int other(int x) { return x ? x + 1 : 7; }\n",
    "system.c": '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }\n',
    "sp ace é.c": _MAIN,
    "warns.c": "#warning careful\nint f(int x) { int unused; if (x) return 1; }\n" + _MAIN,
    "frame.c": "int big(int i) { volatile char a[9000]; a[i] = 1; return a[0]; }\n" + _MAIN,
    "late-warning.c": '__attribute__((warning("slow"), noinline)) void slow(void) { __asm__(""); }\n'
    "int main(void) { slow(); return 0; }\n",
    "fails.c": "#warning first\nint f(void) { return missing; }\n",
    "bad-asm.c": 'void f(void) { __asm__("no_such_instruction"); }\n' + _MAIN,
    "no-header.c": '#include "absent.h"\n',
    "undefined.c": "int absent(void);\nint main(void) { return absent(); }\n",
    "crashes.c": "#warning before\n#pragma clang __debug crash\n" + _MAIN,
    "aborts.c": "#pragma clang __debug llvm_fatal_error\n" + _MAIN,
    "big.c": "#define A(x) x, x, x, x, x, x, x, x\nlong big[] = {A(A(A(A(A(123456789)))))};\n" + _MAIN,
    "good.cpp": "template <int N> int f() { return N + f<N - 1>(); }\ntemplate <> int f<0>() { return 0; }\n"
    "int main() { return f<3>() - 6; }\n",
    "fails.cpp": "template <class T> int f(T t) { return t.x; }\nint main() { return f(1); }\n",
    "part.cppm": "export module part;\nexport int one() { return 1; }\n",
    "imports.cpp": "import part;\nint main() { return one() - 1; }\n",
    "module.modulemap": 'module h { header "h.h" }\n',
    "kernel.hip": "__attribute__((device)) int variable;\n"
    "__attribute__((device)) int f() { return variable; }\n",
    "code.S": "#define VALUE 1\n.data\n.long VALUE\n",
    "start.s": ".globl _start\n_start: ret\n",
    "needs.s": ".globl _start\n_start: call absent\n",
    "script.ld": "SECTIONS { . = 0x10000; .text : { *(.text) } }\n",
    "handler.sh": '#!/bin/sh\necho "$@" >>handled\n',
    "good.rs": 'pub fn main() { assert!(option_env!("RUSTC_BOOTSTRAP").is_none()); }\n',
    "warns.rs": "pub fn main() { let unused = 1; }\n",
    "fails.rs": 'pub fn main() { let _: i32 = "text"; }\n',
    "good.go": "package main\n\nfunc twice(x int) int { return 2 * x }\nfunc main() { println(twice(2)) }\n",
    "library.go": "package library\n\nfunc Escapes() *int { x := 1; return &x }\n",
    "fails.go": 'package main\n\nfunc main() { var unused int = "text" }\n',
    "wrapper.sh": '#!/bin/sh\necho "${1##*/}" >>"$LOG"\nexec "$@"\n',
    "Good.hs": "module Good where\ndata Shape = Dot | Line Int deriving (Eq, Show)\n",
    "Uses.hs": "module Uses where\nimport Good\nname = show Dot\n",
    "Fails.hs": "module Fails where\nf :: Int\nf = True\n",
    "Splices.hs": "{-# LANGUAGE TemplateHaskell #-}\nmodule Splices where\nimport Language.Haskell.TH\n"
    'import System.IO\none = $(runIO (hPutStrLn stderr "*** a splice" >> putStrLn "said") >> [| () |])\n',
    "good.ts": "export const twice = (x: number): number => 2 * x;\n",
    "fails.ts": "const text: string = 1;\n",
    "unstable.rs": "#![feature(never_type)]\npub fn main() {}\n",
}
