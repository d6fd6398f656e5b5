/* The spool file: one process's figures, kept in shared memory-mapped pages so that no kind of death loses
 * them. readers/spool/calls_file.py is its reader, on the same machine. A program that was built with passtime.h goes on
 * writing its release's layout, so records may gain kinds and last fields, and nothing else may change.
 *
 *   pt_header, then records up to `used`. Each starts with a pt_record and is a multiple of 8 bytes long.
 *   Names, nodes, cells and threads are each numbered from 0 in the order of the file; -1 stands for none.
 *
 * A record is written before `used` moves past it, and never moves, so the file is sound at every instant.
 * The caller serialises all calls.
 */
#ifndef PASSTIME_SPOOL_H
#define PASSTIME_SPOOL_H

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

#include "system.h"

#define PT_MAGIC "PTSPOOL1"
#define PT_FIRST_CHUNK 16384 /* or a page, if that is more */
#define PT_MAX_CHUNKS 24
#define PT_MAX_PATH 4096

typedef struct {
    char magic[8];
    int64_t used;
    int64_t pid, birth, parent;
    int64_t start_ns;
    int64_t end_ns, cpu_ns, peak_bytes; /* as of the latest checkpoint */
    int64_t region_cost_ns;
    int64_t ended; /* whether the process said goodbye */
    int64_t error; /* the errno that stopped the recording */
} pt_header;

enum {
    PT_PADDING, PT_NAME_RECORD, PT_NODE_RECORD, PT_CELL_RECORD, PT_THREAD_RECORD, PT_SPAN_RECORD, PT_REPORT_RECORD,
    PT_COUNTING_RECORD /* has no fields, and says that the times of cells, threads and reports are instructions */
};

typedef struct {
    uint32_t kind, size;
} pt_record;

typedef struct {
    pt_record record;
    int64_t value; /* a counter's total, or how often a note was made */
    int32_t role, task, scope_size, text_size; /* the scope and the text follow, in UTF-8 */
} pt_name_record;

typedef struct {
    pt_record record;
    int32_t parent, name;
} pt_node_record;

/* What one thread did at one node of the call tree, under one node of the subject tree. */
typedef struct {
    pt_record record;
    int32_t node, subject_node;
    int64_t flat_ns, count, subject_count, allocated_bytes;
    int64_t queued_ns, blocked_ns; /* the parts of `flat_ns` that were spent off the processor */
} pt_cell_record;

typedef struct {
    pt_record record;
    int64_t last_ns; /* its latest event: time up to here is charged */
    int64_t node;    /* what is open */
    int64_t spans_left_out;
} pt_thread_record;

/* In place of a duration. An open span lasts until its thread's latest event. */
enum { PT_NO_SPAN = -1, PT_OPEN_SPAN = -2 };

/* It can be used again for another span, so its nodes may come later in the file. */
typedef struct {
    pt_record record;
    int32_t node, subject_node;
    int64_t thread, start_ns, duration_ns;
} pt_span_record;

typedef struct {
    int32_t parent, name; /* the parent is an earlier pass of the same record, or -1 */
    int64_t flat_ns, count;
    int64_t collected_ns, collections; /* garbage collection inside it, which is not in `flat_ns` */
} pt_reported_pass;

/* Passes that a compiler reported once they were over. The cell of these nodes has their time already. */
typedef struct {
    pt_record record;
    int32_t node, subject_node;
    int32_t subject, pass_count; /* the name of their own subject, and how many pt_reported_pass follow */
    int64_t elapsed_ns;          /* what they took of the reporting thread's time */
} pt_report_record;

typedef struct {
    char path[PT_MAX_PATH]; /* no descriptor is kept, since the program may close or reuse any */
    pt_header *header;
    struct {
        char *start;
        size_t size;
    } chunks[PT_MAX_CHUNKS];
    int chunk_count;
    int64_t size;
} pt_spool;

