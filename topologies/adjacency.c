#include "topologies/adjacency.h"

static void list_arcs(Arena *arena, Adjacency *adjacency, const Topology *topology) {
    int *first = adjacency->first_arc = NEW_ARRAY(arena, int, topology->nodes.count + 2);
    adjacency->neighbour = NEW_ARRAY(arena, int, 2 * topology->links.count);
    adjacency->cost = NEW_ARRAY(arena, double, 2 * topology->links.count);
    adjacency->reverse_cost = NEW_ARRAY(arena, double, 2 * topology->links.count);
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++)
            first[link->ends[end] + 2]++;
    for (size_t node = 0; node < topology->nodes.count; node++)
        first[node + 2] += first[node + 1];
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++) {
            int arc = first[link->ends[end] + 1]++;
            adjacency->neighbour[arc] = link->ends[1 - end];
            adjacency->cost[arc] = link_cost_from(link, end);
            adjacency->reverse_cost[arc] = link_cost_from(link, 1 - end);
        }
}

// Drops self-loops, and all but the cheapest of parallel links.
static void simplify_arcs(Arena *arena, Adjacency *adjacency, int node_count) {
    int *latest_arc_to = NEW_ARRAY(arena, int, node_count), kept = 0;
    double *cost = adjacency->cost, *reverse_cost = adjacency->reverse_cost;
    memset(latest_arc_to, -1, node_count * sizeof(int));
    for (int node = 0, arc = 0; node < node_count; node++) {
        for (adjacency->first_arc[node] = kept; arc < adjacency->first_arc[node + 1]; arc++) {
            int neighbour = adjacency->neighbour[arc], twin = latest_arc_to[neighbour];
            if (twin >= adjacency->first_arc[node]) {
                cost[twin] = MIN(cost[twin], cost[arc]);
                reverse_cost[twin] = MIN(reverse_cost[twin], reverse_cost[arc]);
            } else if (neighbour != node) {
                adjacency->neighbour[kept] = neighbour;
                cost[kept] = cost[arc];
                reverse_cost[kept] = reverse_cost[arc];
                latest_arc_to[neighbour] = kept++;
            }
        }
    }
    adjacency->first_arc[node_count] = kept;
}

Adjacency adjacency_create(Arena *arena, const Topology *topology) {
    Adjacency adjacency = {
        .topology = topology, .node_count = (int)topology->nodes.count, .costs_are_equal = true};
    list_arcs(arena, &adjacency, topology);
    simplify_arcs(arena, &adjacency, adjacency.node_count);
    for (int arc = 0; arc < adjacency.first_arc[adjacency.node_count]; arc++)
        adjacency.costs_are_equal &= adjacency.cost[arc] == adjacency.cost[0];
    return adjacency;
}

bool adjacency_joins(Arena *arena, const Adjacency *adjacency, int from, int to) {
    Ints junctions = {0};
    for (size_t next = 0;; from = junctions.at[next++]) {
        EACH_ARC (arc, adjacency, from) {
            int neighbour = adjacency->neighbour[arc];
            if (neighbour == to)
                return true;
            if (adjacency->topology->nodes.at[neighbour].is_passive)
                ints_add(arena, &junctions, neighbour);
        }
        if (next == junctions.count)
            return false;
    }
}
