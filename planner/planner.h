// Places segments on switches so that every in-out path runs each one once and in order.
#pragma once

#include "base/segment.h"
#include "topologies/routing.h"

typedef struct {
    double copies, resources, hops;
} Weights;

typedef struct {
    const char *phase;
    double cost; // of the best plan so far; INFINITY before there is one
    double lower_bound;
} Progress;

typedef struct {
    const Topology *topology;
    const Resources *capacity; // by node
    Traffic traffic;
    Place traffic_place; // for the error that no pair has a route
    Segments segments;   // their dependencies have no cycle
    Weights weights;
    double gap;
    double deadline; // on clock_seconds()
    // Optional. Called often during a long search; returning false ends it as the deadline would.
    bool (*on_progress)(void *context, Progress progress);
    void *context;
} Problem;

// Decimal amounts do not add up exactly in binary: needs of 0.1 and 0.2 fit a capacity of 0.3.
static inline bool amount_fits(double need, double capacity) {
    return need <= capacity * (1 + 1e-13);
}

typedef enum { PLAN_OPTIMAL, PLAN_FEASIBLE, PLAN_INFEASIBLE, PLAN_UNKNOWN } PlanStatus;

// The first MAX_LISTED_PAIRS pairs, in order of node indices, and how many there are in all.
enum { MAX_LISTED_PAIRS = 10000 };
typedef struct {
    VEC(Pair) listed;
    size_t count;
} PairList;

typedef struct {
    PlanStatus status;
    const char *reason; // why there is no placement: a sentence that an operator can act on
    double paths;       // a count, which can pass 2^64
    PairList unrouted;  // pairs of the traffic that have no route
    bool *is_ingress;   // by node: the traffic names it as a source
    double lower_bound;

    // The rest is set when the status is optimal or feasible.
    Bits *held; // by node
    double cost, resource_units, mean_hops;
    int copies, switches_used;
    VEC(double) paths_finishing; // [i]: how many paths finish the program on their switch i + 1
    // Pairs from an ingress switch to a switch with hosts (where the topology shows none, to any
    // switch in the traffic) that have a path which leaves segments unfinished.
    PairList exposed;
} Plan;

// The placement has passed a check that is independent of the search. The same problem gives the
// same plan unless the deadline cuts the search short. Returns NULL for traffic with no route at
// all and for an internal fault.
MUST_CHECK const Plan *planner_solve(Arena *arena, const Problem *problem,
                                     Diagnostics *diagnostics);
