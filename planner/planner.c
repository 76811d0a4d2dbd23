#include "planner/planner.h"

#include <math.h>

#include "planner/coverage.h"
#include "planner/explain.h"
#include "planner/exposure.h"
#include "planner/formulation.h"
#include "planner/recheck.h"
#include "planner/replan.h"
#include "planner/survey.h"

// The check follows the same routes as the automaton, and takes about this much of its time.
static const double CHECK_TO_ROUTING = 1.1;
// Of the time that is left. Exposed pairs are mostly found far sooner than their estimate.
static const double MOST_FOR_EXPOSURE = 0.15;
static const double BRIEF_SECONDS = 0.02;

static bool refuse_routing(const Problem *problem, Diagnostics *diagnostics) {
    return FAIL(diagnostics, problem->traffic_place,
                "\"routing\" gives one switch too many paths to list (over %d steps); lower its "
                "limit",
                MAX_STEPS_PER_SOURCE);
}

static bool refuse_traffic(Arena *scratch, const Problem *problem, Watch *watch,
                           Diagnostics *diagnostics) {
    Problem unfiltered = *problem;
    unfiltered.traffic.min_switches = 1;
    unfiltered.survives = NULL;
    const Automaton *automaton = automaton_build(scratch, &unfiltered, watch);
    if (automaton && !automaton->state_count)
        return FAIL(diagnostics, problem->traffic_place, "no pair of the traffic has a route");
    return FAIL(diagnostics, problem->traffic_place,
                "\"min_switches\": %d leaves out every pair of the traffic that has a route",
                problem->traffic.min_switches);
}

// Whether there are paths to plan for, and to take a mean over.
static bool check_traffic(Arena *scratch, const Problem *problem, const Automaton *automaton,
                          Watch *watch, Diagnostics *diagnostics) {
    EACH (tenant, problem->tenants)
        if (!bits_has(automaton->routed, (int)(tenant - problem->tenants.at)))
            return FAIL(diagnostics, problem->traffic_place,
                        "no pair of the traffic of '%s' has a route%s", tenant->name,
                        tenant->traffic.min_switches > 1 ? " that \"min_switches\" leaves in" : "");
    if (!automaton->routed)
        return refuse_traffic(scratch, problem, watch, diagnostics);
    return automaton->volume > 0 ||
           FAIL(diagnostics, problem->traffic_place,
                "every pair that has a path has a \"demand\" of 0, so there is no mean to take");
}

static bool give_up(Arena *arena, Plan *plan, const Watch *watch) {
    plan->status = PLAN_UNKNOWN;
    if (plan->reason)
        return true;
    plan->reason = string_format(
        arena, "%s while %s, before a plan was found or ruled out. %s",
        watch->cancelled ? "The job was stopped" : "The time limit ran out", watch->progress.phase,
        watch->cancelled ? "Run it again for longer."
                         : "Raise \"time_limit\", or narrow the traffic.");
    return true;
}

static bool agree(double a, double b) {
    return fabs(a - b) <= 1e-9 * MAX(a, b);
}

// A search can end just after the deadline, which is no reason to cut a brief count short.
static bool find_exposed(Arena *arena, const Problem *problem, Plan *plan) {
    Problem timed = *problem;
    if (problem->traffic.routing.kind == ROUTING_ECMP &&
        exposure_estimate_seconds(problem, plan->is_ingress) < BRIEF_SECONDS)
        timed.deadline = INFINITY;
    return exposure_find(arena, &timed, plan);
}

static bool adopt(Arena *arena, const Problem *problem, const Outcome *outcome, Plan *plan,
                  Diagnostics *diagnostics) {
    const Model *model = outcome->model;
    plan->held = model_placement(arena, model, outcome->held);
    const char *flaw = recheck_plan(arena, model->problem, plan);
    if (!flaw && !(agree(plan->paths, model->automaton->paths) && agree(plan->cost, outcome->cost)))
        flaw = "its cost or its paths differ from what the search counted";
    if (flaw) {
        report_fault(diagnostics, "the planner's placement failed its check: %s", flaw);
        return false;
    }
    plan->status = outcome->is_proved ? PLAN_OPTIMAL : PLAN_FEASIBLE;
    plan->lower_bound =
        outcome->lower_bound >= outcome->cost ? plan->cost : MIN(outcome->lower_bound, plan->cost);
    return find_exposed(arena, problem, plan) || refuse_routing(problem, diagnostics);
}

