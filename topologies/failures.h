// Links and switches that fail, and what they leave of a network.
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
