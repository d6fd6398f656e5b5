"""A sampled program does what it would have done, whatever it does with signals, threads and its stack."""

import subprocess
import sys

import pytest

from support.native import leaves_no_mark
from support.running import MS, need, write
from support.sampling import build, code, sampled

pytestmark = pytest.mark.usefixtures("folder")

PROGRAMS = {
    "takes the signal": """
        static volatile int signals;
        static void count(int number) { signals++; }
        int main(void) {
            struct sigaction old;
            one();
            sigaction(SIGURG, 0, &old);
            printf("%d ", old.sa_handler == SIG_DFL);
            printf("%d ", signal(SIGURG, count) == SIG_DFL);
            one(), raise(SIGURG);
            printf("%d", signals);
        }
    """,
    "resets every signal": """
        int main(void) {
            for (int number = 1; number < 32; number++) signal(number, SIG_DFL);
            one();
            printf("%d", system("grep SigIgn /proc/self/status"));
        }
    """,
    "handles its own faults": """
        #include <sys/mman.h>
        static __thread char *page;
        static __thread long faults;
        static void allow(int number) { faults++, mprotect(page, 4096, PROT_WRITE); }
        static void *fault(void *unused) {
            page = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            for (int n = 0; n < 20000; n++) {
                if (signal(SIGSEGV, allow) != allow) abort();
                *(volatile char *)page = 1, mprotect(page, 4096, PROT_NONE);
            }
            return (void *)faults;
        }
        static void *spin(void *unused) { one(); return 0; }
        int main(void) {
            pthread_t threads[3];
            void *count;
            signal(SIGSEGV, allow);
            for (int n = 0; n < 3; n++) pthread_create(&threads[n], 0, n ? fault : spin, 0);
            for (int n = 0; n < 3; n++) pthread_join(threads[n], &count), printf("%p ", count);
        }
    """,
    "has wrong unwinding tables": """
        FUNCTION liar(void) {
            __asm__ volatile(".cfi_remember_state; .cfi_def_cfa_offset 0x70000000");
            SPIN(150);
            __asm__ volatile(".cfi_restore_state");
        }
        int main(void) { liar(), one(); puts("done"); }
    """,
    "waits often": """
        #include <poll.h>
        int main(void) {
            int cut_short = 0;
            for (int n = 0; n < 3000; n++) {
                for (volatile int i = 0; i < 20000; i++);
                cut_short += ppoll(0, 0, &(struct timespec){0, 1000}, 0) != 0;
            }
            one();
            printf("%d", cut_short);
        }
    """,
    "loads, forks and cancels in threads": """
        #include <dlfcn.h>
        static void *load(void *unused) {
            for (int n = 0; n < 600; n++) dlclose(dlopen("libm.so.6", RTLD_NOW));
            return 0;
        }
        static void *spin(void *unused) { for (;;) { SPIN(5); pthread_testcancel(); } }
        int main(void) {
            pthread_t loader, spinner;
            pthread_create(&loader, 0, load, 0);
            int failed = 0, status;
            for (int n = 0; n < 20; n++) {
                pthread_create(&spinner, 0, spin, 0);
                if (!fork()) { SPIN(6); _exit(0); }
                wait(&status), failed += status, pthread_cancel(spinner), pthread_join(spinner, 0);
            }
            pthread_join(loader, 0), one();
            printf("%d %d", failed, dup(0));
        }
    """,
    "blocks every signal and waits for any": """
        static void *work(void *unused) {
            sigset_t mask;
            one(), pthread_sigmask(SIG_BLOCK, 0, &mask);
            return (void *)(long)sigismember(&mask, SIGURG);
        }
        int main(void) {
            sigset_t all;
            pthread_t thread;
            void *is_blocked;
            int number;
            sigfillset(&all), sigprocmask(SIG_BLOCK, &all, 0);
            pthread_create(&thread, 0, work, 0), pthread_join(thread, &is_blocked);
            SPIN(30);
            kill(getpid(), SIGRTMIN), sigwait(&all, &number);
            printf("%p %d", is_blocked, number);
        }
    """,
    "has little stack": """
        #include <ucontext.h>
        static ucontext_t back, small;
        static char memory[2][3000];
        int main(void) {
            stack_t own;
            cpu_ms(), getcontext(&small);
            small.uc_stack = (stack_t){.ss_sp = memory[1], .ss_size = 3000}, small.uc_link = &back;
            makecontext(&small, one, 0), swapcontext(&back, &small), sigaltstack(0, &own);
            for (int n = 0; n < 3000; n++) if (memory[0][n]) abort();
            printf("%d", own.ss_flags);
        }
    """,
    "overflows its stack": """
        static void leave(int number) { _exit(7); }
        FUNCTION deeper(volatile char *outer) { volatile char room[999]; deeper(room); }
        int main(void) {
            sigaltstack(&(stack_t){.ss_sp = malloc(16384), .ss_size = 16384}, 0);
            sigaction(SIGSEGV, &(struct sigaction){.sa_handler = leave, .sa_flags = SA_ONSTACK}, 0);
            one(), deeper(0);
        }
    """,
    "crashes": "int main(void) { one(); *(volatile int *)8 = 0; }",
}


