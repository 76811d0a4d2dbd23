// The plans that no other beats in both resource units and mean hops.
#pragma once

#include "planner/planner.h"

typedef struct {
    const Plan *first; // the search for the fewest resources, which says why there are no plans
    // By rising resources and falling hops. Only their placements and metrics are set.
    VEC(const Plan *) plans;
    bool is_complete; // proved within the problem's gap
} Frontier;

// Ignores the problem's weights. It works on the widest hole first, so that a frontier which the
// deadline or `most_plans` cuts short is still evenly spread. Returns NULL as planner_solve does.
MUST_CHECK const Frontier *frontier_find(Arena *arena, const Problem *problem, size_t most_plans,
                                         Diagnostics *diagnostics);
