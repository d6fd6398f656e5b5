/* The monotonic clock, read cheaply.
 *
 * Asking the kernel costs twice as much as reading the processor's time-stamp counter. So where the kernel
 * itself trusts that counter, a thread asks about once a millisecond and interpolates in between. Errors do
 * not add up, because every window starts from the kernel's time again.
 */
#ifndef PASSTIME_CLOCK_H
#define PASSTIME_CLOCK_H

#include <stdint.h>
#include <string.h>
#include <time.h>

#include "system.h"

#define PT_FIRST_WINDOW_TICKS (UINT64_C(1) << 15)
#define PT_WINDOW_TICKS (UINT64_C(1) << 21)
/* A reading that took longer than this was interrupted, and cannot anchor a window. */
#define PT_READING_TICKS 1500

typedef struct {
    uint64_t ticks;  /* the anchor: the counter's value at `ns` */
    int64_t ns;
    uint64_t rate;   /* nanoseconds per 2^32 ticks */
    uint64_t window; /* how far past the anchor `rate` may be used; 0 while it is unknown */
} pt_clock;

static int pt_ticks_are_steady;
/* Under the instruction clock these take the place of the time. */
static pt_counts *pt_instructions;

#if defined(__x86_64__)
#define pt_ticks() ((uint64_t)__builtin_ia32_rdtsc())
#else
#define pt_ticks() UINT64_C(0)
#endif

static inline void pt_choose_clock(void) {
    char name[16];
    pt_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", name, sizeof name);
    pt_instructions = pt_find_counts();
    pt_ticks_are_steady = !pt_instructions && strcmp(name, "tsc\n") == 0 && pt_ticks() != 0;
}

static PT_COLD int64_t pt_anchor_clock(pt_clock *clock) {
    uint64_t before = pt_ticks();
    int64_t ns = pt_monotonic_ns();
    uint64_t taken = pt_ticks() - before, ticks = before + taken / 2;
    uint64_t elapsed = ticks - clock->ticks;
    if (taken > PT_READING_TICKS || elapsed < PT_FIRST_WINDOW_TICKS) return ns;
    if (clock->ticks) { /* a rate is trusted for twice as long as it took to measure */
        clock->rate = (uint64_t)((double)(ns - clock->ns) / (double)elapsed * 0x1p32);
        clock->window = elapsed < PT_WINDOW_TICKS / 2 ? 2 * elapsed : PT_WINDOW_TICKS;
    }
    clock->ticks = ticks;
    clock->ns = ns;
    return ns;
}

/* May step back by a few nanoseconds where two windows meet. */
static inline int64_t pt_now(pt_clock *clock) {
    if (!pt_ticks_are_steady) return pt_instructions ? pt_own_instructions(pt_instructions) : pt_monotonic_ns();
    uint64_t elapsed = pt_ticks() - clock->ticks;
    if (PT_LIKELY(elapsed < clock->window)) return clock->ns + (int64_t)(elapsed * clock->rate >> 32);
    return pt_anchor_clock(clock);
}

#endif
