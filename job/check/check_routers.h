// A header that travels outside IP does not get past a router that is not programmable.
#pragma once

#include "job/job.h"
#include "topologies/failures.h"

// Whether the plan has such a header, and the network such a router.
bool routers_are_a_risk(const Topology *topology, const StoredPlan *plan);
// Whether a path crosses one.
bool routers_are_crossed(Arena *arena, const Remains *network);
// Where none does: for each failure, whether one would after it. NULL if none can.
const bool *routers_crossed_after(Arena *arena, const Remains *network, FailureList failures);
