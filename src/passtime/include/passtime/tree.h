/* The trees of passes and of subjects, which all threads share. Call these functions under the lock.
 * NULL is the root of both. A function that fails has stopped the recording, and returns NULL too.
 */
#ifndef PASSTIME_TREE_H
#define PASSTIME_TREE_H

#include "process.h"

#define PT_MAX_GROUPS 16

typedef struct pt_node {
    struct pt_node *parent;
    pt_name *name;
    int32_t id;
    int is_repeat; /* whether the name is open further out too */
} pt_node;

static inline int32_t pt_node_id(const pt_node *node) { return node ? node->id : -1; }

static inline int pt_is_open(const pt_node *node, const pt_name *name) {
    while (node && node->name != name) node = node->parent;
    return node != NULL;
}

static inline pt_node *pt_child(pt_node *parent, pt_name *name) {
    if (!pt_make_room(&pt_process.nodes)) return (pt_node *)pt_give_up(ENOMEM);
    pt_node *node = (pt_node *)pt_find(&pt_process.nodes, parent, name, NULL)->value;
    if (node || !pt_publish(name)) return node;
    pt_node_record *record = (pt_node_record *)pt_new_record(PT_NODE_RECORD, sizeof *record);
    if (!record || !(node = (pt_node *)pt_zeroed(sizeof *node))) return (pt_node *)pt_give_up(ENOMEM);
    record->parent = pt_node_id(parent);
    record->name = name->id;
    pt_commit(&pt_process.spool, &record->record);
    node->parent = parent;
    node->name = name;
    node->id = pt_process.node_count++;
    node->is_repeat = pt_is_open(parent, name);
    pt_put(&pt_process.nodes, parent, name, NULL, node);
    return node;
}

static inline int pt_same_group(const pt_name *a, const pt_name *b) {
    if (a->role == PT_SUBJECT) return pt_same_text(a->scope, b->scope);
    return (a->role == PT_TASK || a->role == PT_SUBTASK) == (b->role == PT_TASK || b->role == PT_SUBTASK);
}

/* The node that is innermost once `name` is opened inside `node`. It folds recursion exactly as
 * `Tree.enter` in model/tree.py does, which explains how. */
static inline pt_node *pt_descend(pt_node *node, pt_name *name) {
    if (!pt_is_open(node, name)) return pt_child(node, name);
    pt_name *tail[PT_MAX_GROUPS] = {name}; /* innermost first */
    int length = 1;
    for (; node->is_repeat; node = node->parent) {
        int index = 0;
        while (index < length && !pt_same_group(tail[index], node->name)) index++;
        if (index == length && length < PT_MAX_GROUPS) tail[length++] = node->name;
    }
    if (length == 1 && node->name == name) return node;
    while (node && length) node = pt_child(node, tail[--length]);
    return node;
}

#endif
