// Seeded random numbers that are the same on every machine (SplitMix64).
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31);
}

static inline uint64_t random_next(Random *random) {
    return random_mix(random->state += 0x9E3779B97F4A7C15U);
}

// A number from 0 to limit - 1.
static inline int random_below(Random *random, int limit) {
    return (int)(((random_next(random) >> 32) * (uint64_t)limit) >> 32);
}
