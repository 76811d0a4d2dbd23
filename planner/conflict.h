// Narrows an infeasible problem down to a few paths, and finds the capacity that they lack.
#pragma once

#include "planner/model.h"

// Sets the conflict's `paths`, `extra_capacity` and `extra_suffices`. No path can be left out of
// those, unless time ran out.
void conflict_find(Arena *arena, const Model *model, Conflict *conflict, Watch *watch);
