/* The timer core, for one translation unit of a C11 or C++17 program.
 *
 * At each entry and exit, the time since the thread's previous event goes to the cell that was innermost:
 *
 *     A  [-------------------------]        flat A = 1 + 3
 *     B         [----------]                flat B = 2
 *        |  1   |    2     |   3   |
 *
 * Every function may be called from any thread, and does nothing while no recording is on.
 */
#ifndef PASSTIME_CORE_H
#define PASSTIME_CORE_H

#include "timeline.h"

#define PT_CHECKPOINT_NS 5000000

static PT_COLD void pt_charge_pause(pt_thread *thread, int64_t now, int64_t gap_ns) {
    pt_pause pause = pt_pause_before(&thread->watch, now, gap_ns);
    thread->cell->record->queued_ns += pause.queued_ns;
    thread->cell->record->blocked_ns += pause.blocked_ns;
}

static inline int64_t pt_charge(pt_thread *thread) {
    int64_t now = pt_now(&thread->clock), last = thread->record->last_ns;
    if (now < last) now = last;
    thread->record->last_ns = now;
    thread->cell->record->flat_ns += now - last;
    if (!PT_LIKELY(!pt_may_have_paused(&thread->watch, now, now - last))) pt_charge_pause(thread, now, now - last);
    if (!PT_LIKELY(now < thread->checkpoint_ns)) {
        thread->checkpoint_ns = now + PT_CHECKPOINT_NS;
        pt_checkpoint(now, PT_PASSING);
        pt_note_open_spans(thread);
    }
    return now;
}

static inline void pt_move_to(pt_thread *thread, pt_cell *cell) {
    thread->cell = cell;
    thread->record->node = cell->record->node;
}

/* `entries` is 1 for a new region, and 0 for one that goes on after a suspension. */
static inline void pt_push(pt_thread *thread, pt_region region, int entries) {
    pt_slot *step = pt_find(&thread->steps, thread->cell, region.pass, region.subject);
    if (!PT_LIKELY(step->value) && !(step = pt_learn_step(thread, region))) return;
    if (!PT_LIKELY(thread->depth < thread->capacity) && !pt_grow_stack(thread)) return;
    pt_cell *cell = (pt_cell *)step->value;
    pt_frame frame = {region, thread->cell, pt_charge(thread)};
    thread->frames[thread->depth++] = frame;
    cell->record->count += entries;
    if (cell->subject_node != frame.outer->subject_node) cell->record->subject_count += entries;
    if (step->extra) ((pt_cell *)step->extra)->record->count += entries;
    pt_move_to(thread, cell);
}

/* Closes every region beyond the first `depth`, and returns how long the outermost of them was open. */
static inline int64_t pt_pop_to(pt_thread *thread, size_t depth) {
    int64_t now = pt_charge(thread);
    if (!PT_LIKELY(!thread->has_timeline)) pt_end_spans(thread, depth, now);
    thread->depth = depth;
    pt_move_to(thread, thread->frames[depth].outer);
    return now - thread->frames[depth].start_ns;
}

static inline void pt_enter(pt_name *pass, pt_name *subject) {
    pt_thread *thread = pt_current();
    pt_region region = {pass, subject};
    if (thread && pass) pt_push(thread, region, 1);
}

/* Takes a region out of the middle of the stack. Those that were opened after it stay open. */
static PT_COLD void pt_exit_out_of_order(pt_thread *thread, pt_name *pass) {
    size_t depth = thread->depth, found = depth;
    while (found && thread->frames[found - 1].region.pass != pass) found--;
    if (!found) return; /* it was entered before the recording began, or before a fork */
    pt_note("out of order", pass->text);
    pt_pop_to(thread, found - 1);
    for (size_t index = found; index < depth; index++) pt_push(thread, thread->frames[index].region, 0);
}

