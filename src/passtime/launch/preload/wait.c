/* The end of each process as its parent sees it, which is all that there is of one that is killed. */
#include "preload.h"

NEXT(wait4)
NEXT(waitid)

static void log_reaping(pid_t child, int status, int64_t total_ns) {
    event facts = {.pid = child, .parent = getpid(), .time_ns = pt_monotonic_ns(), .total_ns = total_ns};
    facts.birth = own_birth();
    facts.instructions = -1;
    facts.value = status;
    if (WIFEXITED(status) || WIFSIGNALED(status)) log_event(REAPED, facts, NULL);
}

static pid_t reap(pid_t pid, int *status, int options, struct rusage *usage) {
    int own_status;
    struct rusage own_usage;
    if (!status) status = &own_status;
    if (!usage) usage = &own_usage;
    pid_t child = next_wait4()(pid, status, options, usage);
    if (child > 0 && spool[0]) log_reaping(child, *status, usage_ns(usage));
    return child;
}

EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage) {
    return reap(pid, status, options, usage);
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage) { return reap(-1, status, options, usage); }

EXPORT pid_t waitpid(pid_t pid, int *status, int options) { return reap(pid, status, options, NULL); }

EXPORT pid_t wait(int *status) { return reap(-1, status, 0, NULL); }

EXPORT int waitid(idtype_t kind, id_t id, siginfo_t *info, int options) {
    int result = next_waitid()(kind, id, info, options);
    if (result == 0 && spool[0] && info && info->si_pid && !(options & WNOWAIT)) {
        if (info->si_code == CLD_EXITED) log_reaping(info->si_pid, W_EXITCODE(info->si_status, 0), -1);
        if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED) log_reaping(info->si_pid, info->si_status, -1);
    }
    return result;
}

int reap_quietly(pid_t child) {
    int status;
    while (next_wait4()(child, &status, 0, NULL) < 0)
        if (errno != EINTR) return -1;
    return status;
}
