// Loop-free paths beyond the cheapest ones. They include their passive nodes.
#pragma once

#include "topologies/routing.h"

typedef struct Detours Detours;

Detours *detours_create(Arena *arena, Router *router);
void detours_set_poll(Detours *detours, RoutingPoll poll);
// These append the paths from the source to each target, and return false once that has taken over
// MAX_STEPS_PER_SOURCE steps. The first uses the router, and also fails if the poll stops it.
MUST_CHECK bool detours_k_shortest(Arena *arena, Detours *detours, int source, const Ints *targets,
                                   int k, Paths *paths);
MUST_CHECK bool detours_within(Arena *arena, Detours *detours, int source, const Ints *targets,
                               int max_switches, Paths *paths);
// By node: the fewest switches on a path from one of the nodes, ends included; INFINITY without a
// path of at most `most`. Valid until the next call.
const double *detours_switches_from(Detours *detours, const Ints *nodes, int most);
