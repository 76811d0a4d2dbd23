// Asks quickly whether a changed problem has a plan.
#pragma once

#include "planner/watch.h"

typedef enum { TRIAL_HAS_PLAN, TRIAL_INFEASIBLE, TRIAL_UNDECIDED, TRIAL_NO_PATHS } TrialResult;

// Gives up after a fixed amount of work.
TrialResult trial_run(Arena *arena, const Problem *problem, Watch *watch);

// The problem with these paths as all its traffic.
Problem problem_on_paths(Arena *arena, const Problem *problem, Paths paths);
// The problem with more capacity, which is by node.
Problem problem_with_extra(Arena *arena, const Problem *problem, const Resources *extra);
// The problem of one tenant, with the switches to itself. Its segments keep their ids.
Problem problem_of_tenant(Arena *arena, const Problem *problem, int tenant);
