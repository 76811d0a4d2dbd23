// Links and switches that a user names as down.
#pragma once

#include "topologies/failures.h"

// A name is a selector of switches, "A:B" for all links between two, or "A:B#PORT" for the one on
// that port of A. One that is down already is accepted, and adds nothing.
MUST_CHECK bool outages_find(Arena *arena, const Topology *topology, const Strings *names,
                             FailureList *failed, Diagnostics *diagnostics);
