// Networks that an SDN controller describes, named like "onos+http://host:8181".
#pragma once

#include "topologies/topology.h"

// Whether the source is a URL of any kind.
bool controller_is_named(const char *source);
// No message shows a credential, a reply's text, or the line at `named_at`.
MUST_CHECK Topology *controller_read(Arena *arena, const Files *files, const char *source,
                                     Place named_at, Diagnostics *diagnostics);
