#include "planner/replan.h"

#include "planner/header.h"

// Of the time that is left, for each trial of a tenant or layout, and for the fewest changes.
static const double KEEPING_SHARE = 0.3, CHANGES_SHARE = 0.7;

typedef struct {
    Arena *arena;
    const Problem *problem;
    const Automaton *automaton;
    Watch *watch;
    const Bits *start;
    ProgramSet kept;
    bool is_proved; // no tenant or layout that is not kept could have been
} Replanner;

// A switch that cannot hold the kept tenants' pieces is left unable to hold its required ones.
static void keep_in_place(Model *model, ProgramSet tenants) {
    const Problem *problem = model->problem;
    Bits segments = 0;
    EACH_BIT (tenant, tenants)
        segments |= problem->tenants.at[tenant].segments;
    Bits pieces = model_pieces(model, segments);
    for (int node = 0; node < model->node_count; node++) {
        Bits old = problem->previous->held[node] & segments, held = model_pieces(model, old);
        bool is_whole = model_segments(model, held) == old;
        model->required[node] |= is_whole ? held : pieces;
        model->allowed[node] &= is_whole ? held | ~pieces : 0;
    }
}

static Outcome search_changes(Replanner *replanner, ProgramSet kept, Goal goal, double share) {
    Model *model =
        model_create_for(replanner->arena, replanner->problem, replanner->automaton, AIM_CHANGES);
    keep_in_place(model, kept);
    Outcome outcome =
        search_briefly(replanner->arena, model, goal, replanner->start, share, replanner->watch);
    if (isfinite(outcome.cost))
        replanner->start = model_placement(replanner->arena, model, outcome.held);
    return outcome;
}

static bool try_keeping(Replanner *replanner, ProgramSet tenants) {
    Outcome outcome = search_changes(replanner, tenants, GOAL_ANY, KEEPING_SHARE);
    if (isfinite(outcome.cost))
        replanner->kept = tenants;
    else
        replanner->is_proved &= outcome.is_proved;
    return isfinite(outcome.cost);
}

// All the unchanged tenants or, in their order, as many as leave a plan.
static void choose_kept(Replanner *replanner) {
    ProgramSet unchanged = replanner->problem->previous->unchanged;
    if (!unchanged || try_keeping(replanner, unchanged))
        return;
    EACH_BIT (tenant, unchanged) {
        ProgramSet more = replanner->kept | 1 << tenant;
        if (more != unchanged)
            try_keeping(replanner, more);
    }
}

// Settles the problem: either the header's layout stays, or every switch is reprogrammed.
static void choose_layout(Replanner *replanner) {
    const Problem *asked = replanner->problem;
    Problem *problem = arena_copy(replanner->arena, asked, sizeof *asked);
    replanner->problem = problem;
    problem->header = *asked->previous->layout;
    if (problem->header.is_fixed &&
        (!header_is_tight(&problem->header) || try_keeping(replanner, replanner->kept)))
        return;
    problem->header = asked->header;
    bool *is_switch = NEW_ARRAY(replanner->arena, bool, asked->topology->nodes.count);
    for (size_t node = 0; node < asked->topology->nodes.count; node++)
        is_switch[node] = !asked->topology->nodes.at[node].is_passive;
    Previous previous = {.held = asked->previous->held, .is_reprogrammed = is_switch};
    problem->previous = arena_copy(replanner->arena, &previous, sizeof previous);
}

// Whether no switch has a choice, unless it is to count as a change.
static bool is_settled(const Model *model) {
    for (int node = 0; node < model->node_count; node++)
        if (!model->can_stay[node] && model->allowed[node] != model->required[node])
            return false;
    return true;
}

static Outcome search_cost(Replanner *replanner, int most_changes) {
    Model *model = model_create(replanner->arena, replanner->problem, replanner->automaton);
    keep_in_place(model, replanner->kept);
    model->most_changes = most_changes;
    bool is_unique = !most_changes && is_settled(model);
    Outcome outcome = search_run(replanner->arena, model, is_unique ? GOAL_ANY : GOAL_CHEAPEST,
                                 replanner->start, replanner->watch);
    if (is_unique) {
        outcome.is_proved = true;
        outcome.lower_bound = outcome.cost;
    }
    return outcome;
}

static void count_reprogrammed(const Outcome *outcome, double least_changes, Plan *plan) {
    const Model *model = outcome->model;
    int anyway = 0;
    plan->reprogrammed = 0;
    for (int node = 0; node < model->node_count; node++) {
        plan->is_reprogrammed[node] =
            !model->can_stay[node] || outcome->held[node] != model->previous[node];
        plan->reprogrammed += plan->is_reprogrammed[node];
        anyway += !model->can_stay[node];
    }
    plan->least_reprogrammed = MIN(anyway + (int)ceil(least_changes - 1e-4), plan->reprogrammed);
}

Outcome replan_search(Arena *arena, const Problem *problem, const Automaton *automaton,
                      const Bits *start, Plan *plan, Watch *watch) {
    if (!problem->previous)
        return search_run(arena, model_create(arena, problem, automaton), GOAL_CHEAPEST, start,
                          watch);
    Replanner replanner = {arena, problem, automaton, watch, start, .is_proved = true};
    choose_kept(&replanner);
    if (problem->previous->layout)
        choose_layout(&replanner);
    Outcome fewest = search_changes(&replanner, replanner.kept, GOAL_CHEAPEST, CHANGES_SHARE);
    if (isinf(fewest.cost) && !fewest.is_proved)
        fewest = search_changes(&replanner, replanner.kept, GOAL_ANY, 1);
    if (isinf(fewest.cost)) {
        fewest.lower_bound = 0;
        return fewest;
    }
    Outcome cheapest = search_cost(&replanner, (int)fewest.cost);
    cheapest.is_proved &= fewest.is_proved && replanner.is_proved;
    count_reprogrammed(&cheapest, fewest.is_proved ? fewest.cost : fewest.lower_bound, plan);
    plan->kept = replanner.kept;
    return cheapest;
}
