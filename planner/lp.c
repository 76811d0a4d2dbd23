#include "planner/lp.h"

#include <float.h>
#include <glpk.h>
#include <math.h>
#include <setjmp.h>

// GLPK's own time limit is soft and would make runs differ, so solves go in slices of iterations.
enum { SLICE_ITERATIONS = 400, IDLE_SOLVES_TO_DROP = 12, PERMANENT = -1 };
static const double NEGLIGIBLE = 1e-9;

typedef struct {
    double value, reduced_cost;
    int draft_position; // 0 if it is not in the draft
} Column;

// As in GLPK, the vectors leave index 0 unused.
struct Lp {
    Arena *arena;
    glp_prob *glpk;
    jmp_buf escape;
    VEC(Column) columns;
    Ints idle_solves; // by row, or PERMANENT
    Ints draft_columns, dropped_rows;
    VEC(double) draft_coefficients;
    double objective;
};

static void escape(void *lp) {
    longjmp(((Lp *)lp)->escape, 1);
}

static int swallow_output(void *context, const char *text) {
    (void)context, (void)text;
    return 1;
}

static void free_glpk(void *unused) {
    (void)unused;
    glp_free_env();
}

bool lp_with(Arena *arena, double constant, void (*work)(Lp *, void *), void *context) {
    Arena *own = arena_child(arena);
    Lp *lp = NEW(own, Lp);
    lp->arena = own;
    PUSH(own, &lp->columns, (Column){0});
    PUSH(own, &lp->idle_solves, PERMANENT);
    PUSH(own, &lp->draft_columns, 0);
    PUSH(own, &lp->draft_coefficients, 0);
    PUSH(own, &lp->dropped_rows, 0);
    arena_defer(own, free_glpk, NULL);
    if (setjmp(lp->escape)) {
        arena_destroy(lp->arena);
        return false;
    }
    glp_term_hook(swallow_output, NULL);
    glp_error_hook(escape, lp);
    lp->glpk = glp_create_prob();
    glp_set_obj_coef(lp->glpk, 0, constant);
    work(lp, context);
    arena_destroy(lp->arena);
    return true;
}

int lp_add_column(Lp *lp, double cost) {
    int column = glp_add_cols(lp->glpk, 1);
    glp_set_obj_coef(lp->glpk, column, cost);
    lp_set_bounds(lp, column, 0, 1);
    PUSH(lp->arena, &lp->columns, (Column){0});
    return column;
}

bool lp_is_fixed(const Lp *lp, int column) {
    return glp_get_col_type(lp->glpk, column) == GLP_FX;
}

void lp_set_bounds(Lp *lp, int column, double lower, double upper) {
    glp_set_col_bnds(lp->glpk, column, lower < upper ? GLP_DB : GLP_FX, lower, upper);
}

void lp_draft_term(Lp *lp, int column, double coefficient) {
    int *position = &lp->columns.at[column].draft_position;
    if (!*position) {
        *position = (int)lp->draft_columns.count;
        PUSH(lp->arena, &lp->draft_columns, column);
        PUSH(lp->arena, &lp->draft_coefficients, 0);
    }
    lp->draft_coefficients.at[*position] += coefficient;
}

bool lp_draft_is_empty(const Lp *lp) {
    return lp->draft_columns.count == 1;
}

bool lp_draft_is_violated(const Lp *lp, double lower, double margin) {
    double sum = 0;
    for (size_t i = 1; i < lp->draft_columns.count; i++)
        sum += lp->draft_coefficients.at[i] * lp_value(lp, lp->draft_columns.at[i]);
    return sum < lower - margin;
}

void lp_draft_clip(Lp *lp, double limit) {
    EACH (coefficient, lp->draft_coefficients)
        *coefficient = MIN(*coefficient, limit);
}

void lp_discard_draft(Lp *lp) {
    EACH (column, lp->draft_columns)
        lp->columns.at[*column].draft_position = 0;
    lp->draft_columns.count = lp->draft_coefficients.count = 1;
}

