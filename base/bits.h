// Sets of segments, by index.
#pragma once

#include "base/arena.h"

enum { BITS_CAPACITY = 128 };

__extension__ typedef unsigned __int128 Bits;

static inline Bits bit(int index) {
    return (Bits)1 << index;
}

// The set {0, ..., count - 1}.
static inline Bits bits_below(int count) {
    return count >= BITS_CAPACITY ? ~(Bits)0 : bit(count) - 1;
}

static inline bool bits_has(Bits set, int index) {
    return (set >> index) & 1;
}

static inline bool bits_include(Bits set, Bits subset) {
    return (subset & ~set) == 0;
}

static inline int bits_count(Bits set) {
    return __builtin_popcountll((uint64_t)set) + __builtin_popcountll((uint64_t)(set >> 64));
}

// The smallest member that is at least `from`, or -1.
static inline int bits_next(Bits set, int from) {
    set &= ~bits_below(from);
    if ((uint64_t)set)
        return __builtin_ctzll((uint64_t)set);
    return set ? 64 + __builtin_ctzll((uint64_t)(set >> 64)) : -1;
}

#define EACH_BIT(index, set)                                                                       \
    for (int(index) = bits_next(set, 0); (index) >= 0; (index) = bits_next(set, (index) + 1))
