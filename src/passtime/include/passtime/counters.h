/* Backs an array of block counters with a file, so that the counts outlive any kind of death.
 *
 * A unit's description is `<name>.unit`, and its counters are `<name>-<slot>.counts`. A process takes the
 * first slot that no running process has, and adds to what is there. So there are only as many files as there
 * were processes at one time, and no two processes race for a counter.
 */
#ifndef PASSTIME_COUNTERS_H
#define PASSTIME_COUNTERS_H

#include <sys/file.h>
#include <sys/stat.h>

#include "spool.h"

/* The flags in counter 0. */
enum { PT_HAD_THREADS = 1, PT_ATTACHED = 2 };

typedef struct {
    const char *name, *description;
    size_t description_size;
    uint64_t *counters; /* whole pages */
    size_t size;
} pt_unit;

/* Returns an errno, as do the others. */
static inline int pt_save_description(const pt_unit *unit, const char *folder) {
    char path[PT_MAX_PATH], draft[PT_MAX_PATH];
    snprintf(path, sizeof path, "%s/%s.unit", folder, unit->name);
    snprintf(draft, sizeof draft, "%s/%s.%ld.draft", folder, unit->name, (long)getpid());
    if (access(path, F_OK) == 0) return 0;
    if (!pt_may_grow_to((int64_t)unit->description_size)) return EFBIG;
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0) return errno;
    int is_whole = write(file, unit->description, unit->description_size) == (ssize_t)unit->description_size;
    close(file);
    return is_whole && rename(draft, path) == 0 ? 0 : ENOSPC;
}

/* The lock lasts as long as the mapping does, though the descriptor is closed. */
static inline int pt_take_slot(const pt_unit *unit, const char *folder, int *file) {
    for (int slot = 0;; slot++) {
        char path[PT_MAX_PATH];
        snprintf(path, sizeof path, "%s/%s-%d.counts", folder, unit->name, slot);
        if ((*file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0) return errno;
        if (flock(*file, LOCK_EX | LOCK_NB) == 0)
            return pt_allocate(*file, lseek(*file, 0, SEEK_END), (int64_t)unit->size);
        if (errno != EWOULDBLOCK) return errno;
        close(*file);
    }
}

static inline int pt_add_values(const pt_unit *unit, int file) {
    uint64_t *stored = (uint64_t *)mmap(NULL, unit->size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (stored == MAP_FAILED) return errno;
    for (size_t index = 0; index < unit->size / sizeof *stored; index++) stored[index] += unit->counters[index];
    munmap(stored, unit->size);
    return 0;
}

/* Unless `keeps_values` is set, the values so far are left behind, as a forked child must leave its parent's.
 * On failure, or if `folder` is empty, counting goes on in private memory. */
static inline int pt_map_counters(const pt_unit *unit, const char *folder, int keeps_values) {
    const int access_rights = PROT_READ | PROT_WRITE;
    int file = -1, error = folder[0] ? pt_take_slot(unit, folder, &file) : ENOENT;
    if (!error) error = pt_save_description(unit, folder);
    if (!error && keeps_values) error = pt_add_values(unit, file);
    if (!error && mmap(unit->counters, unit->size, access_rights, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
        error = errno;
    if (file >= 0) close(file);
    if (error) (void)mmap(unit->counters, unit->size, access_rights, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    return error;
}

#endif
