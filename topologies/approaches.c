#include "topologies/approaches.h"

#include <math.h>

#include "topologies/node_set.h"

enum { MOST_STEPS_AND_LINKS = 1 << 23, WIDEST_COST_RATIO = 1000000 };

struct Approaches {
    PathGraph *graphs; // by destination: a backward search from it
    NodeSet region, steps;
};

static bool has_comparable_costs(const Topology *topology) {
    double least = INFINITY, most = 0;
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++) {
            least = MIN(least, link_cost_from(link, end));
            most = MAX(most, link_cost_from(link, end));
        }
    return most <= least * WIDEST_COST_RATIO;
}

static PathGraph copy_graph(Arena *arena, const PathGraph *graph, size_t node_count) {
    return (PathGraph){
        .count = graph->count,
        .order = arena_copy(arena, graph->order, graph->count * sizeof(int)),
        .first_before = arena_copy(arena, graph->first_before, (graph->count + 1) * sizeof(int)),
        .before = arena_copy(arena, graph->before, graph->first_before[graph->count] * sizeof(int)),
        .position = arena_copy(arena, graph->position, node_count * sizeof(int))};
}

Approaches *approaches_create(Arena *arena, const Topology *topology, const Ints *destinations) {
    size_t count = topology->nodes.count;
    if (destinations->count * (count + topology->links.count) > MOST_STEPS_AND_LINKS ||
        !has_comparable_costs(topology))
        return NULL;
    Approaches *approaches = NEW(arena, Approaches);
    *approaches = (Approaches){NEW_ARRAY(arena, PathGraph, count), node_set_create(arena, count),
                               node_set_create(arena, count)};
    Arena *scratch = arena_child(arena);
    Router *router = router_create_backward(scratch, topology);
    EACH (node, *destinations)
        approaches->graphs[*node] = copy_graph(arena, router_search(router, *node), count);
    arena_destroy(scratch);
    return approaches;
}

const Ints *approaches_region(Approaches *approaches, int source, const Ints *targets) {
    NodeSet *region = &approaches->region, *steps = &approaches->steps;
    node_set_clear(region);
    node_set_add(region, source);
    EACH (target, *targets) {
        const PathGraph *graph = &approaches->graphs[*target];
        node_set_clear(steps);
        if (graph->position[source] >= 0)
            node_set_add(steps, graph->position[source]);
        for (size_t next = 0; next < steps->list.count; next++) {
            node_set_add(region, graph->order[steps->list.at[next]]);
            Ints next_hops = path_graph_before(graph, steps->list.at[next]);
            EACH (step, next_hops)
                node_set_add(steps, *step);
        }
    }
    return &region->list;
}
