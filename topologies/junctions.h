// A controller cannot see an unmanaged switch, and reports a link between every two of its ports.
#pragma once

#include "topologies/topology.h"

// Replaces each such mesh with a junction, and a link to it at half the cost from each port.
// Returns NULL, or why links that share a port are no such mesh.
MUST_CHECK const char *junctions_insert(Arena *arena, Arena *scratch, Topology *topology);
