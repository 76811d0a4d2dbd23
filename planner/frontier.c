// Weighted searches find the corners of the convex hull, and budgets what lies between them.
#include "planner/frontier.h"

#include "planner/budget.h"
#include "planner/recheck.h"

// Amounts count in millionths, and hops that agree to this share are equal.
static const double FINEST_STEP = 1e-6, PRECISION = 1e-9;
// The shares of the time that each end of the frontier may take, and each other search at first.
// Those that end without a proof are tried again for longer, once all others have had their turn.
static const double END_SHARE = 0.15, FIRST_SHARE = 0.01, GROWTH = 4;

typedef struct {
    const Plan *plan;
    double size;         // its resource units, in steps
    double settled;      // up to this size, no plan has fewer hops
    double tried;        // and up to this, none was found
    bool is_corner_next; // a weighted search found nothing between it and the next
} Point;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Problem problem; // it weighs hops alone
    double sizes[MAX_SEGMENTS];
    VEC(Point) points;
    const Model *model;    // NULL until a budget needs it
    double seconds, share; // in all, and of that for one search
    bool is_stopped;
    bool has_proved_ends;
    const Problem *asked;
} Explorer;

static double common_divisor(double a, double b) {
    return b > 0 ? common_divisor(b, fmod(a, b)) : a;
}

// The largest step in which every segment's units are whole.
static void measure_segments(Explorer *explorer) {
    const Segments *segments = &explorer->problem.segments;
    double step = 0;
    for (size_t index = 0; index < segments->count; index++) {
        EACH (need, segments->at[index].needs)
            explorer->sizes[index] += round(need->amount / FINEST_STEP);
        step = common_divisor(step, explorer->sizes[index]);
    }
    for (size_t index = 0; step > 0 && index < segments->count; index++)
        explorer->sizes[index] /= step;
}

static Point point_of(const Explorer *explorer, const Plan *plan) {
    Point point = {.plan = plan};
    for (size_t node = 0; node < explorer->problem.topology->nodes.count; node++)
        EACH_BIT (index, plan->held[node])
            point.size += explorer->sizes[index];
    point.settled = point.tried = point.size - 1;
    return point;
}

static bool is_no_worse(const Point *a, const Point *b) {
    return a->size <= b->size && a->plan->mean_hops <= b->plan->mean_hops * (1 + PRECISION);
}

// What is known of a point holds for one that is no worse.
static void inherit(Point *heir, const Point *point) {
    heir->settled = MAX(heir->settled, point->settled);
    heir->tried = MAX(heir->tried, point->tried);
}

static void add_point(Explorer *explorer, Point fresh) {
    size_t kept = 0;
    EACH (point, explorer->points)
        if (is_no_worse(point, &fresh)) {
            inherit(point, &fresh);
            return;
        }
    EACH (point, explorer->points) {
        if (is_no_worse(&fresh, point))
            inherit(&fresh, point);
        else
            explorer->points.at[kept++] = *point;
    }
    explorer->points.count = kept;
    PUSH(explorer->arena, &explorer->points, fresh);
    Point *points = explorer->points.at;
    for (; kept && points[kept - 1].size > fresh.size; kept--)
        points[kept] = points[kept - 1];
    points[kept] = fresh;
    if (kept)
        points[kept - 1].is_corner_next = false;
}

// A single search's cost says nothing of the frontier.
static bool report_progress(void *context, Progress progress __attribute__((unused))) {
    Explorer *explorer = context;
    const Problem *asked = explorer->asked;
    explorer->is_stopped |=
        !asked->on_progress(asked->context, (Progress){"exploring", INFINITY, 0});
    return !explorer->is_stopped;
}

static double deadline_for(const Explorer *explorer, double share) {
    return fmin(clock_seconds() + share * explorer->seconds, explorer->problem.deadline);
}

static const Plan *solve_weighted(Explorer *explorer, Weights weights, double share) {
    Problem problem = explorer->problem;
    problem.weights = weights;
    problem.deadline = deadline_for(explorer, share);
    return planner_solve(explorer->arena, &problem, explorer->diagnostics);
}

static bool find_fewest_hops(Explorer *explorer) {
    const Plan *plan = solve_weighted(explorer, (Weights){.hops = 1}, END_SHARE);
    if (plan && plan->held)
        add_point(explorer, point_of(explorer, plan));
    explorer->has_proved_ends &= plan && plan->status == PLAN_OPTIMAL;
    return plan;
}

