// A linear program to minimise, which grows between solves. The only file that calls GLPK.
// A thread has one at a time.
#pragma once

#include "planner/watch.h"

typedef struct Lp Lp;

typedef enum { LP_SOLVED, LP_INFEASIBLE, LP_OVER_LIMIT, LP_INTERRUPTED } LpResult;

// Calls `work` with an empty program whose objective starts at `constant`. Returns false if GLPK
// failed under it; the work is then abandoned where it stood.
MUST_CHECK bool lp_with(Arena *arena, double constant, void (*work)(Lp *, void *), void *context);

// Returns its index, from 1. It ranges from 0 to 1.
int lp_add_column(Lp *lp, double cost);
void lp_set_bounds(Lp *lp, int column, double lower, double upper);
bool lp_is_fixed(const Lp *lp, int column);

// Rows are drafted term by term, then added or discarded. Terms in one column add up.
void lp_draft_term(Lp *lp, int column, double coefficient);
bool lp_draft_is_empty(const Lp *lp);
// Whether the last solution falls short of `draft >= lower` by more than the margin.
bool lp_draft_is_violated(const Lp *lp, double lower, double margin);
// Lowers the coefficients above `limit` to it.
void lp_draft_clip(Lp *lp, double limit);
void lp_discard_draft(Lp *lp);
// Adds `draft >= lower`. A cut may be dropped again once it has long been slack.
void lp_add_row(Lp *lp, double lower, bool is_cut);

// Gives up, with LP_OVER_LIMIT, once the objective is known to be above `limit`.
LpResult lp_solve(Lp *lp, double limit, Watch *watch);
// These describe the last solution, in which columns added since are 0.
double lp_objective(const Lp *lp);
double lp_value(const Lp *lp, int column);
double lp_reduced_cost(const Lp *lp, int column);
