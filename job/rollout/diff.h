// What changes, switch by switch, from one plan to another. See docs/rollout.md.
#pragma once

#include "job/rollout/release.h"

// "summary", "counts", "header", "edited_segments", any "standby", and "switches", which leaves out
// those that do not change. The arena owns it.
json_t *plan_diff(Arena *arena, const StoredPlan *old_plan, const StoredPlan *new_plan);
// Its "summary" alone.
const char *diff_summary(Arena *arena, const Release *old, const Release *new);
