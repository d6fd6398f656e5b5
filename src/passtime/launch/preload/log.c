/* The log of events: one file, to which every process appends whole records. */
#include "preload.h"

#include <sys/uio.h>

#define MAX_TEXTS 4
#define RECORD_MARK 0x50540000

char spool[PATH_MAX];
int64_t logged_bytes;

NEXT(clock_gettime)

int true_clock_gettime(clockid_t clock, struct timespec *time) { return next_clock_gettime()(clock, time); }

int64_t usage_ns(const struct rusage *usage) {
    int64_t seconds = usage->ru_utime.tv_sec + usage->ru_stime.tv_sec;
    return (seconds * 1000000 + usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

static struct {
    pid_t pid;
    int64_t birth;
} known;

/* Later, /proc may be that of another namespace. */
void remember_birth(void) {
    known.birth = own_birth();
    known.pid = getpid();
}

int64_t own_birth(void) {
    int saved = errno;
    int64_t birth = getpid() == known.pid ? known.birth : pt_birth("/proc/self/stat");
    errno = saved;
    return birth;
}

event own_event(void) {
    event facts = {.pid = getpid(), .birth = own_birth(), .parent = getppid(), .total_ns = -1};
    facts.cpu_ns = pt_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    facts.time_ns = pt_monotonic_ns();
    facts.instructions = process_instructions();
    return facts;
}

bool log_event(event_kind kind, event facts, const char *const *texts) {
    if (!spool[0]) return false;
    int saved = errno, count = 2;
    uint32_t head[2] = {RECORD_MARK | kind, sizeof head + sizeof facts};
    struct iovec parts[2 + MAX_TEXTS] = {{head, sizeof head}, {&facts, sizeof facts}};
    for (; texts && *texts && count < 2 + MAX_TEXTS; texts++, count++) {
        parts[count] = (struct iovec){(void *)*texts, strlen(*texts) + 1};
        head[1] += (uint32_t)parts[count].iov_len;
    }
    char path[strlen(spool) + sizeof "/events"];
    strcpy(stpcpy(path, spool), "/events");
    /* No descriptor is kept, since the program may close or reuse any. */
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool written = file >= 0 && pt_may_grow_to(lseek(file, 0, SEEK_END) + head[1] + 4096) &&
                   writev(file, parts, count) == (ssize_t)head[1];
    if (file >= 0) close(file);
    if (written) logged_bytes += head[1];
    errno = saved;
    return written;
}
