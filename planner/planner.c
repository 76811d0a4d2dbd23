#include "planner/planner.h"

#include <math.h>

#include "planner/demand.h"
#include "planner/explain.h"
#include "planner/recheck.h"
#include "planner/search.h"

static void describe_traffic(Arena *arena, Arena *scratch, const Problem *problem, Plan *plan) {
    Demand demand = demand_index(scratch, problem, false);
    plan->unrouted = demand_unrouted(arena, &demand, router_create(scratch, problem->topology));
    plan->is_ingress = NEW_ARRAY(arena, bool, demand.node_count);
    EACH (source, demand.origins)
        plan->is_ingress[*source] = true;
}

static bool refuse_traffic(Arena *scratch, const Problem *problem, Watch *watch,
                           Diagnostics *diagnostics) {
    Problem unfiltered = *problem;
    unfiltered.traffic.min_switches = 1;
    const Automaton *automaton = automaton_build(scratch, &unfiltered, watch);
    if (automaton && !automaton->state_count)
        return FAIL(diagnostics, problem->traffic_place, "no pair of the traffic has a route");
    return FAIL(diagnostics, problem->traffic_place,
                "\"min_switches\": %d leaves out every pair of the traffic that has a route",
                problem->traffic.min_switches);
}

static bool give_up(Arena *arena, Plan *plan, const Watch *watch) {
    plan->status = PLAN_UNKNOWN;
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

static bool adopt(Arena *arena, const Model *model, const Outcome *outcome, Plan *plan,
                  Diagnostics *diagnostics) {
    plan->held = NEW_ARRAY(arena, Bits, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        plan->held[node] = model_segments(model, outcome->held[node]);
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
    return true;
}

static bool solve(Arena *arena, Arena *scratch, const Problem *problem, Plan *plan,
                  Diagnostics *diagnostics) {
    Watch watch = {.problem = problem,
                   .deadline = problem->deadline,
                   .progress = {.phase = "routing", .cost = INFINITY}};
    describe_traffic(arena, scratch, problem, plan);

    const Automaton *automaton = automaton_build(scratch, problem, &watch);
    if (!automaton)
        return give_up(arena, plan, &watch);
    if (!automaton->state_count)
        return refuse_traffic(scratch, problem, &watch, diagnostics);
    plan->paths = automaton->paths;
    // The check must be over in time too, but never takes all of the search's time.
    double for_check = recheck_estimate_seconds(scratch, problem);
    double left = problem->deadline - clock_seconds();
    watch.deadline -= MIN(for_check, 0.8 * MAX(left, 0));

    watch.progress.phase = "searching";
    const Model *model = model_create(scratch, problem, automaton);
    Outcome outcome = search_run(scratch, model, GOAL_CHEAPEST, &watch);
    if (outcome.has_failed && isfinite(outcome.cost))
        report_warning(diagnostics, (Place){0}, "GLPK failed, so the search ended early");
    if (isfinite(outcome.cost)) {
        watch_announce(&watch, "checking");
        return adopt(arena, model, &outcome, plan, diagnostics);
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
    plan->reason = string_format(arena, "%s", explain_infeasible(scratch, model, &watch));
    return true;
}

const Plan *planner_solve(Arena *arena, const Problem *problem, Diagnostics *diagnostics) {
    Arena *scratch = arena_child(arena);
    Plan *plan = NEW(arena, Plan);
    bool solved = solve(arena, scratch, problem, plan, diagnostics);
    arena_destroy(scratch);
    return solved ? plan : NULL;
}
