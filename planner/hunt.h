// A local search among placements that may leave paths unfinished: first towards any plan, whatever
// it costs, then towards plans whose copies cost less.
//
// It looks only at the paths that it has once seen fail. Each move mends one, and drops the copies
// that are missed least until the cost is below the best. A path weighs more for each move that
// leaves it failing, which is what leads out of a local minimum.
#pragma once

#include "planner/model.h"

typedef struct Hunt Hunt;

// Starts from a plan, as pieces by node, or with NULL from the required pieces.
Hunt *hunt_create(Arena *arena, const Model *model, const Bits *plan);
// Goes on until its work in all is in proportion to `lp_work`, and then returns NULL. It returns
// sooner with a placement in which every path finishes, and that costs less than those before it.
// That may break a scope or the header's limit.
const Bits *hunt_continue(Hunt *hunt, double lp_work, Watch *watch);
// Lets it go on for longer, as it has found something.
void hunt_reward(Hunt *hunt);
