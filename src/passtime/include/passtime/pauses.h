/* The time that a thread spends off the processor: *queued* for a core, or *blocked* in a sleep, a read or a lock.
 *
 * Asking the kernel at every timer would cost many times the timer. But a thread that has lost its core shows a
 * gap between two readings of the clock, so the kernel is asked only after such a gap:
 *
 *     readings   | ||  |   | |                       | ||  |
 *     thread     ===============.........zzzzzz..==========
 *                               queued   blocked
 */
#ifndef PASSTIME_PAUSES_H
#define PASSTIME_PAUSES_H

#include <errno.h>

#include "system.h"

#define PT_GAP_NS 100000
/* Interrupts alone explain this much. */
#define PT_SHORTEST_PAUSE_NS 20000

typedef struct {
    int64_t queued_ns, blocked_ns;
} pt_pause;

/* What the kernel said of one thread when it was last asked. */
typedef struct {
    int64_t off_ns; /* the monotonic clock less the thread's CPU time */
    int64_t queued_ns;
    long sleeps;
} pt_watch;

/* From a `schedstat` file under /proc. It is 0 in kernels that keep no such figure. */
static inline int64_t pt_queued_ns(const char *path) {
    char text[96];
    pt_read_text(path, text, sizeof text);
    const char *field = strchr(text, ' ');
    return field ? strtoll(field, NULL, 10) : 0;
}

static inline int64_t pt_thread_queued_ns(void) { return pt_queued_ns("/proc/thread-self/schedstat"); }

/* How often this thread has given up its core of its own accord, or -1. */
static inline long pt_thread_sleeps(void) {
#ifdef __linux__
    struct rusage usage;
    /* RUSAGE_THREAD, which has a name only under _GNU_SOURCE. */
    if (getrusage((__typeof__(RUSAGE_SELF))1, &usage) == 0) return usage.ru_nvcsw;
#endif
    return -1;
}

/* Call this and `pt_pause_before` on the thread that is watched. Returns the time from which it is. */
static PT_COLD int64_t pt_start_watch(pt_watch *watch) {
    int saved = errno;
    watch->sleeps = pt_thread_sleeps();
    watch->queued_ns = pt_thread_queued_ns();
    int64_t now = pt_monotonic_ns();
    watch->off_ns = now - pt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    errno = saved;
    return now;
}

/* The pause in the gap that has ended `now`. It is never longer than the gap. */
static PT_COLD pt_pause pt_pause_before(pt_watch *watch, int64_t now, int64_t gap_ns) {
    pt_pause pause = {0, 0};
    int saved = errno;
    int64_t off_ns = now - pt_clock_ns(CLOCK_THREAD_CPUTIME_ID), ns = off_ns - watch->off_ns;
    watch->off_ns = off_ns;
    if (ns >= PT_SHORTEST_PAUSE_NS) {
        long sleeps = pt_thread_sleeps();
        int64_t queued_ns = pt_thread_queued_ns() - watch->queued_ns;
        /* What is beyond the pause came after `now`, and is left for the next one. */
        if (queued_ns > ns) queued_ns = ns;
        if (queued_ns < 0) queued_ns = 0;
        watch->queued_ns += queued_ns;
        /* The kernel's figure lacks the time that a hypervisor or a container's quota has taken. */
        if (sleeps >= 0 && sleeps == watch->sleeps) queued_ns = ns;
        watch->sleeps = sleeps;
        pause.queued_ns = queued_ns < gap_ns ? queued_ns : gap_ns;
        pause.blocked_ns = (ns < gap_ns ? ns : gap_ns) - pause.queued_ns;
    }
    errno = saved;
    return pause;
}

#endif
