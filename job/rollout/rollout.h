// The order in which to take a network from the job's previous plan to its new one. See
// docs/rollout.md.
#pragma once

#include "job/pipeline.h"

#define ROLLOUT_KEY "rollout"

// The member of plan.json, for an outcome with a placement whose job has a previous plan. The
// search for an order starts no new round after the deadline. The arena owns the result.
MUST_CHECK json_t *rollout_plan(Arena *arena, const Outcome *outcome, double deadline,
                                Diagnostics *diagnostics);
