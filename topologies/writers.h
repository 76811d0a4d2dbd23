// Topologies as GraphML and DOT. Both read back with the same nodes, links and attributes.
#pragma once

#include "topologies/topology.h"

typedef bool TopologyWriter(Text *out, const Topology *topology, Diagnostics *diagnostics);

// GraphML is refused if a name holds a control character, which XML cannot express.
TopologyWriter topology_write_graphml, topology_write_dot;
