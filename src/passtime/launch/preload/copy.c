/* Runs code that might disturb a compiler in a copy of its process. */
#include "records.h"

#include <signal.h>
#include <sys/prctl.h>

#define COMPILERS_FILES 32

bool is_copy;

static int64_t cpu_ns(void) {
    struct rusage children;
    return pt_clock_ns(CLOCK_THREAD_CPUTIME_ID) + (getrusage(RUSAGE_CHILDREN, &children) == 0 ? usage_ns(&children) : 0);
}

/* `exit` would flush the compiler's own buffers. */
static void leave_at_once(void) { _exit(1); }

static void be_copy(const char *path, void (*write)(FILE *)) {
    is_copy = true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    atexit(leave_at_once);
    /* The compiler's files are the lowest, and whatever it still writes to them must go nowhere. */
    int ours = fcntl(open(path, O_WRONLY | O_CREAT | O_APPEND, 0600), F_DUPFD, COMPILERS_FILES);
    for (int file = 0; file < ours; file++) close(file);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FILE *records = fdopen(ours, "a");
    if (records) write(records), fflush(records);
    _exit(0);
}

int64_t write_from_copy(const char *path, void (*write)(FILE *)) {
    int saved = errno;
    int64_t start_ns = cpu_ns();
    forks_quietly = true;
    pid_t copy = fork();
    forks_quietly = false;
    if (copy == 0) be_copy(path, write);
    if (copy > 0) reap_quietly(copy);
    errno = saved;
    return cpu_ns() - start_ns;
}
