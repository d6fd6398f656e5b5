/* Adds up what timers cost beyond a bare region, whose cost the reader multiplies by the entries.
 *
 * Short steps are priced in calls of an empty Python function, which cost.py times. Steps whose length varies
 * are timed. The GIL guards the state.
 */
#pragma once

#include "text.h"

/* From comparing the CPU time of plain and timed loops in CPython 3.11 and 3.13. */
enum {
    WRAPPER_CALLS = 1,
    LENT_FRAME_CALLS = 1,
    SUBJECT_CALLS = 6,
    RESUMPTION_CALLS = 8,
    LOOK_AT_CALLER_CALLS = 2,
};

#define UNSAVED_COST_NS 20000
/* A step of this length is worth the system call that reads the thread's CPU time. */
#define LONG_STEP_NS 20000
/* A longer reading of the elapsed time is taken to include a wait for a core. */
#define LONGEST_ELAPSED_NS 250000

static pt_name *cost_note;
static int64_t call_ns, unsaved_cost_ns;

static PT_COLD void save_cost(void) {
    if (unsaved_cost_ns) pt_count(cost_note, unsaved_cost_ns);
    unsaved_cost_ns = 0;
}

static inline void add_cost(int64_t ns) {
    unsaved_cost_ns += ns;
    if (!PT_LIKELY(unsaved_cost_ns < UNSAVED_COST_NS)) save_cost();
}

static inline void add_calls(int64_t calls) { add_cost(calls * call_ns); }

typedef struct {
    int *was_long; /* whether the previous step of this kind was */
    clockid_t clock;
    int64_t start_ns;
} Stopwatch;

static Stopwatch start_stopwatch(int *was_long) {
    clockid_t clock = *was_long ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    return (Stopwatch){was_long, clock, pt_clock_ns(clock)};
}

static void add_stopwatch(Stopwatch watch) {
    int64_t ns = pt_clock_ns(watch.clock) - watch.start_ns;
    *watch.was_long = ns > LONG_STEP_NS;
    add_cost(watch.clock == CLOCK_MONOTONIC && ns > LONGEST_ELAPSED_NS ? LONGEST_ELAPSED_NS : ns);
}

static PT_COLD void enter_new_path(pt_name *pass, pt_name *subject) {
    static int was_long;
    Stopwatch watch = start_stopwatch(&was_long);
    pt_enter(pass, subject);
    add_stopwatch(watch);
}

/* As `pt_enter`. The first entry by each path grows the tree and the file, which costs many regions. */
static inline void enter_at_cost(pt_name *pass, pt_name *subject, int calls) {
    pt_thread *thread = pt_current();
    if (!thread) return;
    add_calls(calls);
    if (PT_LIKELY(pt_find(&thread->steps, thread->cell, pass, subject)->value)) pt_enter(pass, subject);
    else enter_new_path(pass, subject);
}
