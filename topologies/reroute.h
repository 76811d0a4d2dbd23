// The paths that traffic takes around each of some single failures.
#pragma once

#include "topologies/failures.h"

// One source's paths after one failure.
typedef struct {
    int failure; // an index into the list
    // Ascending. To any other destination, the source keeps some of its paths and gains none.
    const Ints *destinations;
    const InOutPaths *paths;   // to those that it can still reach; their weights mean nothing
    const PathGraph *cheapest; // the same with passive nodes, or NULL if all pairs are visited
} Rerouted;

typedef struct {
    const Topology *topology;
    const Traffic *traffic;
    FailureList failures;
    // Visit all pairs, a failure at a time. That happens anyway under any routing but plain ECMP.
    bool needs_all_pairs;
    RoutingPoll poll;
    bool (*visit)(void *context, const Rerouted *);
    void *context;
} Rerouting;

// Under plain ECMP, this takes one search from each source, and then for each failure only the part
// of the network that the source reaches through it. Returns false as soon as `visit` does, the
// poll stops it, or a source has too many paths to list.
MUST_CHECK bool reroute(Arena *arena, const Rerouting *rerouting);
