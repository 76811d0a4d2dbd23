// Anneals on placements that may leave paths unfinished: first towards any plan, whatever it costs,
// then towards plans whose copies cost less.
#pragma once

#include "planner/model.h"

typedef struct Hunt Hunt;

// Starts from a plan, as pieces by node, or with NULL from random pieces.
Hunt *hunt_create(Arena *arena, const Model *model, const Bits *plan);
// Goes on until its work in all is in proportion to `lp_work`, and then returns NULL. It returns
// sooner with a placement in which every path finishes, and that costs less than those before it.
// That may break a scope or the header's limit.
const Bits *hunt_continue(Hunt *hunt, double lp_work, Watch *watch);
