// Growing arrays in an arena. A zeroed one is empty.
#pragma once

#include "base/arena.h"

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        __typeof__(Type) *at;                                                                      \
        size_t count, capacity;                                                                    \
    }

typedef VEC(int) Ints;
typedef VEC(const char *) Strings;

// Returns storage for at least one more item than `count`.
void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

// Appends a value. Pointers into the vector do not survive it.
#define PUSH(arena, vec, ...)                                                                      \
    do {                                                                                           \
        __typeof__(*(vec)->at) pushed_ = __VA_ARGS__;                                              \
        __typeof__(vec) into_ = (vec);                                                             \
        if (into_->count >= into_->capacity)                                                       \
            into_->at =                                                                            \
                vec_make_room(arena, into_->at, into_->count, &into_->capacity, sizeof pushed_);   \
        into_->at[into_->count++] = pushed_;                                                       \
    } while (0)

#define LAST(vec) ((vec).at[(vec).count - 1])

// Loops with `item` pointing at each element in turn.
#define EACH(item, vec)                                                                            \
    for (__typeof__(*(vec).at) *(item) = (vec).at; (item) && (item) < (vec).at + (vec).count;      \
         (item)++)

bool ints_contain(const Ints *ints, int value);
// Appends the value unless it is there, in linear time. Returns whether it was new.
bool ints_add(Arena *arena, Ints *ints, int value);
// Sorts in ascending order and removes repeats.
void ints_sort_unique(Ints *ints);
// The root of the item's tree in a forest, where a root is its own parent. Shortens the way there.
int ints_root(int *parent, int item);
// An array of `count` copies of the value.
int *ints_filled(Arena *arena, size_t count, int value) __attribute__((returns_nonnull));