/* Closes the innermost region of `pass`. Returns how long it was open, or -1 if it was not the innermost. */
static inline int64_t pt_exit(pt_name *pass) {
    pt_thread *thread = pt_current();
    if (!thread || !thread->depth) return -1;
    if (PT_LIKELY(thread->frames[thread->depth - 1].region.pass == pass)) return pt_pop_to(thread, thread->depth - 1);
    pt_exit_out_of_order(thread, pass);
    return -1;
}

/* Brings the file up to date for the calling thread. `kind` is PT_FINAL if the process is about to end. */
static inline void pt_flush(int kind) {
    pt_thread *thread = pt_current();
    pt_checkpoint(thread ? pt_charge(thread) : pt_monotonic_ns(), kind);
    if (thread) pt_note_open_spans(thread);
}

/* Under `run --sample`, a signal handler asks which pass is open: the start of our file, and a node in it. */
typedef struct {
    int64_t file, node;
} pt_open_pass;

static inline pt_open_pass pt_tell_open_pass(void) {
    /* A library's thread-local variable may be allocated on first use, which a handler must not do. */
    const pt_thread *thread = (const pt_thread *)pthread_getspecific(pt_thread_key);
    const pt_header *header = pt_own_header();
    pt_open_pass found = {0, 0};
    if (thread && header && thread->generation == pt_process.generation && thread->record->node >= 0) {
        found.file = header->start_ns;
        found.node = thread->record->node;
    }
    return found;
}

#ifdef __GLIBC__
/* A weak reference, since before glibc 2.34 a program would have to be linked with -ldl. */
static void *pt_dlsym(void *library, const char *name) __attribute__((weakref("dlsym")));

static inline void pt_offer_passes(int is_offered) {
    const char *is_sampled = getenv("PASSTIME_SAMPLE");
    void *found = is_sampled && *is_sampled && pt_dlsym ? pt_dlsym(NULL, "passtime_offer_passes") : NULL;
    void (*offer)(pt_open_pass (*)(void), int);
    memcpy(&offer, &found, sizeof offer);
    if (offer) offer(pt_tell_open_pass, is_offered);
}
#else
static inline void pt_offer_passes(int is_offered) { (void)is_offered; }
#endif

/* It also runs when a library is unloaded. */
static inline void pt_at_exit(void) {
    pt_flush(PT_FINAL);
    pt_offer_passes(0);
}

static inline void pt_prepare(void) {
    pt_choose_clock();
    pthread_key_create(&pt_thread_key, pt_retire_thread);
    pthread_atfork(pt_before_fork, pt_after_fork_in_parent, pt_after_fork_in_child);
    atexit(pt_at_exit);
    pt_offer_passes(1);
}

/* Starts recording into a new file in `folder`. Forked children go on in files of their own. */
static inline void pt_start(const char *folder, pt_text program) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, pt_prepare);
    pt_name *name = pt_intern(PT_NOTE, pt_text_of("program"), program, NULL);
    int saved = pt_lock();
    if (name && strlen(folder) < sizeof pt_process.folder) {
        strcpy(pt_process.folder, folder);
        pt_process.program = name;
        pt_process.span_limit = pt_wanted_spans();
        PT_STORE(pt_process.generation, pt_process.generation + 1);
        PT_STORE(pt_process.on, 1);
    }
    pt_unlock(saved);
    pt_flush(PT_THOROUGH);
}

/* No other thread may be inside the core, because the file is unmapped. */
static inline void pt_stop(void) {
    int saved = pt_lock();
    PT_STORE(pt_process.on, 0);
    PT_STORE(pt_process.generation, pt_process.generation + 1);
    pt_process.folder[0] = '\0';
    pt_forget_file();
    pt_unlock(saved);
}

/* Tells reports what one region costs in this process and its forks. */
static inline void pt_set_region_cost(int64_t ns) {
    int saved = pt_lock();
    pt_header *header = pt_own_header();
    pt_process.region_cost_ns = ns;
    if (header) header->region_cost_ns = ns;
    pt_unlock(saved);
}

#endif
