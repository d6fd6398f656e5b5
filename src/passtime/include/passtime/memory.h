/* The recorder's memory. Under the instruction clock it does not come from malloc, whose state decides how many
 * instructions the program's own allocations take. There it is never freed. The caller serialises all calls.
 */
#ifndef PASSTIME_MEMORY_H
#define PASSTIME_MEMORY_H

#include <sys/mman.h>

#include "clock.h"

#define PT_ARENA_BYTES ((size_t)1 << 20)

static PT_COLD void *pt_take_from_arena(size_t size) {
    static char *end;
    static size_t left;
    size = (size + 15) & ~(size_t)15;
    if (size > left) {
        int file = open("/dev/zero", O_RDWR | O_CLOEXEC); /* strict C has no name for an anonymous mapping */
        void *start = mmap(NULL, size + PT_ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
        if (file >= 0) close(file);
        if (start == MAP_FAILED) return NULL;
        left = size + PT_ARENA_BYTES;
        end = (char *)start + left;
    }
    left -= size;
    return end - left - size;
}

static inline void *pt_zeroed(size_t size) { return pt_instructions ? pt_take_from_arena(size) : calloc(1, size); }

static inline void pt_free(void *memory) {
    if (!pt_instructions) free(memory);
}

#endif
