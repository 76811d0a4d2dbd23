// Networks of standard shapes, named like "fat-tree:8".
#pragma once

#include "topologies/topology.h"

// Whether the text before the first colon names a generator.
bool generator_is_named(const char *source);
// "clos:CORE,AGG,EDGE, fat-tree:K, ...", for messages.
const char *generator_list(Arena *arena);
// `source` must name a generator.
MUST_CHECK Topology *generator_run(Arena *arena, const char *source, Place named_at,
                                   Diagnostics *diagnostics);
