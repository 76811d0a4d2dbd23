// Exhaustive search for tiny problems with tenants, a previous plan, failures or best effort. It
// follows each packet as the switches would, and takes nothing from the planner.
#pragma once

#include "tests/planner/exhaustive.h"

typedef struct Oracle Oracle;

// What a placement comes to. Pairs are a set for each tenant, with a bit for from * TINY_SWITCHES +
// to.
typedef struct {
    bool fits; // the switches' capacities, the shares, the header and the one copy of global state
    uint64_t uncovered[MAX_PROGRAMS];
    double lost_demand;
    int reprogrammed;
    double cost; // with means over the pairs that are not `excused`; INFINITY if one is uncovered
} Verdict;

// NULL if some tenant has no path, or none has any demand.
Oracle *oracle_create(Arena *arena, const Problem *problem);
double oracle_demand(const Oracle *oracle);
// The least demand that any placement leaves uncovered.
double oracle_least_lost(const Oracle *oracle);
Verdict oracle_judge(const Oracle *oracle, const Bits *held, const uint64_t *excused);
// Of the placements that have the `kept` tenants where they were: the fewest reprogrammed, and then
// the least cost.
Verdict oracle_best(const Oracle *oracle, ProgramSet kept, const uint64_t *excused);
// Whether a packet of the pair is admitted to the tenant and can leave before that has finished.
bool oracle_is_exposed(const Oracle *oracle, const Bits *held, int tenant, Pair pair);
