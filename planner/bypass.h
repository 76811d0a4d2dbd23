// Finds the switches that some pair has both a path through and a path around, in either direction.
// Those cannot hold per-pair state.
#pragma once

#include "topologies/routing.h"

typedef struct Bypasses Bypasses;

Bypasses *bypasses_create(Arena *arena, int node_count, const Routing *routing);
void bypasses_add(Bypasses *bypasses, const InOutPaths *paths);
// Sets the flag, by node, of each such switch.
void bypasses_mark(const Bypasses *bypasses, bool *bypassed);
