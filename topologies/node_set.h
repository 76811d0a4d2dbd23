// Nodes or steps in the order in which they were added, each once.
#pragma once

#include "base/base.h"

typedef struct {
    Ints list;
    bool *has;
} NodeSet;

// For numbers below `count`.
static inline NodeSet node_set_create(Arena *arena, size_t count) {
    return (NodeSet){{NEW_ARRAY(arena, int, count), 0, count}, NEW_ARRAY(arena, bool, count)};
}

static inline void node_set_add(NodeSet *set, int node) {
    if (!set->has[node])
        set->list.at[set->list.count++] = node;
    set->has[node] = true;
}

static inline void node_set_clear(NodeSet *set) {
    for (; set->list.count; set->list.count--)
        set->has[LAST(set->list)] = false;
}
