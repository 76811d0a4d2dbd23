// Checks, from the switches' programs, that registers and meters have one instance in each scope.
#pragma once

#include "verify/lab.h"

// Start with the first two members.
typedef struct {
    Lab *lab;
    Arena *arena;
    Map holder_by_pair; // by segment and pair, in either direction
} Scopes;

MUST_CHECK bool scopes_check_global(Lab *lab);
// Checks the pairs that start at one source, also against their reverse if that has been seen.
MUST_CHECK bool scopes_check_source(Scopes *scopes, const InOutPaths *paths);
