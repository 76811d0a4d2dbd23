// Every call to igraph.
#pragma once

#include "topologies/formats/outline.h"

// Appends a record for each vertex and edge, whose values are all strings. Returns NULL, or why the
// text cannot be read.
MUST_CHECK const char *igraph_reader_run(const Text *text, GraphSyntax syntax, json_t *nodes,
                                         json_t *links);
