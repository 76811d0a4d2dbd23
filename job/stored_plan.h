// A plan.json that this or an earlier release wrote, as plain data. Keys that it does not know are
// passed over.
#pragma once

#include "base/segment.h"
#include "topologies/topology.h"

enum { NO_STORED_NUMBER = -1 };

typedef struct {
    int port, peer_port;
    const char *peer;
} StoredPort;

typedef VEC(StoredPort) StoredPorts;

typedef struct {
    const char *id;
    const char *label; // NULL if it has none
    Bits held;         // indices of the stored segments
    int admits;        // bit id - 1 for each program that it is an ingress of
    // These are unset for a passive switch, and in a plan without code.
    const char *program, *entries; // relative to the bundle
    StoredPorts ports, gateways;
} StoredSwitch;

typedef struct {
    const char *name;
    int offset, bits;
    bool from_first_switch;
    Bits writers, readers;
} StoredField;

typedef struct {
    int bytes, bitmap_words, metadata_words;
    VEC(StoredField) fields;
} StoredHeader;

// Zero for a program that is no model, or one that has never been retrained.
typedef struct {
    int number;
    bool is_standby;
} ModelVersion;

// Where automatic slicing cut a program; zero if it did not.
typedef struct {
    int pieces;  // how many the automatic code has
    Ints starts; // each segment's first piece, ascending from 0
} AutoCuts;

typedef struct {
    const JsonDocument *document; // its list of "exposed" pairs may have been emptied
    Segments segments;
    Bits program_segments[MAX_PROGRAMS]; // by id - 1
    ModelVersion models[MAX_PROGRAMS];   // likewise
    int model_stages[MAX_PROGRAMS];      // likewise; as in JobProgram
    AutoCuts auto_cuts[MAX_PROGRAMS];    // likewise
    bool states_ingress;                 // a bare placement need not
    VEC(StoredSwitch) switches;
    Map switch_by_id;
    bool has_code; // otherwise the rest is unset
    StoredHeader header;
    int cpu_port; // or NO_STORED_NUMBER
} StoredPlan;

// The plan's JSON, as in `document`.
MUST_CHECK const JsonDocument *stored_plan_parse(Arena *arena, const Source *source,
                                                 Diagnostics *diagnostics);
// Refuses a plan without a placement, and one from a later release.
MUST_CHECK const StoredPlan *stored_plan_read(Arena *arena, const Source *source,
                                              Diagnostics *diagnostics);
// NULL if the plan has no such switch.
const StoredSwitch *stored_switch(const StoredPlan *plan, const char *id);
bool stored_has_port(const StoredSwitch *stored, int number);
// As far as the digits of a plan tell.
bool stored_needs_equal(const Resources *stored, const Resources *needs);

// A stored plan as a job sees it, with switches and segments matched by id.
typedef struct {
    const StoredSwitch **switches; // by node; NULL for one that the plan lacks
    Bits *held;                    // by node, as indices of the job's segments
    int *segment_of;               // by stored segment: its index among the job's, or -1
} PlanMatch;

PlanMatch stored_plan_match(Arena *arena, const StoredPlan *plan, const Topology *topology,
                            const Segments *segments);
// A set of stored segments as a set of the job's, without those that the job lacks.
Bits plan_match_segments(const PlanMatch *match, Bits stored);
