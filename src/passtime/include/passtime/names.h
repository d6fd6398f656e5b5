/* Interned names. A name lives as long as the process, through forks and from one recording to the next,
 * so a pointer to it can be kept anywhere. The caller serialises all calls.
 */
#ifndef PASSTIME_NAMES_H
#define PASSTIME_NAMES_H

#include "spool.h"
#include "table.h"

/* Longer names are cut. */
#define PT_MAX_NAME (1 << 20)

/* The scope of a pass is its tool (empty for the program's own), and that of a subject is its kind. A note
 * is a warning or a fact about the process, and its scope says which. */
enum { PT_PASS, PT_TASK, PT_SUBTASK, PT_WAIT, PT_SUBJECT, PT_COUNTER, PT_NOTE };

typedef struct {
    const char *bytes;
    size_t size;
} pt_text;

typedef struct pt_name {
    int role;
    pt_text scope, text;
    struct pt_name *task; /* of a subtask */
    struct pt_name *next; /* with the same hash */
    /* Its place in the spool file, which holds only while the generation is the current one. */
    unsigned generation;
    int32_t id;
    pt_name_record *record;
} pt_name;

static inline pt_text pt_text_of(const char *string) {
    pt_text text = {string, strlen(string)};
    return text;
}

static inline int pt_same_text(pt_text a, pt_text b) {
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static inline const void *pt_hash_text(pt_text text) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t index = 0; index < text.size; index++)
        hash = (hash ^ (unsigned char)text.bytes[index]) * UINT64_C(0x100000001B3);
    return (const void *)(uintptr_t)hash;
}

static inline pt_text pt_copy_text(char *place, pt_text text) {
    memcpy(place, text.bytes, text.size);
    text.bytes = place;
    return text;
}

/* NULL if memory is short. */
static inline pt_name *pt_find_name(pt_table *names, int role, pt_text scope, pt_text text, pt_name *task) {
    if (scope.size > PT_MAX_NAME) scope.size = PT_MAX_NAME;
    if (text.size > PT_MAX_NAME) text.size = PT_MAX_NAME;
    if (!pt_make_room(names)) return NULL;
    const void *scope_hash = pt_hash_text(scope), *text_hash = pt_hash_text(text);
    pt_slot *slot = pt_find(names, scope_hash, text_hash, task);
    for (pt_name *name = (pt_name *)slot->value; name; name = name->next)
        if (name->role == role && pt_same_text(name->scope, scope) && pt_same_text(name->text, text)) return name;
    pt_name *name = (pt_name *)pt_zeroed(sizeof *name + scope.size + text.size);
    if (!name) return NULL;
    name->role = role;
    name->scope = pt_copy_text((char *)(name + 1), scope);
    name->text = pt_copy_text((char *)(name + 1) + scope.size, text);
    name->task = task;
    name->next = (pt_name *)slot->value;
    if (name->next) slot->value = name;
    else pt_put(names, scope_hash, text_hash, task, name);
    return name;
}

#endif
