// The cheapest ways to a few destinations, from everywhere. They tell a search from any source
// which nodes it needs, so that it takes time by the size of its paths, and not of the network.
#pragma once

#include "topologies/routing.h"

typedef struct Approaches Approaches;

// NULL if they would take too much memory, or if costs lie so far apart that a search from the far
// end might see other ties.
Approaches *approaches_create(Arena *arena, const Topology *topology, const Ints *destinations);
// The source, and the nodes on its paths to those of the destinations that are `targets`. Valid
// until the next call.
const Ints *approaches_region(Approaches *approaches, int source, const Ints *targets);
