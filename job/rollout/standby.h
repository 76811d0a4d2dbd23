// A retrained model on standby: its entries fill the idle tables, which no packet meets until one
// command switches over.
#pragma once

#include "job/rollout/release.h"

// Why the new plan's models cannot stand by on the old plan's switches, or NULL.
const char *standby_obstacle(Arena *arena, const Release *old, const Release *new);
// The segments of the plan's models that are on standby.
Bits standby_segments(const StoredPlan *plan);
// The sentences that say how to bring in those that are new; NULL if there are none.
const char *standby_steps(Arena *arena, const Release *old, const Release *new);
