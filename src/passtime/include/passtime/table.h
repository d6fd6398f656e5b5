/* A hash table from three pointers to two. It does no locking and owns nothing that it points to. */
#ifndef PASSTIME_TABLE_H
#define PASSTIME_TABLE_H

#include <stdint.h>
#include <stdlib.h>

#include "memory.h"

typedef struct {
    const void *a, *b, *c;
    void *value; /* NULL in an empty slot */
    void *extra;
} pt_slot;

typedef struct {
    pt_slot *slots;
    size_t size; /* a power of two, or 0 */
    size_t used;
} pt_table;

/* The slot that holds the key, or the empty one where it belongs. The table must have slots. */
static inline pt_slot *pt_find(const pt_table *table, const void *a, const void *b, const void *c) {
    uint64_t hash = (uintptr_t)a * UINT64_C(0x9E3779B97F4A7C15) + (uintptr_t)b * UINT64_C(0xC2B2AE3D27D4EB4F) +
                    (uintptr_t)c * UINT64_C(0xD6E8FEB86659FD93);
    for (size_t index = (size_t)(hash >> 32);; index++) {
        pt_slot *slot = &table->slots[index & (table->size - 1)];
        if (PT_LIKELY(slot->a == a && slot->b == b && slot->c == c) || !slot->value) return slot;
    }
}

/* Makes sure that one more key fits. Returns 0 if memory is short. Slots may move. */
static PT_COLD int pt_make_room(pt_table *table) {
    if (2 * (table->used + 1) <= table->size) return 1;
    pt_table grown = {NULL, table->size ? 2 * table->size : 64, table->used};
    grown.slots = (pt_slot *)pt_zeroed(grown.size * sizeof(pt_slot));
    if (!grown.slots) return 0;
    for (size_t index = 0; index < table->size; index++) {
        const pt_slot *old = &table->slots[index];
        if (old->value) *pt_find(&grown, old->a, old->b, old->c) = *old;
    }
    pt_free(table->slots);
    *table = grown;
    return 1;
}

/* Adds a key that the table lacks, after `pt_make_room`. */
static inline pt_slot *pt_put(pt_table *table, const void *a, const void *b, const void *c, void *value) {
    pt_slot *slot = pt_find(table, a, b, c), filled = {a, b, c, value, NULL};
    *slot = filled;
    table->used++;
    return slot;
}

static inline void pt_clear(pt_table *table) {
    pt_free(table->slots);
    memset(table, 0, sizeof *table);
}

#endif
