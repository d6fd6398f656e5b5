/* The recording of one process: its start, checkpoints, forks and end, and the names in its file. */
#ifndef PASSTIME_PROCESS_H
#define PASSTIME_PROCESS_H

#include <pthread.h>

#include "clock.h"
#include "names.h"
#include "spool.h"

static struct {
    int on;
    /* Rises with each start, stop and fork. What a thread or a name remembers of an earlier one is void. */
    unsigned generation;
    char folder[PT_MAX_PATH];
    pt_name *program;
    int64_t region_cost_ns;
    size_t span_limit; /* 0 without a timeline */
    pt_table names;

    unsigned opened; /* the generation that the fields below belong to */
    pt_spool spool;
    pt_table nodes; /* from a parent and a name to the child, which the table's user owns */
    int32_t name_count, node_count, thread_count;
    pt_span_record **spans;
    size_t span_count;
} pt_process;

/* Guards all of `pt_process` but `on` and `generation`, which may be read without it. */
static pthread_mutex_t pt_mutex = PTHREAD_MUTEX_INITIALIZER;

/* The recorder's system calls must not show in the program's errno. */
static inline int pt_lock(void) {
    int saved_errno = errno;
    pthread_mutex_lock(&pt_mutex);
    return saved_errno;
}

static inline void pt_unlock(int saved_errno) {
    pthread_mutex_unlock(&pt_mutex);
    errno = saved_errno;
}

static inline int pt_is_on(void) { return __atomic_load_n(&pt_process.on, __ATOMIC_RELAXED); }

/* Under the lock. NULL unless this generation has a file. */
static inline pt_header *pt_own_header(void) {
    return pt_process.opened == pt_process.generation ? pt_process.spool.header : NULL;
}

/* Under the lock. Stops recording for good, keeps what there is, and returns NULL. */
static PT_COLD void *pt_give_up(int error) {
    pt_header *header = pt_own_header();
    if (header && !header->error) header->error = error;
    PT_STORE(pt_process.on, 0);
    return NULL;
}

/* Under the lock. */
static inline void *pt_new_record(uint32_t kind, size_t size) {
    pt_record *record = pt_reserve(&pt_process.spool, kind, size);
    return record ? record : pt_give_up(ENOSPC);
}

/* Under the lock. Writes a name to the file unless it is there. Returns 0 on failure. */
static PT_COLD int pt_publish(pt_name *name) {
    if (name->generation == pt_process.generation) return 1;
    if (name->task && !pt_publish(name->task)) return 0;
    size_t size = name->scope.size + name->text.size;
    pt_name_record *record = (pt_name_record *)pt_new_record(PT_NAME_RECORD, sizeof *record + size);
    if (!record) return 0;
    record->role = name->role;
    record->task = name->task ? name->task->id : -1;
    record->scope_size = (int32_t)name->scope.size;
    record->text_size = (int32_t)name->text.size;
    memcpy(record + 1, name->scope.bytes, size);
    pt_commit(&pt_process.spool, &record->record);
    name->id = pt_process.name_count++;
    name->record = record;
    PT_STORE(name->generation, pt_process.generation);
    return 1;
}

/* Under the lock. */
static inline void pt_forget_file(void) {
    pt_close_spool(&pt_process.spool);
    for (size_t index = 0; index < pt_process.nodes.size; index++) pt_free(pt_process.nodes.slots[index].value);
    pt_clear(&pt_process.nodes);
    pt_process.name_count = pt_process.node_count = pt_process.thread_count = 0;
    pt_free(pt_process.spans);
    pt_process.spans = NULL;
    pt_process.span_count = 0;
}

/* Under the lock. Opens the file at the first event, so that a fork that only goes on to exec leaves none. */
static PT_COLD int pt_ensure_file(void) {
    if (!pt_process.on || pt_process.opened == pt_process.generation) return pt_process.on;
    pt_forget_file();
    pt_process.opened = pt_process.generation;
    int error = pt_open_spool(&pt_process.spool, pt_process.folder);
    if (error) return pt_give_up(error) != NULL;
    pt_process.spool.header->region_cost_ns = pt_process.region_cost_ns;
    pt_record *mark = pt_instructions ? (pt_record *)pt_new_record(PT_COUNTING_RECORD, sizeof *mark) : NULL;
    if (mark) pt_commit(&pt_process.spool, mark);
    return pt_publish(pt_process.program);
}

/* NULL if memory is short. Every function that takes a name accepts that. */
static inline pt_name *pt_intern(int role, pt_text scope, pt_text text, pt_name *task) {
    int saved = pt_lock();
    pt_name *name = pt_find_name(&pt_process.names, role, scope, text, task);
    if (!name) pt_give_up(ENOMEM);
    pt_unlock(saved);
    return name;
}

/* Adds to a counter, or makes a note. */
static inline void pt_count(pt_name *name, int64_t amount) {
    if (!pt_is_on() || !name) return;
    if (PT_LOAD(name->generation) != PT_LOAD(pt_process.generation)) {
        int saved = pt_lock(), published = pt_ensure_file() && pt_publish(name);
        pt_unlock(saved);
        if (!published) return;
    }
    __atomic_fetch_add(&name->record->value, amount, __ATOMIC_RELAXED);
}

static PT_COLD void pt_note(const char *scope, pt_text text) {
    pt_count(pt_intern(PT_NOTE, pt_text_of(scope), text, NULL), 1);
}

enum { PT_PASSING, PT_THOROUGH, PT_FINAL };

/* Stores the process's time and memory so far, which are all that is known of them if it is killed. */
static PT_COLD void pt_checkpoint(int64_t now, int kind) {
    int saved = pt_lock();
    pt_header *header = pt_own_header();
    if (header) {
        if (pt_instructions) now = pt_monotonic_ns();
        if (now > header->end_ns) header->end_ns = now;
        header->cpu_ns = pt_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        if (kind != PT_PASSING) {
            header->peak_bytes = pt_peak_bytes();
            header->ended = kind == PT_FINAL;
        }
    }
    pt_unlock(saved);
}

static inline void pt_before_fork(void) { pthread_mutex_lock(&pt_mutex); }

static inline void pt_after_fork_in_parent(void) { pthread_mutex_unlock(&pt_mutex); }

static inline void pt_after_fork_in_child(void) {
    PT_STORE(pt_process.generation, pt_process.generation + 1);
    PT_STORE(pt_process.on, pt_process.folder[0] != '\0');
    pthread_mutex_unlock(&pt_mutex);
}

#endif
