// Links that leave the network: those from a switch to a router, or to a junction with hosts,
// behind which lies no other switch that runs P4. Their ports are host ports.
#pragma once

#include "topologies/topology.h"

// By node: it is passive, and lies behind such links. A link that is down counts like any other.
const bool *gateways_find(Arena *arena, const Topology *topology);

static inline bool is_gateway_link(const bool *gateways, const Link *link) {
    return gateways[link->ends[0]] || gateways[link->ends[1]];
}
