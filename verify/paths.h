// Picks the few paths that stand for all.
#pragma once

#include "verify/lab.h"

// Of all the chosen paths together. The time to verify grows with it.
enum { MAX_SEQUENCE_HOPS = 1000000 };

// An in-out path of the routes for each sequence of kinds of switch. It checks the scopes of state
// on the way, since that takes every path too.
MUST_CHECK bool paths_for_sequences(Lab *lab, Routes *routes, Paths *chosen);
typedef struct {
    Ints nodes;
    const Crossing *last_crossing; // since links may be parallel
} Walk;

typedef VEC(Walk) Walks;

// Walks from ingress switches on which each setup sends and receives on each of its fabric ports,
// whether or not the job's traffic does. A walk may turn back.
Walks paths_for_ports(Lab *lab);