static bool solve(Arena *arena, Arena *scratch, const Problem *problem, Plan *plan,
                  Diagnostics *diagnostics) {
    plan->is_ingress = survey_ingress(arena, problem);
    plan->ingress_of = problem_ingress(arena, problem);
    plan->is_reprogrammed = NEW_ARRAY(arena, bool, problem->topology->nodes.count);
    // A plan is of no use unless there is time to check it.
    double start = clock_seconds();
    Watch watch = {.problem = problem,
                   .deadline = start + (problem->deadline - start) / (1 + CHECK_TO_ROUTING),
                   .progress = {.phase = "routing", .cost = INFINITY}};
    plan->unrouted = survey_unrouted(arena, problem, &watch);
    if (plan->unrouted.is_partial)
        return give_up(arena, plan, &watch);
    const Automaton *automaton = automaton_build(scratch, problem, &watch);
    if (!automaton && watch.expired)
        return give_up(arena, plan, &watch);
    if (!automaton)
        return refuse_routing(problem, diagnostics);
    if (!check_traffic(scratch, problem, automaton, &watch, diagnostics))
        return false;
    plan->paths = automaton->paths;
    double now = clock_seconds();
    double checked_by = problem->deadline - CHECK_TO_ROUTING * (now - start);
    double for_exposure = exposure_estimate_seconds(problem, plan->is_ingress);
    watch.deadline = checked_by - MIN(for_exposure, MAX(checked_by - now, 0) * MOST_FOR_EXPOSURE);

    watch.progress.phase = "searching";
    Outcome outcome = problem->is_best_effort
                          ? coverage_search(arena, scratch, problem, automaton, plan, &watch)
                          : replan_search(scratch, problem, automaton, NULL, plan, &watch);
    if (outcome.has_failed && isfinite(outcome.cost))
        report_warning(diagnostics, (Place){0}, "GLPK failed, so the search ended early");
    if (isfinite(outcome.cost)) {
        watch_announce(&watch, "checking");
        return adopt(arena, problem, &outcome, plan, diagnostics);
    }
    if (outcome.has_failed) {
        report_fault(diagnostics, "GLPK failed before a plan was found");
        return false;
    }
    if (!outcome.is_proved) {
        plan->lower_bound = outcome.lower_bound;
        return give_up(arena, plan, &watch);
    }
    watch.progress = (Progress){.phase = "explaining", .cost = INFINITY};
    plan->status = PLAN_INFEASIBLE;
    watch.deadline = problem->deadline;
    plan->reason = explain_infeasible(arena, problem, automaton, &plan->conflict, &watch);
    return true;
}

const Plan *planner_solve(Arena *arena, const Problem *problem, Diagnostics *diagnostics) {
    Arena *scratch = arena_child(arena);
    Plan *plan = NEW(arena, Plan);
    bool solved = solve(arena, scratch, problem, plan, diagnostics);
    arena_destroy(scratch);
    return solved ? plan : NULL;
}

bool planner_export_lp(Arena *arena, const Problem *problem, const char *path,
                       Diagnostics *diagnostics) {
    if (problem->tenants.count || problem->previous || problem->is_best_effort)
        return FAIL(diagnostics, (Place){0},
                    "a model cannot be exported for a job with \"programs\", \"previous\" or "
                    "\"coverage\": \"max\"");
    Arena *scratch = arena_child(arena);
    Problem unhurried = *problem;
    unhurried.on_progress = NULL;
    Watch watch = {.problem = &unhurried, .deadline = INFINITY};
    const Automaton *automaton = automaton_build(scratch, problem, &watch);
    bool is_written = check_traffic(scratch, problem, automaton, &watch, diagnostics) &&
                      formulation_export(scratch, problem, automaton, path, diagnostics);
    arena_destroy(scratch);
    return is_written;
}