// With these weights the point and the next cost the same.
static bool seek_corner(Explorer *explorer, Point *point) {
    const Plan *left = point[0].plan, *right = point[1].plan;
    double slope =
        (right->resource_units - left->resource_units) / (left->mean_hops - right->mean_hops);
    point->is_corner_next = true;
    const Plan *plan =
        solve_weighted(explorer, (Weights){.resources = 1, .hops = slope}, explorer->share);
    if (plan && plan->held)
        add_point(explorer, point_of(explorer, plan));
    return plan;
}

static bool prepare_model(Explorer *explorer) {
    if (explorer->model)
        return true;
    Watch watch = {.problem = &explorer->problem, .deadline = explorer->problem.deadline};
    const Automaton *automaton = automaton_build(explorer->arena, &explorer->problem, &watch);
    if (automaton)
        explorer->model = model_create(explorer->arena, &explorer->problem, automaton);
    return automaton;
}

static void seek_within_budget(Explorer *explorer, Point *point) {
    Budget budget = {explorer->sizes, ceil((point->tried + point[1].size - 1) / 2),
                     point->plan->mean_hops, point[0].plan->held, point[1].plan->held};
    BudgetOutcome outcome = {0};
    if (prepare_model(explorer)) {
        Watch watch = {.problem = &explorer->problem,
                       .deadline = deadline_for(explorer, explorer->share)};
        outcome = budget_search(explorer->arena, explorer->model, budget, &watch);
    }
    Plan *plan = NEW(explorer->arena, Plan);
    plan->held = outcome.held;
    bool is_valid = plan->held && !recheck_plan(explorer->arena, &explorer->problem, plan);
    Point found = is_valid ? point_of(explorer, plan) : *point;
    found.tried = budget.most;
    if (outcome.is_proved && (is_valid || !plan->held))
        found.settled = budget.most;
    add_point(explorer, found);
}

// The point before it, or NULL if all have been tried.
static Point *widest_hole(const Explorer *explorer) {
    Point *widest = NULL;
    double most = 0;
    for (Point *point = explorer->points.at; point < &LAST(explorer->points); point++) {
        double area = (point[1].size - 1 - point->tried) *
                      (point->plan->mean_hops - point[1].plan->mean_hops);
        if (area > most) {
            most = area;
            widest = point;
        }
    }
    return widest;
}

// Returns NULL if all holes are settled.
static Point *next_hole(Explorer *explorer) {
    if (!widest_hole(explorer)) {
        explorer->share *= GROWTH;
        EACH (point, explorer->points) {
            point->tried = point->settled;
            point->is_corner_next = false;
        }
    }
    return widest_hole(explorer);
}

static bool fill_holes(Explorer *explorer, size_t most_plans) {
    for (Point *point; (point = next_hole(explorer));) {
        if (explorer->is_stopped || explorer->points.count >= most_plans ||
            explorer->share > GROWTH || clock_seconds() >= explorer->problem.deadline)
            break;
        if (point->is_corner_next)
            seek_within_budget(explorer, point);
        else if (!seek_corner(explorer, point))
            return false;
    }
    return true;
}

const Frontier *frontier_find(Arena *arena, const Problem *problem, size_t most_plans,
                              Diagnostics *diagnostics) {
    Explorer explorer = {.arena = arena,
                         .diagnostics = diagnostics,
                         .problem = *problem,
                         .asked = problem,
                         .seconds = problem->deadline - clock_seconds(),
                         .share = FIRST_SHARE};
    explorer.problem.weights = (Weights){.hops = 1};
    explorer.problem.on_progress = problem->on_progress ? report_progress : NULL;
    explorer.problem.context = &explorer;
    measure_segments(&explorer);
    Frontier *frontier = NEW(arena, Frontier);
    frontier->first = solve_weighted(&explorer, (Weights){.resources = 1}, END_SHARE);
    if (frontier->first && frontier->first->status == PLAN_UNKNOWN && !explorer.is_stopped)
        frontier->first = solve_weighted(&explorer, (Weights){.resources = 1}, 1);
    if (!frontier->first)
        return NULL;
    frontier->is_complete = frontier->first->status == PLAN_INFEASIBLE;
    if (!frontier->first->held)
        return frontier;
    explorer.has_proved_ends = frontier->first->status == PLAN_OPTIMAL;
    PUSH(arena, &explorer.points, point_of(&explorer, frontier->first));
    if (!find_fewest_hops(&explorer) || !fill_holes(&explorer, most_plans))
        return NULL;
    frontier->is_complete = explorer.has_proved_ends && !next_hole(&explorer);
    EACH (point, explorer.points)
        PUSH(arena, &frontier->plans, point->plan);
    return frontier;
}
