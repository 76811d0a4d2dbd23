// Picks the few in-out paths that stand for all of them.
#pragma once

#include "verify/lab.h"

enum { MAX_SEQUENCE_PREFIXES = 1000000 };

typedef struct {
    Paths sequences; // one for each sequence of kinds of switch
    Paths links;     // more, until each setup has used each port in each direction that paths do
} ChosenPaths;

// Checks the scopes of state on the way, since that takes every path too.
MUST_CHECK bool paths_choose(Lab *lab, ChosenPaths *chosen);
