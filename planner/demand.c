#include "planner/demand.h"

Demand demand_index(Arena *arena, const Problem *problem, bool backwards) {
    Demand demand = {.node_count = (int)problem->topology->nodes.count,
                     .min_switches = problem->traffic.min_switches};
    demand.far_ends = arena_allocate(arena, demand.node_count, sizeof *demand.far_ends);
    EACH (flow, problem->traffic.flows) {
        const Ints *near = backwards ? &flow->to : &flow->from;
        EACH (node, *near)
            PUSH(arena, &demand.far_ends[*node], backwards ? &flow->from : &flow->to);
    }
    for (int node = 0; node < demand.node_count; node++)
        if (demand.far_ends[node].count)
            PUSH(arena, &demand.origins, node);
    return demand;
}

void demand_mark_ends(const Demand *demand, const PathGraph *graph, bool *ends) {
    memset(ends, 0, graph->count * sizeof *ends);
    EACH (far, demand->far_ends[graph->order[0]])
        EACH (node, **far) {
            int index = graph->position[*node];
            if (index >= 0)
                ends[index] = graph->fewest_switches[index] >= demand->min_switches;
        }
}

// Labels each node, from 1, with the part of the network that it is in. Returns how many there are.
static int label_islands(int *island, int node_count, Router *router) {
    int count = 0;
    for (int node = 0; node < node_count; node++) {
        if (island[node])
            continue;
        const PathGraph *graph = router_search(router, node);
        count++;
        for (int index = 0; index < graph->count; index++)
            island[graph->order[index]] = count;
    }
    return count;
}

PairList demand_unrouted(Arena *arena, const Demand *demand, Router *router) {
    PairList unrouted = {0};
    int *island = NEW_ARRAY(arena, int, demand->node_count);
    if (label_islands(island, demand->node_count, router) == 1)
        return unrouted;
    Ints cut_off = {0};
    EACH (source, demand->origins) {
        cut_off.count = 0;
        EACH (far, demand->far_ends[*source])
            EACH (node, **far)
                if (island[*node] != island[*source])
                    PUSH(arena, &cut_off, *node);
        ints_sort_unique(&cut_off);
        EACH (node, cut_off)
            pair_list_add(arena, &unrouted, (Pair){*source, *node});
    }
    return unrouted;
}

void pair_list_add(Arena *arena, PairList *list, Pair pair) {
    if (list->count++ < MAX_LISTED_PAIRS)
        PUSH(arena, &list->listed, pair);
}
