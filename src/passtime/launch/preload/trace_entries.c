/* Takes the spans of a trace from LLVM's memory, since LLVM's own writer adds 4 to 6% to a compile.
 * readers/fold/entries.h reads the result, and has its layout.
 *
 * LLVM's profiler is private to one of its source files, and begins like this:
 *
 *                  a vector with room for 16 open spans    a vector with room for 128 finished ones
 *     14 to 18     `entry`                                 `entry`
 *     from 19      pointers                                `wide_entry`
 *
 * No version is trusted to be so. A trial must find its own spans there, or else the writing is left to LLVM.
 */
#include "llvm.h"

#include <sys/syscall.h>

#define MAGIC "PTENTRY1"
#define OPEN_ROOM 16
#define FINISHED_ROOM 128

/* LLVM's SmallVector. The room for its first items follows. */
typedef struct {
    const char *items;
    uint32_t count, capacity;
} vector;

/* libstdc++'s. */
typedef struct {
    text text;
    char room[16];
} string;

typedef struct {
    int64_t start_ns, end_ns;
    string name, detail;
} entry;

typedef struct {
    entry entry;
    string file;
    int64_t line;
    uint8_t kind; /* a bool in LLVM 19, and then an enum */
} wide_entry;

typedef struct {
    char magic[sizeof MAGIC - 1];
    int64_t thread, calendar_ns, count;
} file_header;

typedef struct {
    int64_t start_ns, end_ns;
    uint32_t name_bytes, detail_bytes, flags, unused;
} record;

enum { IS_APART = 1, IS_INSTANT = 2, REPEATS_DETAIL = 4 };

static const char *(*profiler)(void);

static struct {
    bool is_proven, is_wide;
    uint8_t plain_kind, apart_kind;
} layout;

static struct {
    int file;
    size_t used;
    char bytes[64 << 10];
} output;

static const vector *finished_spans(void) {
    size_t open_span_bytes = layout.is_wide ? sizeof(void *) : sizeof(entry);
    return (const vector *)(profiler() + sizeof(vector) + OPEN_ROOM * open_span_bytes);
}

static const entry *entry_at(const vector *spans, size_t index) {
    return (const entry *)(spans->items + index * (layout.is_wide ? sizeof(wide_entry) : sizeof(entry)));
}

static uint8_t kind_of(const entry *span) { return layout.is_wide ? ((const wide_entry *)span)->kind : 0; }

static bool is_same(text a, text b) { return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0; }

/* The trial is small enough for all to stay in place, so no unproven pointer is followed. */
static bool holds_in_place(const vector *found, uint32_t count, uint32_t room) {
    return found->items == (const char *)(found + 1) && found->count == count && found->capacity == room;
}

static bool is_in_place(const string *found, const char *expected) {
    return found->text.bytes == found->room && is_same(found->text, text_of(expected));
}

/* The clock as LLVM sees it, which a library of the user's may fake. */
static int64_t now_ns(void) {
    struct timespec time = {0, 0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool finds_trial(const llvm_tracing *llvm, void (*begin_inner)(text name, text detail)) {
    int64_t before_ns = now_ns();
    llvm->begin(text_of("outer"), text_of("first detail"));
    begin_inner(text_of("the inner"), text_of("second"));
    llvm->end();
    llvm->end();
    if (!holds_in_place((const vector *)profiler(), 0, OPEN_ROOM)) return false;
    if (!holds_in_place(finished_spans(), 2, FINISHED_ROOM)) return false;
    const entry *inner = entry_at(finished_spans(), 0), *outer = entry_at(finished_spans(), 1);
    layout.plain_kind = kind_of(outer), layout.apart_kind = kind_of(inner);
    return is_in_place(&outer->name, "outer") && is_in_place(&outer->detail, "first detail") &&
           is_in_place(&inner->name, "the inner") && is_in_place(&inner->detail, "second") &&
           before_ns <= outer->start_ns && outer->start_ns <= inner->start_ns && inner->start_ns <= inner->end_ns &&
           inner->end_ns <= outer->end_ns && outer->end_ns <= now_ns() &&
           (!layout.is_wide || (layout.plain_kind == 0 && layout.apart_kind != 0));
}

bool prove_layout(const llvm_tracing *llvm) {
    if (profiler) return layout.is_proven;
    void (*clean_up)(void) = SYMBOL("_ZN4llvm24timeTraceProfilerCleanupEv");
    void (*begin_apart)(text name, text detail) = SYMBOL(BEGIN_APART);
    profiler = SYMBOL("_ZN4llvm28getTimeTraceProfilerInstanceEv");
    if (!clean_up || !profiler || profiler()) return false;
    layout.is_wide = begin_apart != NULL;
    leave_out_llvm_tracing();
    llvm->initialize(0, text_of(""), false);
    layout.is_proven = profiler() && finds_trial(llvm, begin_apart ?: llvm->begin);
    clean_up();
    if (counts) pt_leave_out(counts, (uintptr_t)write_entries);
    return layout.is_proven;
}

static void flush(void) {
    write_to_trace(output.file, output.bytes, output.used);
    output.used = 0;
}

static void put(const void *bytes, size_t size) {
    if (size > sizeof output.bytes - output.used) flush();
    if (size > sizeof output.bytes) {
        write_to_trace(output.file, bytes, size);
        return;
    }
    memcpy(output.bytes + output.used, bytes, size);
    output.used += size;
}

/* As LLVM's writer rounds it, so that a profile does not depend on which has written. */
static int64_t rounded(int64_t ns, int64_t origin_ns) { return (ns / 1000 - origin_ns / 1000) * 1000; }

static void put_entry(const entry *span, text last_detail, int64_t origin_ns) {
    text name = span->name.text, detail = span->detail.text;
    uint8_t kind = kind_of(span);
    uint32_t flags = kind == layout.plain_kind ? 0 : kind == layout.apart_kind ? IS_APART : IS_INSTANT;
    /* An optimiser runs hundreds of passes in a row on one function. */
    if (is_same(detail, last_detail)) flags |= REPEATS_DETAIL, detail.size = 0;
    record head = {rounded(span->start_ns, origin_ns), rounded(span->end_ns, origin_ns),
                   (uint32_t)name.size, (uint32_t)detail.size, flags, 0};
    put(&head, sizeof head);
    put(name.bytes, head.name_bytes);
    put(detail.bytes, head.detail_bytes);
}

ONE_PIECE bool write_entries(void) {
    trace_origin origin = origin_of_trace();
    if (!layout.is_proven || !origin.calendar_ns) return false;
    const vector *spans = finished_spans();
    file_header header = {.thread = syscall(SYS_gettid), .calendar_ns = origin.calendar_ns / 1000 * 1000};
    header.count = spans->count;
    memcpy(header.magic, MAGIC, sizeof header.magic);
    output.file = open_trace(O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC);
    put(&header, sizeof header);
    text last_detail = text_of("");
    for (size_t index = 0; index < spans->count; index++) {
        put_entry(entry_at(spans, index), last_detail, origin.clock_ns);
        last_detail = entry_at(spans, index)->detail.text;
    }
    flush();
    close(output.file);
    return true;
}
