/* A compiler's timing has bugs of its own. So a timed compile that crashes is started again without timing, before
 * it has said that it crashed. An error in the source is no crash, and is never repeated.
 *
 * It is repeated only if the first try has provably left nothing behind:
 *
 *   - it has read no pipe or device, and has started no process;
 *   - by the kernel's count, all that it has written went to stderr, or to files that it made and still has open.
 *
 * The repeat makes those files anew, and leaves out as much of its stderr as has been shown already.
 */
#include "records.h"

#include <poll.h>
#include <signal.h>
#include <sys/auxv.h>

#define SHOWN_VARIABLE "REPEAT_OF_PASSTIME"
#define WATCHED_FILES 64

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static struct sigaction compilers_actions[NSIG];

static const compile *this_job;
static void (*clean_up)(void);
static bool has_used_pipe, prints_times;
static size_t shown_bytes, bytes_to_skip;

static struct {
    pid_t pid;
    int64_t written_bytes;
    long childrens_faults;
    char **environment; /* with a free place at the front */
    sigset_t mask;
    struct pollfd files[WATCHED_FILES];
} start;

/* By the compiler and its children, or -1 if the kernel does not count. */
static int64_t written_bytes(void) {
    char text[256];
    pt_read_text("/proc/self/io", text, sizeof text);
    const char *field = strstr(text, "wchar:");
    return field ? strtoll(field + strlen("wchar:"), NULL, 10) - logged_bytes : -1;
}

/* No process runs without a page fault. */
static long childrens_faults(void) {
    struct rusage usage;
    return getrusage(RUSAGE_CHILDREN, &usage) == 0 ? usage.ru_minflt : -1;
}

void overlook(void (*helper)(void)) {
    int64_t bytes = written_bytes();
    long faults = childrens_faults();
    helper();
    if (start.written_bytes >= 0) start.written_bytes += written_bytes() - bytes;
    start.childrens_faults += childrens_faults() - faults;
}

bool begin_repeat(void) {
    const char *shown = getenv(SHOWN_VARIABLE);
    if (shown) {
        bytes_to_skip = strtoul(shown, NULL, 10);
        unsetenv(SHOWN_VARIABLE);
        return true;
    }
    start.pid = getpid();
    start.written_bytes = counts ? -1 : written_bytes(); /* Valgrind's own writes would be among them */
    start.childrens_faults = childrens_faults();
    start.environment = insert_arguments(environ, 0, TEXTS(""));
    sigprocmask(SIG_BLOCK, NULL, &start.mask);
    for (int file = 0; file < WATCHED_FILES; file++) start.files[file].fd = file;
    if (poll(start.files, WATCHED_FILES, 0) < 0) start.written_bytes = -1;
    return false;
}

void allow_repeat(const compile *job, void (*before_repeat)(void)) {
    this_job = job;
    clean_up = before_repeat;
    prints_times = HAS(job, "-ftime-report*"); /* so a repeat would not say the same */
    /* A response file that is left after expanding them is not a plain file. */
    has_used_pipe |= reads_standard_input(job->words) || find_word(expand_response_files(job->given + 1), TEXTS("@*"));
}

bool can_repeat(void) { return this_job && !has_used_pipe && start.written_bytes >= 0 && getpid() == start.pid; }

int note_opened(int file) {
    struct stat status;
    if (file >= 0 && this_job && fstat(file, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        has_used_pipe |= (fcntl(file, F_GETFL) & O_ACCMODE) != O_WRONLY || S_ISFIFO(status.st_mode);
    return file;
}

ssize_t write_to_stderr(const void *bytes, size_t size) {
    if (bytes_to_skip) {
        size_t skipped = size < bytes_to_skip ? size : bytes_to_skip;
        bytes_to_skip -= skipped;
        return (ssize_t)skipped;
    }
    ssize_t written = write(STDERR_FILENO, bytes, size);
    if (written > 0) shown_bytes += (size_t)written;
    return written;
}

static bool is_compilers_own(int file) { return start.files[file].revents & POLLNVAL; }

static int64_t bytes_in_new_files(void) {
    int64_t bytes = 0;
    for (int file = 0; file < WATCHED_FILES; file++) {
        struct stat status;
        int flags = is_compilers_own(file) ? fcntl(file, F_GETFL) : -1;
        if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY && !(flags & O_APPEND) && fstat(file, &status) == 0 &&
            S_ISREG(status.st_mode))
            bytes += lseek(file, 0, SEEK_CUR);
    }
    return bytes;
}

static bool has_started_process(void) {
    siginfo_t child;
    return childrens_faults() != start.childrens_faults || waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void repeat_if_harmless(void) {
    if (!this_job) return;
    if (can_repeat() && !has_started_process() && !(prints_times && shown_bytes) &&
        written_bytes() - start.written_bytes == (int64_t)shown_bytes + bytes_in_new_files()) {
        static char shown[sizeof SHOWN_VARIABLE + 24];
        snprintf(shown, sizeof shown, SHOWN_VARIABLE "=%zu", shown_bytes);
        start.environment[0] = shown;
        if (clean_up) clean_up();
        for (int file = 0; file < WATCHED_FILES; file++)
            if (is_compilers_own(file)) fcntl(file, F_SETFD, FD_CLOEXEC);
        sigprocmask(SIG_SETMASK, &start.mask, NULL);
        execve((const char *)getauxval(AT_EXECFN), this_job->given, start.environment);
    }
    log_untimed(this_job, "crashed");
    this_job = NULL;
}

static void on_crash(int number, siginfo_t *cause, void *context) {
    (void)context;
    bool was_sent = cause->si_code <= 0;
    if (!was_sent || cause->si_pid == getpid()) repeat_if_harmless();
    sigaction(number, &compilers_actions[number], NULL);
    /* A faulting instruction runs again, and so raises the signal itself. A breakpoint does not. */
    if (was_sent || number == SIGTRAP) raise(number);
}

void catch_crashes(void) {
    struct sigaction ours = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK}, old;
    for (size_t index = 0; this_job && index < sizeof crash_signals / sizeof *crash_signals; index++)
        if (sigaction(crash_signals[index], &ours, &old) == 0 && old.sa_sigaction != on_crash)
            compilers_actions[crash_signals[index]] = old;
}
