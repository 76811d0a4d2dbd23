// Weighted searches find the corners of the convex hull, and budgets what lies between them.
#include "planner/frontier.h"

#include <float.h>

#include "planner/budget.h"
#include "planner/recheck.h"
#include "planner/search.h"

// Amounts count in millionths, or as finely as their sums stay exact, and hops that agree to this
// share are equal.
static const double FINEST_STEP = 1e-6, PRECISION = 1e-9;
// The share of the time that each end of the frontier may take.
static const double END_SHARE = 0.15;
// The other searches first go for this gap, in this share of the time. Those that end with
// no proof are tried again, to the job's gap and for longer, once all others have had their turn.
static const double FIRST_GAP = 0.01, FIRST_SHARE = 0.01, GROWTH = 4;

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
    const Automaton *automaton;
    double seconds, share; // in all, and of that for one search
    bool is_stopped;
    const char *flaw; // in a plan that a search returned
    const Problem *asked;
} Explorer;

static double common_divisor(double a, double b) {
    return b > 0 ? common_divisor(b, fmod(a, b)) : a;
}

// The largest step in which every segment's units are whole.
static void measure_segments(Explorer *explorer) {
    const Segments *segments = &explorer->problem.segments;
    double step = 0, most = 0; // that a plan could use
    for (size_t index = 0; index < segments->count; index++)
        EACH (need, segments->at[index].needs)
            most += need->amount * (double)explorer->problem.topology->nodes.count;
    double finest = fmax(FINEST_STEP, pow(10, ceil(log10(most)) - DBL_DIG));
    for (size_t index = 0; index < segments->count; index++) {
        EACH (need, segments->at[index].needs)
            explorer->sizes[index] += round(need->amount / finest);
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

static const Plan *find_fewest_resources(Explorer *explorer, double share) {
    Problem problem = explorer->problem;
    problem.weights = (Weights){.resources = 1};
    problem.deadline = deadline_for(explorer, share);
    return planner_solve(explorer->arena, &problem, explorer->diagnostics);
}

// Adds the plan that it finds, which speaks for all sizes up to the model's budget. Returns whether
// it is proved.
static bool search(Explorer *explorer, Arena *scratch, const Model *model, const Bits *start,
                   double share) {
    Watch watch = {.problem = &explorer->problem, .deadline = deadline_for(explorer, share)};
    Outcome outcome = search_run(scratch, model, GOAL_CHEAPEST, start, &watch);
    Plan *plan = NEW(explorer->arena, Plan);
    plan->held = model_placement(explorer->arena, model, outcome.held);
    explorer->flaw = recheck_plan(explorer->arena, &explorer->problem, plan);
    if (explorer->flaw)
        return false;
    Point point = point_of(explorer, plan);
    point.tried = MAX(point.tried, model->budget);
    bool is_proved = outcome.lower_bound >= outcome.cost * (1 - explorer->asked->gap);
    point.settled = is_proved ? point.tried : point.settled;
    add_point(explorer, point);
    return is_proved;
}

static bool search_weighted(Explorer *explorer, Weights weights, const Point *near, double share) {
    Arena *scratch = arena_child(explorer->arena);
    Problem problem = explorer->problem;
    problem.weights = weights;
    const Model *model = model_create(scratch, &problem, explorer->automaton);
    bool is_proved = search(explorer, scratch, model, near->plan->held, share);
    arena_destroy(scratch);
    return is_proved;
}

// With these weights the point and the next cost the same.
static void seek_corner(Explorer *explorer, Point *point) {
    const Plan *left = point[0].plan, *right = point[1].plan;
    double slope =
        (right->resource_units - left->resource_units) / (left->mean_hops - right->mean_hops);
    point->is_corner_next = true;
    search_weighted(explorer, (Weights){.resources = 1, .hops = slope}, point, explorer->share);
}

static void seek_within_budget(Explorer *explorer, const Point *point) {
    Arena *scratch = arena_child(explorer->arena);
    Model *model = model_create(scratch, &explorer->problem, explorer->automaton);
    double *sizes = NEW_ARRAY(scratch, double, model->pieces.count);
    EACH_BIT (piece, model->everything)
        EACH_BIT (index, model->pieces.at[piece].segments)
            sizes[piece] += explorer->sizes[index];
    model->sizes = sizes;
    model->budget = ceil((point->tried + point[1].size - 1) / 2);
    const Bits *start = budget_blend(scratch, model, point[0].plan->held, point[1].plan->held);
    search(explorer, scratch, model, start, explorer->share);
    arena_destroy(scratch);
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
        explorer->problem.gap = explorer->asked->gap;
        EACH (point, explorer->points) {
            point->tried = point->settled;
            point->is_corner_next = false;
        }
    }
    return widest_hole(explorer);
}

static void fill_holes(Explorer *explorer, size_t most_plans) {
    for (Point *point; (point = next_hole(explorer));) {
        if (explorer->flaw || explorer->is_stopped || explorer->points.count >= most_plans ||
            explorer->share > GROWTH || clock_seconds() >= explorer->problem.deadline)
            break;
        if (point->is_corner_next)
            seek_within_budget(explorer, point);
        else
            seek_corner(explorer, point);
    }
}

// Goes on from the point of the fewest resources. Returns whether the frontier is then proved.
static bool explore(Explorer *explorer, size_t most_plans) {
    Watch watch = {.problem = &explorer->problem, .deadline = explorer->problem.deadline};
    explorer->automaton = automaton_build(explorer->arena, &explorer->problem, &watch);
    if (!explorer->automaton)
        return false;
    bool has_end = search_weighted(explorer, (Weights){.hops = 1}, explorer->points.at, END_SHARE);
    explorer->problem.gap = MAX(explorer->problem.gap, FIRST_GAP);
    fill_holes(explorer, most_plans);
    return has_end && !next_hole(explorer);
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
    frontier->first = find_fewest_resources(&explorer, END_SHARE);
    if (frontier->first && frontier->first->status == PLAN_UNKNOWN && !explorer.is_stopped)
        frontier->first = find_fewest_resources(&explorer, 1);
    if (!frontier->first)
        return NULL;
    frontier->is_complete = frontier->first->status == PLAN_INFEASIBLE;
    if (!frontier->first->held)
        return frontier;
    PUSH(arena, &explorer.points, point_of(&explorer, frontier->first));
    frontier->is_complete =
        explore(&explorer, most_plans) && frontier->first->status == PLAN_OPTIMAL;
    if (explorer.flaw) {
        report_fault(diagnostics, "a plan of the frontier failed its check: %s", explorer.flaw);
        return NULL;
    }
    EACH (point, explorer.points)
        PUSH(arena, &frontier->plans, point->plan);
    return frontier;
}
