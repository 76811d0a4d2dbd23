#include "planner/lp.h"

#include <float.h>
#include <glpk.h>
#include <math.h>
#include <setjmp.h>

// GLPK's own time limit is soft and would make runs differ, so solves go in slices of iterations.
enum { SLICE_ITERATIONS = 300, SET_UP_ITERATIONS = 5, IDLE_SOLVES_TO_DROP = 12, PERMANENT = -1 };
enum { MAX_WHOLE_BRANCHES = 1000 };
static const double NEGLIGIBLE = 1e-9;
// GLPK's tolerance on costs is absolute, once it has scaled the dearest down to this.
static const double GLPK_DEAREST = 1000;
static const double AMPLE_OBJECTIVE = 16, LEAST_OBJECTIVE = 1e-300;

typedef struct {
    double value, reduced_cost;
    int draft_position; // 0 if it is not in the draft
    ColumnKind kind;
} Column;

typedef struct {
    int idle_solves; // or PERMANENT
    bool is_whole;
    double slack; // INFINITY before it has been solved
} Row;

// As in GLPK, the vectors leave index 0 unused.
struct Lp {
    Arena *arena;
    glp_prob *glpk;
    jmp_buf escape;
    VEC(Column) columns;
    VEC(Row) rows;
    Ints draft_columns, dropped_rows;
    VEC(double) draft_coefficients;
    double objective, work;
    double most_cost, dearest; // that a column may cost, and that one does
    double scale;              // of GLPK's costs to ours
    // What lp_whole_row returns, with room for every column.
    LpRow view;
    Ints view_columns;
    VEC(double) view_coefficients;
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
    lp->most_cost = INFINITY;
    lp->scale = 1;
    PUSH(own, &lp->columns, (Column){0});
    PUSH(own, &lp->rows, (Row){0});
    PUSH(own, &lp->view_columns, 0);
    PUSH(own, &lp->view_coefficients, 0);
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

void lp_expect_cost(Lp *lp, double cost) {
    lp->most_cost = 2 * cost;
    if (cost > LEAST_OBJECTIVE && cost < AMPLE_OBJECTIVE)
        lp->scale = ldexp(AMPLE_OBJECTIVE, -ilogb(cost));
    glp_set_obj_coef(lp->glpk, 0, glp_get_obj_coef(lp->glpk, 0) * lp->scale);
}

bool lp_resolves(const Lp *lp, double cost) {
    return cost <= LEAST_OBJECTIVE ||
           cost >= MAX(1 / lp->scale, AMPLE_OBJECTIVE * lp->dearest / GLPK_DEAREST);
}

int lp_add_column(Lp *lp, ColumnKind kind, double cost) {
    cost = MIN(cost, lp->most_cost);
    lp->dearest = MAX(lp->dearest, cost);
    int column = glp_add_cols(lp->glpk, 1);
    glp_set_obj_coef(lp->glpk, column, cost * lp->scale);
    lp_set_bounds(lp, column, 0, 1);
    PUSH(lp->arena, &lp->columns, (Column){.kind = kind});
    PUSH(lp->arena, &lp->view_columns, 0);
    PUSH(lp->arena, &lp->view_coefficients, 0);
    return column;
}

int lp_column_count(const Lp *lp) {
    return (int)lp->columns.count - 1;
}

int lp_row_count(const Lp *lp) {
    return (int)lp->rows.count - 1;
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

double lp_draft_norm(const Lp *lp) {
    double squares = 0;
    EACH (coefficient, lp->draft_coefficients)
        squares += *coefficient * *coefficient;
    return sqrt(squares);
}

// Each column is rounded by way of the bound that the last solution has it nearer to.
double lp_draft_round(Lp *lp, double lower) {
    for (size_t i = 1; i < lp->draft_columns.count; i++) {
        double *coefficient = &lp->draft_coefficients.at[i];
        bool is_high = lp_value(lp, lp->draft_columns.at[i]) > 0.5;
        lower -= is_high ? *coefficient - floor(*coefficient) : 0;
        *coefficient = is_high ? floor(*coefficient) : ceil(*coefficient);
    }
    return ceil(lower);
}

void lp_draft_clip(Lp *lp, double limit) {
    EACH (coefficient, lp->draft_coefficients)
        *coefficient = MIN(*coefficient, limit);
}

static void discard_draft(Lp *lp) {
    EACH (column, lp->draft_columns)
        lp->columns.at[*column].draft_position = 0;
    lp->draft_columns.count = lp->draft_coefficients.count = 1;
}

void lp_add_row(Lp *lp, double lower, bool is_cut) {
    Row row = {.idle_solves = is_cut ? 0 : PERMANENT, .is_whole = true, .slack = INFINITY};
    for (size_t i = 1; i < lp->draft_columns.count; i++) {
        double coefficient = lp->draft_coefficients.at[i];
        row.is_whole &= coefficient == floor(coefficient) &&
                        lp->columns.at[lp->draft_columns.at[i]].kind == COLUMN_BINARY;
    }
    row.is_whole &= lower == floor(lower);
    PUSH(lp->arena, &lp->rows, row);
    int index = glp_add_rows(lp->glpk, 1);
    glp_set_row_bnds(lp->glpk, index, GLP_LO, lower, 0);
    glp_set_mat_row(lp->glpk, index, (int)lp->draft_columns.count - 1, lp->draft_columns.at,
                    lp->draft_coefficients.at);
    discard_draft(lp);
}

void lp_join_row(Lp *lp, int column, int row, double coefficient) {
    glp_set_mat_col(lp->glpk, column, 1, (int[]){0, row}, (double[]){0, coefficient});
    lp->rows.at[row].is_whole = false;
}

bool lp_cut_if_violated(Lp *lp, double lower, double margin) {
    double sum = 0;
    for (size_t i = 1; i < lp->draft_columns.count; i++) {
        double *coefficient = &lp->draft_coefficients.at[i];
        // Tiny coefficients upset the factorisation. Taking them at their most keeps the cut true.
        if (fabs(*coefficient) < NEGLIGIBLE) {
            lower -= MAX(*coefficient, 0);
            *coefficient = 0;
        }
        sum += *coefficient * lp_value(lp, lp->draft_columns.at[i]);
    }
    if (sum >= lower - margin) {
        discard_draft(lp);
        return false;
    }
    lp_add_row(lp, lower, true);
    return true;
}

// Dropping only while the objective rises keeps a cut from being dropped and added for ever.
static void age_cuts(Lp *lp, bool may_drop) {
    Row *rows = lp->rows.at;
    int count = (int)lp->rows.count;
    lp->dropped_rows.count = 1;
    for (int index = 1; index < count; index++) {
        Row *row = &rows[index];
        row->slack = glp_get_row_prim(lp->glpk, index) - glp_get_row_lb(lp->glpk, index);
        if (row->idle_solves != PERMANENT)
            row->idle_solves =
                glp_get_row_stat(lp->glpk, index) == GLP_BS ? row->idle_solves + 1 : 0;
        if (row->idle_solves >= IDLE_SOLVES_TO_DROP)
            PUSH(lp->arena, &lp->dropped_rows, index);
    }
    int dropped = (int)lp->dropped_rows.count - 1;
    if (!may_drop || dropped < MAX(20, count / 10))
        return;
    glp_del_rows(lp->glpk, dropped, lp->dropped_rows.at);
    lp->rows.count = 1;
    for (int index = 1; index < count; index++)
        if (rows[index].idle_solves < IDLE_SOLVES_TO_DROP)
            rows[lp->rows.count++] = rows[index];
}

static void keep_solution(Lp *lp) {
    for (int column = 1; column < (int)lp->columns.count; column++) {
        lp->columns.at[column].value = glp_get_col_prim(lp->glpk, column);
        lp->columns.at[column].reduced_cost = glp_get_col_dual(lp->glpk, column) / lp->scale;
    }
    double previous = lp->objective;
    lp->objective = glp_get_obj_val(lp->glpk) / lp->scale;
    age_cuts(lp, lp->objective > previous * (1 + 1e-7));
}

LpResult lp_solve(Lp *lp, double limit, Watch *watch) {
    glp_smcp options;
    glp_init_smcp(&options);
    options.msg_lev = GLP_MSG_OFF;
    options.meth = GLP_DUALP;
    options.r_test = GLP_RT_FLIP;
    options.it_lim = SLICE_ITERATIONS;
    options.obj_ul = MIN(limit * lp->scale, DBL_MAX);
    while (!watch_expired(watch)) {
        glp_set_it_cnt(lp->glpk, 0);
        int failure = glp_simplex(lp->glpk, &options);
        lp->work += (double)(lp->rows.count + lp->columns.count) *
                    (glp_get_it_cnt(lp->glpk) + SET_UP_ITERATIONS);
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

void lp_name_column(Lp *lp, int column, const char *name) {
    glp_set_col_name(lp->glpk, column, name);
}

static void declare_binaries(Lp *lp) {
    for (int column = 1; column < (int)lp->columns.count; column++)
        if (lp->columns.at[column].kind == COLUMN_BINARY)
            glp_set_col_kind(lp->glpk, column, GLP_IV);
}

bool lp_write(Lp *lp, const char *path) {
    declare_binaries(lp);
    return glp_write_lp(lp->glpk, NULL, path) == 0;
}

static void end_if_overdue(glp_tree *tree, void *context) {
    Watch *watch = context;
    glp_prob *glpk = glp_ios_get_prob(tree);
    int branches = 0;
    glp_ios_tree_size(tree, NULL, NULL, &branches);
    watch->trial_work += SET_UP_ITERATIONS * (glp_get_num_rows(glpk) + glp_get_num_cols(glpk));
    if (branches > MAX_WHOLE_BRANCHES || watch_expired(watch))
        glp_ios_terminate(tree);
}

bool lp_solve_whole(Lp *lp, Watch *watch) {
    declare_binaries(lp);
    glp_iocp options;
    glp_init_iocp(&options);
    options.msg_lev = GLP_MSG_OFF;
    options.presolve = GLP_ON;
    options.cb_func = end_if_overdue;
    options.cb_info = watch;
    if (glp_intopt(lp->glpk, &options) || glp_mip_status(lp->glpk) != GLP_OPT)
        return false;
    for (int column = 1; column < (int)lp->columns.count; column++)
        lp->columns.at[column].value = glp_mip_col_val(lp->glpk, column);
    return true;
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

double lp_work(const Lp *lp) {
    return lp->work;
}

const LpRow *lp_whole_row(Lp *lp, int index, double max_slack) {
    const Row *row = &lp->rows.at[index];
    if (!row->is_whole || row->slack > max_slack)
        return NULL;
    lp->view = (LpRow){
        .columns = lp->view_columns.at + 1,
        .coefficients = lp->view_coefficients.at + 1,
        .count = glp_get_mat_row(lp->glpk, index, lp->view_columns.at, lp->view_coefficients.at),
        .lower = glp_get_row_lb(lp->glpk, index),
        .slack = row->slack};
    return &lp->view;
}
