// A linear program to minimise, which grows between solves. The only file that calls GLPK.
// A thread has one at a time.
#pragma once

#include "planner/watch.h"

typedef struct Lp Lp;

typedef enum { LP_SOLVED, LP_INFEASIBLE, LP_OVER_LIMIT, LP_INTERRUPTED } LpResult;

// Calls `work` with an empty program whose objective starts at `constant`. Returns false if GLPK
// failed under it; the work is then abandoned where it stood.
MUST_CHECK bool lp_with(Arena *arena, double constant, void (*work)(Lp *, void *), void *context);

// What a column can be in a plan. In the LP, both range from 0 to 1.
typedef enum { COLUMN_BINARY, COLUMN_FRACTION } ColumnKind;

// Call before adding columns. It suits the solver's tolerances to an objective of about `cost`, and
// lowers the cost of a column to twice that.
void lp_expect_cost(Lp *lp, double cost);
// Whether those tolerances are negligible beside an objective of `cost`.
bool lp_resolves(const Lp *lp, double cost);
// Returns its index. Columns and rows count from 1.
int lp_add_column(Lp *lp, ColumnKind kind, double cost);
int lp_column_count(const Lp *lp);
int lp_row_count(const Lp *lp);
void lp_set_bounds(Lp *lp, int column, double lower, double upper);
bool lp_is_fixed(const Lp *lp, int column);

// Rows are drafted term by term, then added or discarded. Terms in one column add up.
void lp_draft_term(Lp *lp, int column, double coefficient);
// The Euclidean length of its coefficients.
double lp_draft_norm(const Lp *lp);
// Makes the coefficients of `draft >= lower`, on binary columns, whole. Returns the new `lower`.
double lp_draft_round(Lp *lp, double lower);
// Lowers the coefficients above `limit` to it.
void lp_draft_clip(Lp *lp, double limit);
// Adds `draft >= lower` as a cut if the last solution misses it by the margin, else discards it.
bool lp_cut_if_violated(Lp *lp, double lower, double margin);
// Adds `draft >= lower`. A cut may be dropped again once it has long been slack.
void lp_add_row(Lp *lp, double lower, bool is_cut);

// Gives a new column its one term in an existing row, which is then no longer taken to be whole.
// The row must come before every cut, as dropping those renumbers the rest.
void lp_join_row(Lp *lp, int column, int row, double coefficient);

// Gives up, with LP_OVER_LIMIT, once the objective is known to be above `limit`.
LpResult lp_solve(Lp *lp, double limit, Watch *watch);
// These describe the last solution, in which columns added since are 0.
double lp_objective(const Lp *lp);
double lp_value(const Lp *lp, int column);
double lp_reduced_cost(const Lp *lp, int column);
// How much all solves have done, in a unit that is the same on every machine.
double lp_work(const Lp *lp);

// For programs that GLPK or another solver takes whole. The name has at most 255 bytes.
void lp_name_column(Lp *lp, int column, const char *name);
// In the CPLEX LP format.
MUST_CHECK bool lp_write(Lp *lp, const char *path);
// GLPK's own branch and bound, for a small program. Returns whether it proved an optimum within a
// fixed amount of work; lp_value then gives that.
MUST_CHECK bool lp_solve_whole(Lp *lp, Watch *watch);

typedef struct {
    const int *columns;
    const double *coefficients;
    int count;
    double lower, slack;
} LpRow;

// The row, if the last solution had it, within `max_slack`, and it is all whole numbers and binary
// columns. Otherwise NULL. Valid until the next call.
const LpRow *lp_whole_row(Lp *lp, int index, double max_slack);
