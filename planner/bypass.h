// Finds the switches that some pair has both a path through and a path around, in either direction.
// Those cannot hold the per-pair state that the pair needs.
#pragma once

#include "planner/survey.h"

typedef struct Bypasses Bypasses;

// Adds those segments to `unsuited`, which is by node, as batches come.
Bypasses *bypasses_create(Arena *arena, const Survey *survey, Bits *unsuited);
void bypasses_add(Bypasses *bypasses, Batch batch);
