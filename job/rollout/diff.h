// What changes, switch by switch, from one plan to another. See docs/rollout.md.
#pragma once

#include "job/stored_plan.h"

// "summary", "counts", "header", "edited_segments" and "switches", which leaves out those that do
// not change. The arena owns it.
json_t *plan_diff(Arena *arena, const StoredPlan *old_plan, const StoredPlan *new_plan);
