// Roles, capacities and other settings that come from outside the topology's own file.
#pragma once

#include "topologies/topology.h"

// Applies a CSV file that has a row for each switch. A column that is named after one of the
// `resources` gives that capacity.
MUST_CHECK bool inventory_apply(Arena *arena, Topology *topology, const Source *source,
                                Strings resources, Diagnostics *diagnostics);

// The topology without the nodes that have since got the role of a host or of management, and with
// the links of those that have since been marked down among the down links.
MUST_CHECK Topology *topology_settle(Arena *arena, Topology *topology, Diagnostics *diagnostics);
