// Checks a placement against the problem itself, by following the routes afresh. It uses nothing
// of the automaton, the model or the search.
#pragma once

#include "planner/planner.h"

// Fills in the plan's paths, cost and metrics from its `held`. Returns NULL, or what is wrong with
// the placement.
MUST_CHECK const char *recheck_plan(Arena *arena, const Problem *problem, Plan *plan);
