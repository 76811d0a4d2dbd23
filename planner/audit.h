// Follows one program's traffic through switches that are already deployed, and finds every pair
// that they do not serve.
#pragma once

#include "planner/planner.h"
#include "topologies/failures.h"

typedef enum {
    PAIR_UNFINISHED,  // a path of it ends with segments unfinished
    PAIR_LATE,        // its paths finish, but one only after `max_hops`
    PAIR_SPLIT_STATE, // it meets several copies of per-pair state
    PAIR_UNROUTED,    // it has no path, which no placement can mend
} PairFault;

enum { PAIR_FAULT_COUNT = PAIR_UNROUTED + 1 };

typedef struct {
    Pair pair;
    int program;
    Ints path; // one that ends unfinished, if that is the fault; without passive nodes
} FaultyPair;

// Start with `Findings findings = {.arena = arena, .most_listed = most}`.
typedef struct {
    Arena *arena;
    size_t most_listed; // of each fault
    VEC(FaultyPair) listed[PAIR_FAULT_COUNT];
    size_t counts[PAIR_FAULT_COUNT];
} Findings;

typedef struct {
    const Topology *topology;
    const Traffic *traffic;
    const Segments *segments; // of all programs
    int program;              // its index, for the findings
    Bits wanted;              // its segments
    const Bits *held;         // by node
    const Bits *admitted;     // by node: the segments of the programs that its hosts' packets run
    int max_hops;             // 0 for no limit
    bool tries_failures;
} AuditSubject;

typedef struct Audit Audit;

Audit *audit_create(Arena *arena, AuditSubject subject);
// Keeps a fault that is known and accepted out of all findings.
void audit_excuse(Audit *audit, PairFault fault, Pair pair);
// These return false if a source has too many paths to list.
MUST_CHECK bool audit_network(Audit *audit, Findings *findings);
// After audit_network: the further faults of the rerouted network, with findings for each failure.
MUST_CHECK bool audit_failures(Audit *audit, FailureList failures, Findings *findings);

// Whether any pair that has a route is not served.
static inline bool findings_expose(const Findings *findings) {
    return findings->counts[PAIR_UNFINISHED] || findings->counts[PAIR_LATE] ||
           findings->counts[PAIR_SPLIT_STATE];
}
