// The traffic's flows, indexed by the switch at one end.
#pragma once

#include "planner/planner.h"

typedef struct {
    int node_count, min_switches;
    Ints origins;                // the switches at that end, ascending
    VEC(const Ints *) *far_ends; // by node
} Demand;

// Indexes by source or, `backwards`, by destination.
Demand demand_index(Arena *arena, const Problem *problem, bool backwards);
// Sets `ends`, by index in the graph's order: whether its origin has in-out paths that end there.
void demand_mark_ends(const Demand *demand, const PathGraph *graph, bool *ends);
// The pairs that have no route, for a demand indexed by source.
PairList demand_unrouted(Arena *arena, const Demand *demand, Router *router);

void pair_list_add(Arena *arena, PairList *list, Pair pair);
