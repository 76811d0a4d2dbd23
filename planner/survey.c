#include "planner/survey.h"

#include <math.h>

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
    if (!is_reversible(problem) || !has_fewer_destinations(arena, problem))
        return (Survey){routes_create(arena, problem->topology, &problem->traffic), false};
    Traffic *reversed = NEW(arena, Traffic);
    reversed->min_switches = problem->traffic.min_switches;
    EACH (flow, problem->traffic.flows)
        PUSH(arena, &reversed->flows, (Flow){.from = flow->to, .to = flow->from});
    return (Survey){routes_create(arena, problem->topology, reversed), true};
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
