#include "base/vec.h"

#include <stdlib.h>

void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    *capacity = MAX(4, 2 * count);
    void *larger = arena_allocate(arena, *capacity, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

bool ints_contain(const Ints *ints, int value) {
    EACH (item, *ints)
        if (*item == value)
            return true;
    return false;
}

bool ints_add(Arena *arena, Ints *ints, int value) {
    if (ints_contain(ints, value))
        return false;
    PUSH(arena, ints, value);
    return true;
}

static int compare_ints(const void *left, const void *right) {
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

void ints_sort_unique(Ints *ints) {
    if (ints->count < 2)
        return;
    qsort(ints->at, ints->count, sizeof *ints->at, compare_ints);
    size_t kept = 1;
    for (size_t i = 1; i < ints->count; i++)
        if (ints->at[i] != ints->at[kept - 1])
            ints->at[kept++] = ints->at[i];
    ints->count = kept;
}

int *ints_filled(Arena *arena, size_t count, int value) {
    int *ints = NEW_ARRAY(arena, int, count);
    for (size_t i = 0; i < count; i++)
        ints[i] = value;
    return ints;
}

int ints_root(int *parent, int item) {
    for (; parent[item] != item; item = parent[item])
        parent[item] = parent[parent[item]];
    return item;
}
