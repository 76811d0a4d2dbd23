// Branch and cut over the relaxation.
#pragma once

#include "planner/model.h"

// The last two give up after a fixed amount of work.
typedef enum { GOAL_CHEAPEST, GOAL_ANY, GOAL_CHEAPEST_QUICKLY, GOAL_ANY_QUICKLY } Goal;

typedef struct {
    const Model *model;
    Bits *held;  // pieces by node
    double cost; // by the model's aim; INFINITY if no plan was found
    double lower_bound;
    double work;     // as lp_work counts it
    bool is_proved;  // the plan is within the gap, or there is none
    bool has_failed; // the LP solver broke down
} Outcome;

// `start` is a placement to try first, as segments by node, or NULL.
Outcome search_run(Arena *arena, const Model *model, Goal goal, const Bits *start, Watch *watch);
// The same in a share of the time that is left.
Outcome search_briefly(Arena *arena, const Model *model, Goal goal, const Bits *start, double share,
                       Watch *watch);
