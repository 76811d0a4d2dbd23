// Covers ranges of a field with the fewest prefixes, where a longer prefix overrides a shorter one.
#pragma once

#include "base/base.h"

typedef struct {
    uint32_t value, mask;
    int range;
} Prefix;

typedef VEC(Prefix) Prefixes;

// Range i ends at ends[i], which rise, and range `count` takes the rest. Returns the prefixes with
// each before those that it overrides. A value that matches none is in range 0.
Prefixes cover_ranges(Arena *arena, const uint32_t *ends, int count, int bits);
