// Whether the two directions of a pair take the same paths.
#pragma once

#include "topologies/routing.h"

static inline bool routing_is_symmetric(const Routing *routing, const Topology *topology) {
    EACH (link, topology->links)
        if (link->reverse_cost)
            return false;
    return routing_is_plain_ecmp(routing);
}
