// Parts of the traffic.
#include "topologies/routing.h"

// Adds a flow for the source alone, unless it loses no destination. Returns whether it did.
static bool add_narrowed(Arena *arena, const Map *left_out, const Flow *flow, int source,
                         Traffic *traffic) {
    Flow own = {.has_demand = flow->has_demand, .demand = flow->demand};
    PUSH(arena, &own.from, source);
    EACH (node, flow->to)
        if (map_get(left_out, &(Pair){source, *node}, sizeof(Pair)) < 0)
            PUSH(arena, &own.to, *node);
    if (own.to.count < flow->to.count)
        PUSH(arena, &traffic->flows, own);
    return own.to.count < flow->to.count;
}

Traffic traffic_without_pairs(Arena *arena, const Traffic *traffic, const Pairs *pairs) {
    Map left_out = {0}, sources = {0};
    EACH (pair, *pairs) {
        map_set(arena, &left_out, pair, sizeof *pair, 0);
        map_set(arena, &sources, &pair->from, sizeof pair->from, 0);
    }
    Traffic rest = {.min_switches = traffic->min_switches, .routing = traffic->routing};
    EACH (flow, traffic->flows) {
        Flow untouched = *flow;
        untouched.from = (Ints){0};
        EACH (source, flow->from)
            if (map_get(&sources, source, sizeof *source) < 0 ||
                !add_narrowed(arena, &left_out, flow, *source, &rest))
                PUSH(arena, &untouched.from, *source);
        PUSH(arena, &rest.flows, untouched);
    }
    return rest;
}

Ints traffic_ends(Arena *arena, const Traffic *traffic) {
    Ints ends = {0};
    EACH (flow, traffic->flows) {
        EACH (node, flow->from)
            PUSH(arena, &ends, *node);
        EACH (node, flow->to)
            PUSH(arena, &ends, *node);
    }
    ints_sort_unique(&ends);
    return ends;
}

Traffic traffic_reversed(Arena *arena, const Traffic *traffic) {
    Traffic reversed = {.min_switches = traffic->min_switches, .routing = traffic->routing};
    EACH (flow, traffic->flows)
        PUSH(arena, &reversed.flows, (Flow){.from = flow->to, .to = flow->from});
    return reversed;
}
