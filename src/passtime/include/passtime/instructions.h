/* The instruction clock, as a program sees it. passtime's Valgrind tool (launch/valgrind/tool.c) keeps the counts
 * in memory that the program can read, and gives their address as the time of a clock that no kernel has.
 * Programs that were built with passtime.h rely on this layout, so it may only gain last fields.
 */
#ifndef PASSTIME_INSTRUCTIONS_H
#define PASSTIME_INSTRUCTIONS_H

#define PT_COUNTS_CLOCK 0x70617373
#define PT_MAX_LEFT_OUT 64

/* Valgrind runs one thread at a time, so whichever thread reads this finds its own figures. */
typedef volatile struct {
    long long own;    /* this thread's instructions */
    long long frozen; /* `own` as it was on entering a function that is left out, or else LLONG_MAX */
    long long others; /* those of the process's other threads */
    unsigned long long left_out_count, left_out[PT_MAX_LEFT_OUT];
} pt_counts;

static inline long long pt_own_instructions(pt_counts *counts) {
    long long own = counts->own, frozen = counts->frozen;
    return own < frozen ? own : frozen;
}

/* Neither this function nor what it calls will be counted. It must not have run yet. It may be null. */
static inline void pt_leave_out(pt_counts *counts, unsigned long long function) {
    unsigned long long count = counts->left_out_count;
    if (!function || count == PT_MAX_LEFT_OUT) return;
    counts->left_out[count] = function;
    counts->left_out_count = count + 1;
}

#endif
