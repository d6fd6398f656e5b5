/* What each thread keeps: its stack of open regions, its cells, and a cache of the steps between cells.
 * The state of a thread that ends goes to the next one that starts, so memory follows the number of threads
 * at one time and not their total.
 */
#ifndef PASSTIME_THREAD_H
#define PASSTIME_THREAD_H

#include "pauses.h"
#include "tree.h"

#define PT_MAX_OPEN_SPANS 64

typedef struct {
    pt_cell_record *record;
    pt_node *node, *subject_node;
} pt_cell;

typedef struct {
    pt_name *pass, *subject;
} pt_region;

typedef struct {
    pt_region region;
    pt_cell *outer; /* the cell to go back to */
    int64_t start_ns;
} pt_frame;

typedef struct pt_thread {
    unsigned generation;
    pt_thread_record *record;
    pt_cell *cell;
    pt_frame *frames;
    size_t depth, capacity;
    pt_clock clock;
    int64_t checkpoint_ns;
    int has_timeline;
    pt_watch watch;
    /* From a cell and a region to the cell inside. `extra` is the cell of a task entered on the way. */
    pt_table steps;
    pt_table cells; /* from a node and a subject node to the cell, which it owns */
    struct pt_thread *next_idle;

    int32_t id;
    int64_t shortest_ns; /* the timeline is known to have no room for a shorter span */
    size_t noted_depth;  /* so many of the frames are in `open_spans` */
    pt_span_record *open_spans[PT_MAX_OPEN_SPANS];
} pt_thread;

static __thread pt_thread *pt_self;
static pthread_key_t pt_thread_key;
static pt_thread *pt_idle_threads;

/* Under the lock. */
static inline pt_cell *pt_cell_at(pt_thread *thread, pt_node *node, pt_node *subject_node) {
    if (!pt_process.on || !pt_make_room(&thread->cells)) return (pt_cell *)pt_give_up(ENOMEM);
    pt_cell *cell = (pt_cell *)pt_find(&thread->cells, node, subject_node, NULL)->value;
    if (cell) return cell;
    pt_cell_record *record = (pt_cell_record *)pt_new_record(PT_CELL_RECORD, sizeof *record);
    if (!record || !(cell = (pt_cell *)pt_zeroed(sizeof *cell))) return (pt_cell *)pt_give_up(ENOMEM);
    record->node = pt_node_id(node);
    record->subject_node = pt_node_id(subject_node);
    pt_commit(&pt_process.spool, &record->record);
    cell->record = record;
    cell->node = node;
    cell->subject_node = subject_node;
    pt_put(&thread->cells, node, subject_node, NULL, cell);
    return cell;
}

/* Works out a step that this thread has not taken before. */
static PT_COLD pt_slot *pt_learn_step(pt_thread *thread, pt_region region) {
    int saved = pt_lock();
    pt_node *node = thread->cell->node, *subject_node = thread->cell->subject_node;
    pt_cell *task_cell = NULL;
    if (region.subject) subject_node = pt_descend(subject_node, region.subject);
    if (region.pass->task && !pt_is_open(node, region.pass->task)) {
        node = pt_descend(node, region.pass->task);
        task_cell = pt_cell_at(thread, node, subject_node);
    }
    pt_cell *cell = pt_cell_at(thread, pt_descend(node, region.pass), subject_node);
    pt_slot *step = NULL;
    if (cell && pt_make_room(&thread->steps)) {
        step = pt_put(&thread->steps, thread->cell, region.pass, region.subject, cell);
        step->extra = task_cell;
    } else {
        pt_give_up(ENOMEM);
    }
    pt_unlock(saved);
    return step;
}

static PT_COLD int pt_grow_stack(pt_thread *thread) {
    int saved = pt_lock();
    size_t capacity = thread->capacity ? 2 * thread->capacity : 32;
    pt_frame *frames = (pt_frame *)pt_zeroed(capacity * sizeof *frames);
    if (frames) {
        if (thread->frames) memcpy(frames, thread->frames, thread->capacity * sizeof *frames);
        pt_free(thread->frames);
        thread->frames = frames;
        thread->capacity = capacity;
    } else {
        pt_give_up(ENOMEM);
    }
    pt_unlock(saved);
    return frames != NULL;
}

/* Under the lock. Gives a thread an empty stack and a place in the current file. */
static inline int pt_renew_thread(pt_thread *thread) {
    for (size_t index = 0; index < thread->cells.size; index++) pt_free(thread->cells.slots[index].value);
    pt_clear(&thread->cells);
    pt_clear(&thread->steps);
    thread->depth = thread->noted_depth = 0;
    thread->checkpoint_ns = thread->shortest_ns = 0;
    thread->has_timeline = pt_process.span_limit != 0;
    memset(thread->open_spans, 0, sizeof thread->open_spans);
    if (!pt_make_room(&thread->steps)) return pt_give_up(ENOMEM) != NULL;
    thread->cell = pt_cell_at(thread, NULL, NULL);
    thread->record = (pt_thread_record *)pt_new_record(PT_THREAD_RECORD, sizeof *thread->record);
    if (!thread->cell || !thread->record) return 0;
    thread->record->node = -1;
    pt_commit(&pt_process.spool, &thread->record->record);
    thread->id = pt_process.thread_count++;
    thread->generation = pt_process.generation;
    return 1;
}

static PT_COLD pt_thread *pt_adopt_thread(void) {
    int saved = pt_lock();
    pt_thread *thread = pt_self;
    if (!thread && (thread = pt_idle_threads)) pt_idle_threads = thread->next_idle;
    if (!thread && !(thread = (pt_thread *)pt_zeroed(sizeof *thread))) pt_give_up(ENOMEM);
    pthread_setspecific(pt_thread_key, pt_self = thread);
    int ready = thread && pt_ensure_file() && (thread->generation == pt_process.generation || pt_renew_thread(thread));
    if (ready && pt_instructions) {
        thread->record->last_ns = pt_now(&thread->clock);
        thread->watch.gap_ns = thread->watch.due_ns = INT64_MAX; /* a count has no pauses */
    } else if (ready) {
        thread->record->last_ns = pt_start_watch(&thread->watch);
    }
    pt_unlock(saved);
    return ready ? thread : NULL;
}

/* A region that the thread left open stays in the file, where the reader finds and reports it. */
static inline void pt_retire_thread(void *state) {
    pt_thread *thread = (pt_thread *)state;
    int saved = pt_lock();
    if (thread->depth) thread->generation = 0;
    thread->next_idle = pt_idle_threads;
    pt_idle_threads = thread;
    pt_self = NULL;
    pt_unlock(saved);
}

/* The calling thread's state, or NULL while nothing is recorded. */
static inline pt_thread *pt_current(void) {
    if (!pt_is_on()) return NULL;
    pt_thread *thread = pt_self;
    return PT_LIKELY(thread && thread->generation == PT_LOAD(pt_process.generation)) ? thread : pt_adopt_thread();
}

#endif
