/* The start and the end of each process, as the process itself sees them. */
#include "stacks.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

bool forks_quietly;
void (*before_exit)(void);

static pid_t own_pid; /* differs from getpid() in the child of vfork, which shares our memory */

/* MemorySanitizer would take what uninstrumented code hands to libc for uninitialised. */
extern void __msan_init(void) __attribute__((weak));

bool is_logged_process(void) { return spool[0] && getpid() == own_pid; }

static pt_watch at_start;

static pt_watch look_at_thread(void) {
    pt_watch now = {.off_ns = pt_monotonic_ns() - pt_clock_ns(CLOCK_THREAD_CPUTIME_ID)};
    pt_count_switches(&now);
    return now;
}

/* The kernel's figure lacks what a hypervisor has taken. But a thread that never slept was queued whenever it
 * did not run. */
static int64_t first_threads_queued_ns(void) {
    int64_t queued_ns = pt_queued_ns("/proc/self/schedstat");
    pt_watch now = look_at_thread();
    bool never_slept = syscall(SYS_gettid) == getpid() && now.sleeps == at_start.sleeps;
    return never_slept && now.off_ns - at_start.off_ns > queued_ns ? now.off_ns - at_start.off_ns : queued_ns;
}

static void log_exit(int status, void *unused) {
    (void)unused;
    if (!is_logged_process()) return;
    own_pid = 0;
    if (before_exit) before_exit();
    struct rusage children;
    event facts = own_event();
    facts.total_ns = facts.cpu_ns + (getrusage(RUSAGE_CHILDREN, &children) == 0 ? usage_ns(&children) : 0);
    facts.peak_bytes = pt_peak_bytes();
    facts.paused.queued_ns = first_threads_queued_ns();
    facts.value = status & 0xFF;
    log_event(EXITED, facts, NULL);
}

static void log_fork(void) {
    before_exit = NULL;
    own_pid = forks_quietly ? 0 : getpid();
    if (own_pid && spool[0]) {
        remember_birth();
        log_event(FORKED, own_event(), NULL);
        at_start = look_at_thread();
    }
}

/* A shell that is given a script goes by that, as it does when the script is run directly. */
static const char *program_name(const char *path, char **argv) {
    if (!argv[0] || !matches(base_name(path), TEXTS("sh", "ash", "bash", "dash", "ksh", "zsh"))) return base_name(path);
    for (argv++; *argv && ((*argv)[0] == '-' || (*argv)[0] == '+'); argv++)
        if ((*argv)[1] != '-' && strpbrk(*argv, "cosO")) return base_name(path); /* what follows is no script */
    return base_name(*argv ?: path);
}

__attribute__((constructor)) static void attach(int argc, char **argv) {
    const char *folder = getenv("PASSTIME_SPOOL"), *path = (const char *)getauxval(AT_EXECFN);
    if (!folder || strlen(folder) >= sizeof spool / 2) return;
    strcpy(spool, folder);
    if (!__msan_init) remember_settings();
    if ((counts = pt_find_counts())) pt_leave_out(counts, (uintptr_t)log_event);
    remember_birth();
    if (!path || starts_with(path, "/proc/") || starts_with(path, "/dev/fd/")) path = argc ? argv[0] : "";
    /* A process that has outlived its run finds no log, and is left alone. */
    event facts = own_event();
    facts.value = (intptr_t)counts;
    bool is_logged = log_event(counts ? COUNTING : STARTED, facts, TEXTS(program_name(path, argv)));
    if (__msan_init || __lsan_ignore_object) log_event(EXCUSED, own_event(), TEXTS("sanitized"));
    if (!is_logged || __msan_init) {
        spool[0] = '\0';
        return;
    }
    own_pid = getpid();
    note_build_tool(base_name(path), argv);
    on_exit(log_exit, NULL);
    pthread_atfork(NULL, NULL, log_fork);
    log_subjects(base_name(path), argv);
    if (*setting("PASSTIME_SAMPLE=")) start_sampling_stacks();
    at_start = look_at_thread();
}

NEXT(_exit)
NEXT(quick_exit)

EXPORT void _exit(int status) {
    log_exit(status, NULL);
    next__exit()(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status) { _exit(status); }

EXPORT void quick_exit(int status) {
    log_exit(status, NULL);
    next_quick_exit()(status);
    __builtin_unreachable();
}

/* Standing in for `main` lets a compiler get more arguments without being loaded a second time, which for
 * clang takes longer than compiling a small file. */
int __libc_start_main(main_function, int, char **, void (*)(void), void (*)(void), void (*)(void), void *);
NEXT(__libc_start_main)

EXPORT int __libc_start_main(main_function main, int argc, char **argv, void (*init)(void), void (*fini)(void),
                             void (*loader_fini)(void), void *stack_end) {
    int saved = errno;
    if (spool[0] && argc > 0 && (argc > 1 || wants_instructions())) main = main_for(main, argv);
    errno = saved;
    return next___libc_start_main()(main, argc, argv, init, fini, loader_fini, stack_end);
}
