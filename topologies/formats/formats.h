// The readers of topology files. Each is one file here and one row of the table in load.c.
#pragma once

#include "topologies/topology.h"

// The topology lives in `arena`; `scratch` is destroyed once the reader returns.
typedef Topology *FormatReader(Arena *arena, Arena *scratch, const Source *source,
                               Diagnostics *diagnostics);

FormatReader node_link_read, graphml_read, gml_read;