/* Writes the zeros out, because touching a hole on a full disk raises SIGBUS. Returns an errno. */
static inline int pt_allocate(int file, int64_t from, int64_t to) {
    static char zeros[PT_FIRST_CHUNK];
    if (!pt_may_grow_to(to)) return EFBIG;
    if (lseek(file, (off_t)from, SEEK_SET) < 0) return errno;
    while (from < to) {
        size_t size = to - from < PT_FIRST_CHUNK ? (size_t)(to - from) : sizeof zeros;
        ssize_t written = write(file, zeros, size);
        if (written < 0 && errno != EINTR) return errno;
        if (written > 0) from += written;
    }
    return 0;
}

/* Doubles the file. Returns an errno. */
static PT_COLD int pt_add_chunk(pt_spool *spool) {
    if (spool->chunk_count == PT_MAX_CHUNKS) return EFBIG;
    long page = sysconf(_SC_PAGESIZE);
    size_t size = (size_t)(spool->size ? spool->size : page > PT_FIRST_CHUNK ? page : PT_FIRST_CHUNK);
    int file = open(spool->path, O_RDWR | O_CLOEXEC | (spool->size ? 0 : O_CREAT | O_EXCL), 0600);
    if (file < 0) return errno;
    int error = pt_allocate(file, spool->size, spool->size + (int64_t)size);
    void *start = error ? NULL : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)spool->size);
    if (start == MAP_FAILED) error = errno;
    close(file);
    if (error) return error;
    spool->chunks[spool->chunk_count].start = (char *)start;
    spool->chunks[spool->chunk_count++].size = size;
    spool->size += (int64_t)size;
    return 0;
}

static inline void pt_close_spool(pt_spool *spool) {
    for (int index = 0; index < spool->chunk_count; index++)
        munmap(spool->chunks[index].start, spool->chunks[index].size);
    memset(spool, 0, sizeof *spool);
}

/* Returns an errno. A file without a header tells the reader that a process could not record. */
static inline int pt_open_spool(pt_spool *spool, const char *folder) {
    int64_t now = pt_monotonic_ns();
    int length = snprintf(spool->path, PT_MAX_PATH, "%s/%ld-%lld.calls", folder, (long)getpid(), (long long)now);
    int error = length >= PT_MAX_PATH ? ENAMETOOLONG : pt_add_chunk(spool);
    if (error) return error;
    pt_header *header = (pt_header *)(void *)spool->chunks[0].start;
    header->used = sizeof *header;
    header->pid = getpid();
    header->birth = pt_birth("/proc/self/stat");
    header->parent = getppid();
    header->start_ns = header->end_ns = now;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    memcpy(header->magic, PT_MAGIC, sizeof header->magic);
    spool->header = header;
    return 0;
}

static inline pt_record *pt_spool_end(const pt_spool *spool) {
    int last = spool->chunk_count - 1;
    size_t left = (size_t)(spool->size - spool->header->used);
    return (pt_record *)(void *)(spool->chunks[last].start + spool->chunks[last].size - left);
}

static inline void pt_commit(pt_spool *spool, const pt_record *record) {
    PT_STORE(spool->header->used, spool->header->used + record->size);
}

/* A zeroed record to fill and then commit, or NULL once the header has an error. */
static inline pt_record *pt_reserve(pt_spool *spool, uint32_t kind, size_t size) {
    size = (size + 7) & ~(size_t)7;
    while (!spool->header->error && spool->header->used + (int64_t)size > spool->size) {
        if (spool->header->used < spool->size) {
            pt_record *padding = pt_spool_end(spool);
            padding->size = (uint32_t)(spool->size - spool->header->used);
            pt_commit(spool, padding);
        }
        spool->header->error = pt_add_chunk(spool);
    }
    if (spool->header->error) return NULL;
    pt_record *record = pt_spool_end(spool);
    record->kind = kind;
    record->size = (uint32_t)size;
    return record;
}

#endif
