"""Small programs whose split of CPU time is planted, by the kernel's own clock.

They read that clock seldom, and spin by the wall clock for what is left. On a busy core each reading lets
the kernel switch threads between two ticks, and a thread that never runs at a tick is not sampled.
"""

import subprocess
from pathlib import Path

import passtime

from support.running import by_name, need, report, run, write

INCLUDE = Path(passtime.__file__).with_name("include")

C_START = """
    #define _GNU_SOURCE
    #include <pthread.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <time.h>
    #include <unistd.h>
    static inline __attribute__((always_inline)) long clock_ms(clockid_t clock) {
        struct timespec now;
        clock_gettime(clock, &now);
        return now.tv_sec * 1000 + now.tv_nsec / 1000000;
    }
    #define cpu_ms() clock_ms(CLOCK_THREAD_CPUTIME_ID)
    #define wall_ms() clock_ms(CLOCK_MONOTONIC)
    #define SPIN(ms) \\
        for (long end = cpu_ms() + ms, left; (left = end - cpu_ms()) > 0;) \\
            for (long stop = wall_ms() + left; wall_ms() < stop;) \\
                for (volatile int i = 0; i < 99999; i++)
    #define FUNCTION static __attribute__((noipa)) void
    FUNCTION three(void) { SPIN(450); }
    FUNCTION one(void) { SPIN(150); }
"""

PYTHON_START = """
import time
def three():
    end = time.thread_time() + 0.45
    while (left := end - time.thread_time()) > 0:
        stop = time.monotonic() + left
        while time.monotonic() < stop:
            sum(range(20000))  # the hot line
def one():
    end = time.thread_time() + 0.15
    while (left := end - time.thread_time()) > 0:
        stop = time.monotonic() + left
        while time.monotonic() < stop:
            sum(range(20000))
"""


def build(source, *flags, name="mycc"):
    write(f"{name}.c", C_START + source)
    words = ["-O2", "-fomit-frame-pointer", "-fno-optimize-sibling-calls", "-pthread", f"-I{INCLUDE}"]
    subprocess.run([need("gcc"), *words, *flags, f"{name}.c", "-o", name], check=True)
    return f"./{name}"


def sampled(*command, flags=(), **options):
    return run(*command, flags=["--sample", *flags], **options)


def code(ran, *options):
    return by_name(report(ran.path, "--by", "code", *options)["subjects"])
