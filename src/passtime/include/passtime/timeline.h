/* Single spans, which are recorded only if PASSTIME_TIMELINE says how many a process may keep.
 *
 * Once there are that many, a new span takes the record of the shortest. No span is shorter than those inside
 * it, so the outermost stay. Regions that are still open are noted at checkpoints, for the case of a kill.
 */
#ifndef PASSTIME_TIMELINE_H
#define PASSTIME_TIMELINE_H

#include "thread.h"

#define PT_MAX_SPANS 10000000

static inline size_t pt_wanted_spans(void) {
    const char *text = getenv("PASSTIME_TIMELINE");
    long wanted = text ? strtol(text, NULL, 10) : 0;
    return wanted < 0 ? 0 : wanted > PT_MAX_SPANS ? PT_MAX_SPANS : (size_t)wanted;
}

/* Under the lock. */
static inline pt_span_record *pt_new_span(void) {
    pt_span_record *span = (pt_span_record *)pt_new_record(PT_SPAN_RECORD, sizeof *span);
    if (!span) return NULL;
    span->duration_ns = PT_NO_SPAN;
    pt_commit(&pt_process.spool, &span->record);
    return span;
}

/* The record is void while it changes, so a kill cannot leave half of one span and half of another. */
static inline void pt_write_span(pt_span_record *span, const pt_thread *thread, size_t index, int64_t duration_ns) {
    const pt_cell *cell = index + 1 < thread->depth ? thread->frames[index + 1].outer : thread->cell;
    PT_STORE(span->duration_ns, PT_NO_SPAN);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    span->node = cell->record->node;
    span->subject_node = cell->record->subject_node;
    span->thread = thread->id;
    span->start_ns = thread->frames[index].start_ns;
    PT_STORE(span->duration_ns, duration_ns);
}

/* Under the lock. Moves a span down the heap until none below it is shorter. */
static inline void pt_sink_span(size_t index) {
    pt_span_record **heap = pt_process.spans, *span = heap[index];
    for (size_t child; (child = 2 * index + 1) < pt_process.span_count; index = child) {
        if (child + 1 < pt_process.span_count && heap[child + 1]->duration_ns < heap[child]->duration_ns) child++;
        if (heap[child]->duration_ns >= span->duration_ns) break;
        heap[index] = heap[child];
    }
    heap[index] = span;
}

/* Under the lock. The spans become a heap only when there is no room for more. */
static inline void pt_add_span(const pt_thread *thread, size_t index, int64_t duration_ns) {
    size_t limit = pt_process.span_limit;
    if (!pt_process.spans) pt_process.spans = (pt_span_record **)pt_zeroed(limit * sizeof *pt_process.spans);
    pt_span_record *span = (pt_span_record *)(pt_process.spans ? pt_new_span() : pt_give_up(ENOMEM));
    if (!span) return;
    pt_write_span(span, thread, index, duration_ns);
    pt_process.spans[pt_process.span_count++] = span;
    if (pt_process.span_count == limit)
        for (size_t parent = limit / 2; parent--;) pt_sink_span(parent);
}

static inline void pt_keep_span(pt_thread *thread, size_t index, int64_t duration_ns) {
    int saved = pt_lock();
    if (pt_process.span_count < pt_process.span_limit) {
        pt_add_span(thread, index, duration_ns);
    } else {
        if (duration_ns >= pt_process.spans[0]->duration_ns) {
            pt_write_span(pt_process.spans[0], thread, index, duration_ns);
            pt_sink_span(0);
        }
        thread->shortest_ns = pt_process.spans[0]->duration_ns;
        thread->record->spans_left_out++;
    }
    pt_unlock(saved);
}

/* Offers the timeline every region beyond the first `depth`, just before they are closed. */
static __attribute__((noinline, unused)) void pt_end_spans(pt_thread *thread, size_t depth, int64_t now) {
    for (size_t index = thread->depth; index-- > depth;) {
        int64_t duration_ns = now - thread->frames[index].start_ns;
        if (index < thread->noted_depth) {
            PT_STORE(thread->open_spans[index]->duration_ns, PT_NO_SPAN);
            thread->noted_depth = index;
        }
        if (duration_ns >= thread->shortest_ns) pt_keep_span(thread, index, duration_ns);
        else thread->record->spans_left_out++;
    }
}

static PT_COLD void pt_note_open_spans(pt_thread *thread) {
    if (!thread->has_timeline) return;
    int saved = pt_lock();
    for (; thread->noted_depth < thread->depth && thread->noted_depth < PT_MAX_OPEN_SPANS; thread->noted_depth++) {
        pt_span_record **span = &thread->open_spans[thread->noted_depth];
        if (!*span && !(*span = pt_new_span())) break;
        pt_write_span(*span, thread, thread->noted_depth, PT_OPEN_SPAN);
    }
    pt_unlock(saved);
}

#endif
