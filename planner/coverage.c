#include "planner/coverage.h"

#include <stdlib.h>

#include "planner/placement.h"
#include "planner/replan.h"

// Of the time that is left: for a first look at covering everything, and for the most coverage.
static const double TRIAL_SHARE = 0.2, COVERAGE_SHARE = 0.6;

enum { MAX_WAIVABLE_PAIRS = 250000 };

static size_t count_pairs(Arena *arena, const Problem *problem) {
    Tenants tenants = problem_tenants(arena, problem);
    size_t count = 0;
    EACH (tenant, tenants) {
        Routes *routes = routes_create(arena, problem->topology, &tenant->traffic);
        const Ints *sources = routes_sources(routes);
        EACH (source, *sources)
            count += routes_destinations(routes, *source)->count;
    }
    return count;
}

static int compare_pairs(const void *left, const void *right) {
    const Pair *a = left, *b = right;
    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static double whole_demand(const Model *model) {
    double demand = 0;
    EACH (waiver, model->automaton->waivers)
        demand += waiver->demand;
    return demand;
}

// Lists the pairs that the placement leaves uncovered, and returns how many.
static size_t list_uncovered(Arena *kept, Arena *arena, const Model *model, const Bits *placement,
                             Plan *plan) {
    Placer *placer = placer_create(arena, model);
    Bits *held = NEW_ARRAY(arena, Bits, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        held[node] = model_pieces(model, placement[node]) & model->allowed[node];
    if (isinf(placement_cost(placer, held)))
        return SIZE_MAX;
    const bool *is_waived = placement_waivers(placer);
    size_t count = 0;
    memset(plan->uncovered, 0, sizeof plan->uncovered);
    double covered = 0;
    EACH (waiver, model->automaton->waivers) {
        covered += *is_waived ? 0 : waiver->demand;
        if (*is_waived)
            PUSH(kept, &plan->uncovered[waiver->tenant], waiver->pair);
        count += *is_waived++;
    }
    plan->covered = covered / whole_demand(model);
    for (Pairs *pairs = plan->uncovered; pairs < plan->uncovered + MAX_PROGRAMS; pairs++)
        if (pairs->count)
            qsort(pairs->at, pairs->count, sizeof(Pair), compare_pairs);
    return count;
}

static const Problem *problem_of_covered(Arena *arena, const Problem *whole, const Plan *plan) {
    Problem *problem = arena_copy(arena, whole, sizeof *whole);
    problem->tenants = (Tenants){0};
    EACH (tenant, whole->tenants) {
        PUSH(arena, &problem->tenants, *tenant);
        LAST(problem->tenants).traffic = traffic_without_pairs(
            arena, &tenant->traffic, &plan->uncovered[tenant - whole->tenants.at]);
    }
    if (!whole->tenants.count)
        problem->traffic = traffic_without_pairs(arena, &whole->traffic, plan->uncovered);
    return problem;
}

static Outcome plan_for_covered(Arena *arena, const Problem *whole, const Bits *start, Plan *plan,
                                Watch *watch) {
    const Problem *problem = problem_of_covered(arena, whole, plan);
    // There is a plan to hand over, and these are no more paths than were found before.
    Watch unhurried = {.problem = &(Problem){0}, .deadline = INFINITY};
    const Automaton *automaton = automaton_build(arena, problem, &unhurried);
    if (automaton->volume == 0)
        return (Outcome){.cost = INFINITY, .is_proved = true};
    return replan_search(arena, problem, automaton, start, plan, watch);
}

Outcome coverage_search(Arena *kept, Arena *arena, const Problem *problem,
                        const Automaton *automaton, Plan *plan, Watch *watch) {
    Outcome whole = search_briefly(arena, model_create_for(arena, problem, automaton, AIM_CHANGES),
                                   GOAL_ANY_QUICKLY, NULL, TRIAL_SHARE, watch);
    if (isfinite(whole.cost)) {
        plan->covered = plan->most_covered = 1;
        return replan_search(arena, problem, automaton,
                             model_placement(arena, whole.model, whole.held), plan, watch);
    }
    if (count_pairs(arena, problem) > MAX_WAIVABLE_PAIRS) {
        plan->reason = string_format(kept,
                                     "No plan was found that covers all the traffic, and "
                                     "\"coverage\": \"max\" chooses among at most %d pairs. Narrow "
                                     "the traffic, or plan without it to see what is lacking.",
                                     MAX_WAIVABLE_PAIRS);
        return (Outcome){.cost = INFINITY};
    }
    const Automaton *waivable = automaton_build_waivable(arena, problem, watch);
    if (!waivable)
        return (Outcome){.cost = INFINITY};
    const Model *model = model_create_for(arena, problem, waivable, AIM_WAIVED_DEMAND);
    Outcome most = search_briefly(arena, model, GOAL_CHEAPEST, NULL, COVERAGE_SHARE, watch);
    if (isinf(most.cost))
        return most;
    const Bits *placement = model_placement(arena, most.model, most.held);
    Outcome outcome = {0};
    // A cheaper placement can happen to cover more, and is then priced with those pairs too.
    for (size_t count = SIZE_MAX, now;
         (now = list_uncovered(kept, arena, model, placement, plan)) < count; count = now) {
        outcome = plan_for_covered(arena, problem, placement, plan, watch);
        if (isinf(outcome.cost))
            break;
        placement = model_placement(arena, outcome.model, outcome.held);
    }
    plan->most_covered = most.is_proved
                             ? plan->covered
                             : MAX(1 - most.lower_bound / whole_demand(model), plan->covered);
    outcome.is_proved &= most.is_proved;
    return outcome;
}