void lp_add_row(Lp *lp, double lower, bool is_cut) {
    // Tiny coefficients upset the factorisation. Taking them at their most keeps the row true.
    EACH (coefficient, lp->draft_coefficients)
        if (fabs(*coefficient) < NEGLIGIBLE) {
            lower -= MAX(*coefficient, 0);
            *coefficient = 0;
        }
    int row = glp_add_rows(lp->glpk, 1);
    glp_set_row_bnds(lp->glpk, row, GLP_LO, lower, 0);
    glp_set_mat_row(lp->glpk, row, (int)lp->draft_columns.count - 1, lp->draft_columns.at,
                    lp->draft_coefficients.at);
    PUSH(lp->arena, &lp->idle_solves, is_cut ? 0 : PERMANENT);
    lp_discard_draft(lp);
}

static bool is_slack(const Lp *lp, int row) {
    return glp_get_row_stat(lp->glpk, row) == GLP_BS;
}

// Dropping only while the objective rises keeps a cut from being dropped and added for ever.
static void age_cuts(Lp *lp, bool may_drop) {
    int *idle = lp->idle_solves.at;
    int count = (int)lp->idle_solves.count;
    lp->dropped_rows.count = 1;
    for (int row = 1; row < count; row++) {
        if (idle[row] != PERMANENT)
            idle[row] = is_slack(lp, row) ? idle[row] + 1 : 0;
        if (idle[row] >= IDLE_SOLVES_TO_DROP)
            PUSH(lp->arena, &lp->dropped_rows, row);
    }
    int dropped = (int)lp->dropped_rows.count - 1;
    if (!may_drop || dropped < MAX(20, count / 10))
        return;
    glp_del_rows(lp->glpk, dropped, lp->dropped_rows.at);
    lp->idle_solves.count = 1;
    for (int row = 1; row < count; row++)
        if (idle[row] < IDLE_SOLVES_TO_DROP)
            idle[lp->idle_solves.count++] = idle[row];
}

static void keep_solution(Lp *lp) {
    for (int column = 1; column < (int)lp->columns.count; column++) {
        lp->columns.at[column].value = glp_get_col_prim(lp->glpk, column);
        lp->columns.at[column].reduced_cost = glp_get_col_dual(lp->glpk, column);
    }
    double previous = lp->objective;
    lp->objective = glp_get_obj_val(lp->glpk);
    age_cuts(lp, lp->objective > previous * (1 + 1e-7));
}

LpResult lp_solve(Lp *lp, double limit, Watch *watch) {
    glp_smcp options;
    glp_init_smcp(&options);
    options.msg_lev = GLP_MSG_OFF;
    options.meth = GLP_DUALP;
    options.r_test = GLP_RT_FLIP;
    options.it_lim = SLICE_ITERATIONS;
    options.obj_ul = MIN(limit, DBL_MAX);
    while (!watch_expired(watch)) {
        int failure = glp_simplex(lp->glpk, &options);
        int status = glp_get_status(lp->glpk);
        if (failure == GLP_EOBJUL)
            return LP_OVER_LIMIT;
        if (!failure && status == GLP_NOFEAS)
            return LP_INFEASIBLE;
        if (!failure && status == GLP_OPT) {
            keep_solution(lp);
            return LP_SOLVED;
        }
        if (failure == GLP_EITLIM) {
            options.it_lim += SLICE_ITERATIONS / 8; // so that a stall cannot repeat exactly
            continue;
        }
        // Numerical trouble: start afresh, once, by the other method.
        if (options.meth == GLP_PRIMAL)
            escape(lp);
        options.meth = GLP_PRIMAL;
        options.r_test = GLP_RT_HAR;
        glp_std_basis(lp->glpk);
    }
    return LP_INTERRUPTED;
}

double lp_objective(const Lp *lp) {
    return lp->objective;
}

double lp_value(const Lp *lp, int column) {
    return lp->columns.at[column].value;
}

double lp_reduced_cost(const Lp *lp, int column) {
    return lp->columns.at[column].reduced_cost;
}
