// Links and switches that fail, and the paths that traffic takes around them.
//
//     Failures *failures = failures_create(arena, topology, traffic);
//     FailureList links = failures_list(arena, topology, FAILURE_LINK);
//     EACH (failure, links) {
//         const Ints *sources = failures_touched(failures, *failure);
//         EACH (source, *sources)
//             routes_from(failures_routes(failures, *failure), *source);
//     }
#pragma once

#include "topologies/routing.h"

typedef enum { FAILURE_LINK, FAILURE_SWITCH } FailureKind;

typedef struct {
    FailureKind kind;
    int index; // into the topology's links, or its nodes
} Failure;

typedef VEC(Failure) FailureList;

// Each link that is up, or each switch that is: legacy ones too, but no mere junction.
FailureList failures_list(Arena *arena, const Topology *topology, FailureKind kind);
// "a:b" for a link, and the id of a switch.
const char *failure_name(Arena *arena, const Topology *topology, Failure failure);

// What is left of a network. Nodes keep their indices.
typedef struct {
    Topology topology; // the failed links are among its `down_links`
    // Without the pairs that start or end on a failed switch, and the listed paths that are cut. A
    // pair that has no listed path left takes the paths of the routing.
    Traffic traffic;
} Remains;

const Remains *remains_after(Arena *arena, const Topology *topology, const Traffic *traffic,
                             FailureList failed);

// Single failures.
typedef struct Failures Failures;

Failures *failures_create(Arena *arena, const Topology *topology, const Traffic *traffic);
// The sources, ascending, that the failure may give a new in-out path or cut off from a
// destination. Every other source keeps some of its paths to each destination, and gains none.
// Only plain ECMP spares any. A failed switch may be among them, and then has no destinations.
const Ints *failures_touched(const Failures *failures, Failure failure);
// These are valid until either is called with another failure.
const Remains *failures_remains(Failures *failures, Failure failure);
Routes *failures_routes(Failures *failures, Failure failure);
