// Hash tables from byte strings to indices. A zeroed one is empty.
#pragma once

#include "base/arena.h"

typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

// The key's value, or -1.
int map_get(const Map *map, const void *key, size_t size);
// The key's value, which becomes `value` if the key is new. The map keeps a copy of the key.
int map_intern(Arena *arena, Map *map, const void *key, size_t size, int value);
void map_set(Arena *arena, Map *map, const void *key, size_t size, int value);

static inline int map_get_name(const Map *map, const char *name) {
    return map_get(map, name, strlen(name));
}

static inline int map_intern_name(Arena *arena, Map *map, const char *name, int value) {
    return map_intern(arena, map, name, strlen(name), value);
}

// For a map that serves as a set: adds the key, and returns whether it was new.
static inline bool map_add(Arena *arena, Map *set, const void *key, size_t size) {
    int fresh = (int)set->count;
    return map_intern(arena, set, key, size, fresh) == fresh;
}

static inline bool map_add_name(Arena *arena, Map *set, const char *name) {
    return map_add(arena, set, name, strlen(name));
}
