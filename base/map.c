#include "base/map.h"

#include "base/random.h"

typedef struct MapSlot {
    const void *key; // NULL in a free slot
    size_t size;
    uint32_t hash;
    int value;
} MapSlot;

static uint32_t hash_bytes(const unsigned char *bytes, size_t size) {
    uint64_t hash = size, word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = random_mix(hash ^ word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *bytes++;
    return (uint32_t)random_mix(hash ^ word);
}

static MapSlot *find_slot(const Map *map, const void *key, size_t size, uint32_t hash) {
    for (size_t i = hash;; i++) {
        MapSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key)
            return slot;
        if (slot->hash == hash && slot->size == size && (!size || !memcmp(slot->key, key, size)))
            return slot;
    }
}

static void grow(Arena *arena, Map *map) {
    Map larger = {.count = map->count, .capacity = MAX(8, 2 * map->capacity)};
    larger.slots = NEW_ARRAY(arena, MapSlot, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        const MapSlot *slot = &map->slots[i];
        if (slot->key)
            *find_slot(&larger, slot->key, slot->size, slot->hash) = *slot;
    }
    *map = larger;
}

static MapSlot *intern(Arena *arena, Map *map, const void *key, size_t size, int value) {
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    uint32_t hash = hash_bytes(key, size);
    MapSlot *slot = find_slot(map, key, size, hash);
    if (!slot->key) {
        *slot = (MapSlot){arena_copy(arena, key, size), size, hash, value};
        map->count++;
    }
    return slot;
}

int map_get(const Map *map, const void *key, size_t size) {
    if (!map->count)
        return -1;
    const MapSlot *slot = find_slot(map, key, size, hash_bytes(key, size));
    return slot->key ? slot->value : -1;
}

int map_intern(Arena *arena, Map *map, const void *key, size_t size, int value) {
    return intern(arena, map, key, size, value)->value;
}

void map_set(Arena *arena, Map *map, const void *key, size_t size, int value) {
    intern(arena, map, key, size, value)->value = value;
}
