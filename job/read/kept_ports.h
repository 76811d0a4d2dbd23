// Cables outlast link failures, so the fabric ports of a deployed plan stay as they are.
#pragma once

#include "job/stored_plan.h"

// Links get back the numbers that were assigned to them, and those that the topology has lost
// become links that are down. If the far end is gone or is put to other use, a passive node stands
// in for it. A port that the topology itself gives to a host or to another link is left to that.
void keep_ports(Arena *arena, const StoredPlan *plan, Topology *topology);
