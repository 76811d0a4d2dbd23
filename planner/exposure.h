// The pairs outside the traffic whose packets can leave the network unfinished.
#pragma once

#include "planner/planner.h"

// Fills in the plan's `exposed` and `exposed_of` from its `held`. It stops at the deadline if it
// has found a pair by then. Returns false if a source has too many paths to list.
MUST_CHECK bool exposure_find(Arena *arena, const Problem *problem, Plan *plan);
// About how long that takes.
double exposure_estimate_seconds(const Problem *problem, const bool *is_ingress);
