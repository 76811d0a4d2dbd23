// Puts one source's paths together, from a router's graph and from lists, without passive nodes.
#pragma once

#include "topologies/routing.h"

// `cheapest` may be NULL. Listed paths take the place of its paths to the same node. `position` is
// by node, and must be all -1; the graph uses it.
PathGraph path_graph_compose(Arena *arena, const Topology *topology, int source,
                             const PathGraph *cheapest, const Paths *listed, int *position);
