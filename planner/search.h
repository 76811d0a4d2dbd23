// Branch and cut over the relaxation.
#pragma once

#include "planner/model.h"

// The second gives up after a fixed amount of work.
typedef enum { GOAL_CHEAPEST, GOAL_ANY_QUICKLY } Goal;

typedef struct {
    Bits *held;  // pieces by node
    double cost; // INFINITY if no plan was found
    double lower_bound;
    double work;     // as lp_work counts it
    bool is_proved;  // the plan is within the gap, or there is none
    bool has_failed; // the LP solver broke down
} Outcome;

Outcome search_run(Arena *arena, const Model *model, Goal goal, Watch *watch);
