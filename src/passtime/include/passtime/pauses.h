/* The time that a thread spends off the processor: *queued* for a core, or *blocked* in a sleep, a read or a lock.
 *
 * Asking the kernel at every timer would cost many times the timer. But a thread that has lost its core shows a
 * gap between two readings of the clock, so the kernel is asked only after such a gap:
 *
 *     readings   | ||  |   | |                       | ||  |
 *     thread     ===============.........zzzzzz..==========
 *                               queued   blocked
 *
 * Short pauses hide between readings that are close together. So the kernel is also asked once a millisecond, and
 * after any pause the next few short gaps are looked at too. That goes on for as long as they have pauses.
 */
#ifndef PASSTIME_PAUSES_H
#define PASSTIME_PAUSES_H

#include <errno.h>

#include "system.h"

#define PT_LONG_GAP_NS 100000
#define PT_SHORT_GAP_NS 2000 /* about the least for two switches of thread */
#define PT_QUERY_PERIOD_NS 1000000
/* Interrupts alone explain this much of a long gap. */
#define PT_INTERRUPTS_NS 20000
/* How many short gaps are looked at after a pause in a long gap, and after one elsewhere. */
#define PT_FEW_PROBES 16
#define PT_MANY_PROBES 1024

typedef struct {
    int64_t queued_ns, blocked_ns;
} pt_pause;

/* What the kernel said of one thread when it was last asked. */
typedef struct {
    int64_t gap_ns, due_ns; /* it is asked again after so long a gap, or from then on */
    int64_t off_ns;         /* the monotonic clock less the thread's CPU time */
    int64_t queued_ns, queued_at_ns;
    long sleeps, switches;
    int probes;
} pt_watch;

/* From a `schedstat` file under /proc. It is 0 in kernels that keep no such figure. */
static inline int64_t pt_queued_ns(const char *path) {
    char text[96];
    pt_read_text(path, text, sizeof text);
    const char *field = strchr(text, ' ');
    return field ? strtoll(field, NULL, 10) : 0;
}

static inline int64_t pt_thread_queued_ns(void) { return pt_queued_ns("/proc/thread-self/schedstat"); }

/* Counts how often this thread has left its core, and how often of its own accord. */
static inline void pt_count_switches(pt_watch *watch) {
#ifdef __linux__
    struct rusage usage;
    /* RUSAGE_THREAD, which has a name only under _GNU_SOURCE. */
    if (getrusage((__typeof__(RUSAGE_SELF))1, &usage) == 0) {
        watch->sleeps = usage.ru_nvcsw;
        watch->switches = usage.ru_nvcsw + usage.ru_nivcsw;
        return;
    }
#endif
    watch->sleeps++; /* for all that is known */
}

/* Call this and `pt_pause_before` on the thread that is watched. Returns the time from which it is. */
static PT_COLD int64_t pt_start_watch(pt_watch *watch) {
    int saved = errno;
    pt_count_switches(watch);
    watch->queued_ns = pt_thread_queued_ns();
    int64_t now = pt_monotonic_ns();
    watch->off_ns = now - pt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    watch->gap_ns = PT_LONG_GAP_NS;
    watch->due_ns = now + PT_QUERY_PERIOD_NS;
    watch->probes = 0;
    errno = saved;
    return now;
}

/* Whether to call `pt_pause_before` for the gap that has ended `now`. */
static inline int pt_may_have_paused(const pt_watch *watch, int64_t now, int64_t gap_ns) {
    return gap_ns >= watch->gap_ns || now >= watch->due_ns;
}

/* How much of a pause the thread was queued. The kernel's figure takes too long to read after each short one. */
static inline int64_t pt_queued_part(pt_watch *watch, int64_t now, int64_t pause_ns, int is_long) {
    if (!is_long && now - watch->queued_at_ns < PT_QUERY_PERIOD_NS) return 0;
    int64_t queued_ns = pt_thread_queued_ns() - watch->queued_ns;
    /* What is beyond a long pause came after `now`, and is left for the next one. */
    if (is_long && queued_ns > pause_ns) queued_ns = pause_ns;
    watch->queued_ns += queued_ns;
    watch->queued_at_ns = now;
    return is_long && queued_ns > 0 ? queued_ns : 0;
}

/* The pause in the gap that has ended `now`. It is never longer than the gap. */
static PT_COLD pt_pause pt_pause_before(pt_watch *watch, int64_t now, int64_t gap_ns) {
    pt_pause pause = {0, 0};
    int saved = errno, is_long = gap_ns >= PT_LONG_GAP_NS;
    int64_t off_ns = now - pt_clock_ns(CLOCK_THREAD_CPUTIME_ID), ns = off_ns - watch->off_ns;
    watch->off_ns = off_ns;
    watch->due_ns = now + PT_QUERY_PERIOD_NS;
    if (watch->probes) watch->probes--;
    if (ns >= (watch->probes ? PT_SHORT_GAP_NS : PT_INTERRUPTS_NS)) {
        long sleeps = watch->sleeps, switches = watch->switches;
        pt_count_switches(watch);
        int probes = watch->switches == switches ? 0 : is_long && ns <= gap_ns ? PT_FEW_PROBES : PT_MANY_PROBES;
        if (probes > watch->probes) watch->probes = probes;
        int64_t queued_ns = pt_queued_part(watch, now, ns, is_long);
        /* The kernel's figure lacks the time that a hypervisor or a container's quota has taken. */
        if (watch->sleeps == sleeps) queued_ns = ns;
        pause.queued_ns = queued_ns < gap_ns ? queued_ns : gap_ns;
        pause.blocked_ns = (ns < gap_ns ? ns : gap_ns) - pause.queued_ns;
    }
    watch->gap_ns = watch->probes ? PT_SHORT_GAP_NS : PT_LONG_GAP_NS;
    errno = saved;
    return pause;
}

#endif
