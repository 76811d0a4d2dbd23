// The fewest hops that a budget of resources allows. Weights cannot ask for that: they reach only
// the plans at the corners of the frontier's convex hull.
#pragma once

#include "planner/relaxation.h"

// A plan within the model's budget, from one that is and one that is not. All three are segments by
// node. On a large network it is found long before the LP would find any.
const Bits *budget_blend(Arena *arena, const Model *model, const Bits *smaller, const Bits *larger);
// Adds rows for the model's budget, if it has one, that the last solution breaks. Returns how many.
int budget_cuts_add(Relaxation *relaxation);