@pytest.mark.parametrize("case", PROGRAMS)
def test_a_native_program_does_the_same_when_sampled(case):
    program = build(PROGRAMS[case], "-w")
    plain, ran = subprocess.run([program], capture_output=True, text=True), sampled(program)
    assert (ran.status, ran.stdout) == (
        plain.returncode if plain.returncode >= 0 else 128 - plain.returncode,
        plain.stdout,
    )
    assert code(ran)["one"]["cumulative_ns"] > 100 * MS


def test_a_library_with_timers_may_be_unloaded():
    timed = """
        #define PASSTIME_IMPLEMENTATION
        #include <passtime.h>
        void work(void) { PASSTIME_SCOPE("plug-in"); one(); }
    """
    build(timed, "-shared", "-fPIC", name="plugin")
    host = """
        #include <dlfcn.h>
        int main(void) {
            void *library = dlopen("./plugin", RTLD_NOW);
            ((void (*)(void))dlsym(library, "work"))(), dlclose(library), three();
        }
    """
    ran = sampled(build(host))
    assert ran.status == 0
    assert code(ran)["three"]["cumulative_ns"] > 400 * MS


def test_exceptions_pass_through_a_sampled_program():
    write(
        "a.cpp",
        """
        #include <stdexcept>
        #include <thread>
        __attribute__((noipa)) void fail(int n) { if (!n) throw std::exception(); fail(n - 1); asm(""); }
        void work() { for (int n = 0; n < 15000; n++) try { fail(10); } catch (std::exception &) {} }
        int main() { std::thread other(work); work(); other.join(); }
    """,
    )
    subprocess.run([need("g++"), "-O1", "-pthread", "a.cpp"], check=True)
    ran = sampled("./a.out")
    assert ran.status == 0
    assert code(ran)["fail(int)"]["cumulative_ns"] > 0.5 * ran.json["sampled_ns"]


def test_python_sees_no_handler_and_no_thread_and_its_children_run():
    source = """
        import multiprocessing, os, signal, subprocess
        def work(n): return sum(map(hash, range(n)))
        work(3_000_000)
        print(signal.getsignal(signal.SIGURG), signal.getitimer(signal.ITIMER_PROF))
        print(len(os.listdir("/proc/self/task")))
        print(subprocess.run(["grep", "SigIgn\\|SigBlk", "/proc/self/status"]).returncode)
        for n in range(2000): exec(f"def f{n}(): return sum(range(500))\\nf{n}()")
        print(multiprocessing.get_context("fork").Pool(2).map(work, [3_000_000] * 2))
    """
    ran = leaves_no_mark(f"{sys.executable} mycc.py", {"mycc.py": source}, flags=["--sample"])
    rows = code(ran)
    assert rows["multiprocessing.pool:worker"]["cumulative_ns"] > 0.3 * rows["mycc:work"]["cumulative_ns"]
