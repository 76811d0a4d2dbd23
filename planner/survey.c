#include "planner/survey.h"

#include <math.h>

#include "topologies/reroute.h"
#include "topologies/symmetry.h"

static bool *mark_ends(Arena *arena, const Problem *problem, bool of_destinations) {
    bool *is_end = NEW_ARRAY(arena, bool, problem->topology->nodes.count);
    EACH (flow, problem->traffic.flows)
        EACH (node, *(of_destinations ? &flow->to : &flow->from))
            is_end[*node] = true;
    return is_end;
}

bool *survey_ingress(Arena *arena, const Problem *problem) {
    return mark_ends(arena, problem, false);
}

static bool has_fewer_destinations(Arena *arena, const Problem *problem) {
    const bool *is_source = mark_ends(arena, problem, false);
    const bool *is_destination = mark_ends(arena, problem, true);
    int surplus = 0;
    for (size_t node = 0; node < problem->topology->nodes.count; node++)
        surplus += is_source[node] - is_destination[node];
    return surplus > 0;
}

// Whole costs add up exactly, so where they hold both ways, a search from either end finds the same
// cheapest paths.
static bool is_reversible(const Problem *problem) {
    EACH (link, problem->topology->links)
        if (link->cost != floor(link->cost) || link->cost > 1e6 || link->reverse_cost)
            return false;
    EACH (flow, problem->traffic.flows)
        if (flow->has_demand)
            return false;
    return routing_is_plain_ecmp(&problem->traffic.routing);
}

Survey survey_create(Arena *arena, const Problem *problem) {
    return (Survey){.problem = problem,
                    .duties = problem_duties(arena, problem),
                    .backwards = is_reversible(problem) && has_fewer_destinations(arena, problem)};
}

typedef struct {
    Arena *arena;
    const Survey *survey;
    bool (*visit)(void *, Batch);
    void *context;
    int duty;
} Walk;

static bool walk_whole(const Walk *walk, const Traffic *traffic) {
    Routes *routes = routes_create(walk->arena, walk->survey->problem->topology, traffic);
    routes_set_poll(routes, walk->survey->poll);
    const Ints *origins = routes_sources(routes);
    EACH (origin, *origins) {
        Batch batch = {routes_from(routes, *origin), walk->duty, 0};
        if (!batch.paths || !walk->visit(walk->context, batch))
            return false;
    }
    return true;
}

static bool visit_rerouted(void *context, const Rerouted *rerouted) {
    const Walk *walk = context;
    return walk->visit(walk->context, (Batch){rerouted->paths, walk->duty, 1 + rerouted->failure});
}

static bool walk_around_failures(Walk *walk, const Traffic *traffic) {
    const Problem *problem = walk->survey->problem;
    Rerouting rerouting = {
        .topology = problem->topology,
        .traffic = traffic,
        .failures = failures_list(walk->arena, problem->topology, *problem->survives),
        // Both directions of a pair must meet one copy, though only one of them is rerouted.
        .needs_all_pairs = problem_scoped_segments(problem, SCOPE_PER_PAIR) &&
                           !routing_is_symmetric(&traffic->routing, problem->topology),
        .poll = walk->survey->poll,
        .visit = visit_rerouted,
        .context = walk};
    return reroute(walk->arena, &rerouting);
}

bool survey_walk(Arena *arena, const Survey *survey, bool (*visit)(void *, Batch), void *context) {
    bool goes_on = true;
    for (int duty = 0; goes_on && duty < (int)survey->duties.count; duty++) {
        Walk walk = {arena_child(arena), survey, visit, context, duty};
        const Traffic *stated = &survey->duties.at[duty].traffic;
        Traffic traffic = survey->backwards ? traffic_reversed(walk.arena, stated) : *stated;
        goes_on = walk_whole(&walk, &traffic) &&
                  (!survey->problem->survives || walk_around_failures(&walk, &traffic));
        arena_destroy(walk.arena);
    }
    return goes_on;
}

PairList survey_unrouted(Arena *arena, const Problem *problem, Watch *watch) {
    Arena *scratch = arena_child(arena);
    Routes *routes = routes_create(scratch, problem->topology, &problem->traffic);
    PairList unrouted = {0};
    const Ints *sources = routes_sources(routes);
    EACH (source, *sources) {
        // Only a hop limit takes a search from each source.
        unrouted.is_partial =
            problem->traffic.routing.kind == ROUTING_HOP_LIMIT && watch_expired(watch);
        if (unrouted.is_partial)
            break;
        const Ints *cut_off = routes_unreachable(routes, *source);
        EACH (node, *cut_off)
            pair_list_add(arena, &unrouted, (Pair){*source, *node});
    }
    arena_destroy(scratch);
    return unrouted;
}

void pair_list_add(Arena *arena, PairList *list, Pair pair) {
    if (list->count++ < MAX_LISTED_PAIRS)
        PUSH(arena, &list->listed, pair);
}
