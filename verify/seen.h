#pragma once

#include "base/map.h"

// Adds the key to a map that serves as a set, and returns whether it was new.
static inline bool see_first(Arena *arena, Map *seen, const void *key, size_t size) {
    int next = (int)seen->count;
    return map_intern(arena, seen, key, size, next) == next;
}
