// Which switches talk to which, and along what paths: all the cheapest ones (ECMP).
#pragma once

#include "topologies/topology.h"

// Traffic from each of some switches to each of others.
typedef struct {
    Ints from, to;
} Flow;

typedef struct {
    VEC(Flow) flows;
    int min_switches; // pairs that have a path of fewer switches are left out
} Traffic;

typedef struct {
    int from, to;
} Pair;

// All the cheapest paths from one switch. Parallel links count as one, and costs that differ only
// by rounding (0.1 + 0.2 and 0.3) as equal.
typedef struct {
    int count;  // of the nodes that the source reaches
    int *order; // those nodes, each after its predecessors; order[0] is the source
    // The predecessors of order[i] are order[before[j]], for first_before[i] <= j <
    // first_before[i + 1].
    int *first_before, *before;
    int *position;        // by node: its index in `order`, or -1 if it has no route
    int *fewest_switches; // by index in `order`: on the shortest of its paths, ends included
} PathGraph;

// Holds the adjacency and the buffers of one search at a time.
typedef struct Router Router;

Router *router_create(Arena *arena, const Topology *topology);
// Valid until the router's next search. O(links) when all costs are equal, else O(links log nodes).
const PathGraph *router_search(Router *router, int source);
