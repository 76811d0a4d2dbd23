// Places segments on switches so that every in-out path runs each one once and in order.
#pragma once

#include "base/segment.h"
#include "topologies/failures.h"

typedef struct {
    double copies, resources, hops, latency;
} Weights;

typedef struct {
    const char *phase;
    double cost; // of the best plan so far; INFINITY before there is one
    double lower_bound;
} Progress;

// A value that is in the header once it is made, until all its readers have finished.
typedef struct {
    int bits;
    bool from_first_switch; // otherwise, the first of its writers to finish makes it
    Bits writers, readers;
    int offset; // in a fixed layout: its first bit, or negative if it has no place
} HeaderValue;

typedef struct {
    VEC(HeaderValue) values;
    int max_bits;  // of the values that are in the header at one time
    bool is_fixed; // each of those must also have a place, and one of its own
} HeaderLimit;

// One of several programs that share the switches. An ingress switch admits each packet to the
// programs whose traffic names it as a source, and the others' segments count as finished.
typedef struct {
    const char *name;
    Bits segments;
    Traffic traffic; // these paths must finish it; the routing is the problem's
    Resources share; // the fraction of each switch that it may take; all of an unlisted resource
} Tenant;

typedef VEC(Tenant) Tenants;

// The plan that is deployed.
typedef struct {
    const Bits *held;            // by node
    const bool *is_reprogrammed; // by node: whatever it comes to hold
    ProgramSet unchanged;        // tenants that keep their placement if that leaves a plan
    // Optional. The header's layout, which is fixed if it suits today's segments. A plan that needs
    // another reprograms every switch.
    const HeaderLimit *layout;
} Previous;

typedef struct {
    const Topology *topology;
    const Resources *capacity; // by node
    Traffic traffic;
    Place traffic_place; // for the error that no pair has a route
    Segments segments;   // their dependencies have no cycle
    // Each of these is left at zero where the job does not state it.
    const Bits *barred; // by node: the segments that it may not hold
    // [node * segments.count + segment]: what a copy there adds to each path through the switch.
    const double *latency;
    int max_hops; // the program finishes within this many switches of every path
    HeaderLimit header;
    // With tenants, `traffic` has all their flows, and a segment's `after` includes all that comes
    // before those of its predecessors that are another tenant's.
    Tenants tenants;
    const Previous *previous;    // the fewest switches are reprogrammed, and cost comes second
    const FailureKind *survives; // the paths around each such failure must finish too, at no cost
    // Pairs may go uncovered, for as little demand as possible. Per-pair state then needs plain
    // ECMP.
    bool is_best_effort;

    // Optional. Ends the reason for having no plan, in place of the advice to split a segment.
    const char *cut_advice;

    Weights weights;
    double gap;
    double deadline; // on clock_seconds()
    // Optional. Called often during a long search; returning false ends it as the deadline would.
    bool (*on_progress)(void *context, Progress progress);
    void *context;
} Problem;

// The segments that run only on the first switch.
static inline Bits problem_tied_segments(const Problem *problem) {
    Bits tied = 0;
    for (int index = 0; index < (int)problem->segments.count; index++)
        tied |= problem->segments.at[index].first_switch_only ? bit(index) : 0;
    return tied;
}

static inline Bits problem_scoped_segments(const Problem *problem, StateScope scope) {
    Bits scoped = 0;
    for (int index = 0; index < (int)problem->segments.count; index++)
        scoped |= problem->segments.at[index].scope == scope ? bit(index) : 0;
    return scoped;
}

// Decimal amounts do not add up exactly in binary: needs of 0.1 and 0.2 fit a capacity of 0.3.
// Whole ones do, and never fit by one too many.
static inline bool amount_fits(double need, double capacity) {
    return need <= capacity + MIN(capacity * 1e-13, 0.5);
}

typedef enum { PLAN_OPTIMAL, PLAN_FEASIBLE, PLAN_INFEASIBLE, PLAN_UNKNOWN } PlanStatus;

// The first MAX_LISTED_PAIRS pairs, in order of node indices, and how many there are in all.
enum { MAX_LISTED_PAIRS = 10000 };
typedef struct {
    Pairs listed;
    size_t count;
    bool is_partial; // the count was cut short, so there may be more
} PairList;

// A small part of an infeasible problem that has no plan either, and what would help.
typedef struct {
    Paths paths; // without passive nodes; empty if none were singled out in time
    // By node: the least in all that gives the whole problem a plan or, if that was not found,
    // those paths. NULL if no capacity would.
    Resources *extra_capacity;
    bool extra_suffices; // it is for the whole problem
    int min_switches;    // one that gives a plan, or 0
    const char *scope;   // one that gives a plan if `rescoped` take it, or NULL
    Bits rescoped;
} Conflict;

typedef struct {
    PlanStatus status;
    const char *reason;     // why there is no placement: a sentence that an operator can act on
    Conflict conflict;      // if the status is infeasible
    double paths;           // a count, which can pass 2^64
    PairList unrouted;      // pairs of the traffic that have no route
    bool *is_ingress;       // by node: some traffic names it as a source
    ProgramSet *ingress_of; // by node: the programs whose traffic does
    double lower_bound;

    // The rest is set when the status is optimal or feasible.
    Bits *held; // by node
    double cost, resource_units, mean_hops, mean_latency;
    int copies, switches_used;
    VEC(double) paths_finishing; // [i]: how many paths finish the program on their switch i + 1
    // Pairs from an ingress switch to a switch with hosts (where the topology shows none, to any
    // switch in the traffic) that have a path which leaves segments unfinished.
    PairList exposed;
    PairList exposed_of[MAX_PROGRAMS]; // by tenant, or all in the first

    // With a previous plan. `lower_bound` is then of the plans that reprogram no more switches.
    bool *is_reprogrammed;                // by node
    int reprogrammed, least_reprogrammed; // the second is a lower bound
    ProgramSet kept;                      // the unchanged tenants that were held in place

    // For best effort. The figures above are of the covered pairs.
    Pairs uncovered[MAX_PROGRAMS]; // by tenant, or all in the first; whole, and in order
    double covered, most_covered;  // shares of the demand; the second is an upper bound
} Plan;

// The placement has passed a check that is independent of the search. The same problem gives the
// same plan unless the deadline cuts the search short. Returns NULL for traffic with no route at
// all and for an internal fault.
MUST_CHECK const Plan *planner_solve(Arena *arena, const Problem *problem,
                                     Diagnostics *diagnostics);
// Whether a short search proves that the problem has no plan.
bool planner_rules_out(Arena *arena, const Problem *problem);
// Writes the problem as a mixed-integer program, in the CPLEX LP format.
MUST_CHECK bool planner_export_lp(Arena *arena, const Problem *problem, const char *path,
                                  Diagnostics *diagnostics);
