// The fewest hops that a budget of resources allows. Weights cannot ask for that: they reach only
// the plans at the corners of the frontier's convex hull.
#pragma once

#include "planner/model.h"

typedef struct {
    const double *sizes; // by segment, in whole numbers
    double most;         // for all copies together
    double hops_to_beat;
    const Bits *smaller, *larger; // plans on either side of the budget, as segments by node
} Budget;

typedef struct {
    Bits *held;     // segments by node; NULL if no plan was found that beats the hops
    bool is_proved; // none is better by more than the problem's gap
} BudgetOutcome;

// The model's cost must be the mean hops alone.
BudgetOutcome budget_search(Arena *arena, const Model *model, Budget budget, Watch *watch);
