// Sends packets through a network's switches, and through a reference in which the first switch
// runs the whole original program and the later ones its unmarked code. Hosts must see the same.
#pragma once

#include "base/segment.h"
#include "p4lib/interpreter.h"
#include "topologies/routing.h"

enum { HOST_MTU = 1500 };

// What one switch is meant to do, and what it really runs.
typedef struct {
    const P4Program *original;              // with its markers; NULL for a node that runs no P4
    const P4Commands *entries, *forwarding; // of the original: for all its switches, and this one
    const Source *program, *commands;       // what is deployed; switches may share these
    Bits waived;   // of an ingress switch: the segments of the programs that it is no ingress of
    Bits required; // it drops a packet that would reach a host with one of these unfinished
    uint64_t past; // in mid-rollout: differs between switches that `is_owed` tells apart
} SwitchUnderTest;

typedef struct {
    int id;
    Bits segments;
    const Traffic *traffic; // on whose paths those must finish
} ProgramUnderTest;

typedef struct {
    const Topology *topology;
    const Traffic *traffic; // of all the programs
    VEC(ProgramUnderTest) programs;
    const Segments *segments;
    Bits stateful;                   // the segments that use a register or meter
    const SwitchUnderTest *switches; // by node
    int cpu_port;                    // negative if there is none
    int header_bytes;                // the most that a frame may grow between switches
    bool has_lab_routes; // p4span made the forwarding entries, so they count in no coverage
    bool is_inside_ip;   // the header travels inside IP packets, so other frames are not compared
    // Set in mid-rollout. Packets then go only along the paths for which it is true.
    bool (*is_owed)(const void *context, int program_id, const Ints *path);
    const void *context;
} NetworkUnderTest;

typedef struct {
    const P4Packets *packets;        // sent in place of generated ones; their ports are ignored
    const struct Emulator *emulator; // real switches in place of the interpreter: see emulator.h
} VerifyOptions;

typedef enum {
    VERDICT_PASSED,
    VERDICT_UNTESTED, // nothing went wrong, but no packet was delivered or a segment never ran
    VERDICT_WRONG,
} Verdict;

typedef enum { GOAL_STATE, GOAL_BRANCH, GOAL_ENTRY, GOAL_KINDS } GoalKind;

// How many of the original's parser states, branches or table entries the packets reached.
typedef struct {
    size_t reached, total;
    Strings missed; // the first few lines that have one, as "FILE:LINE"
    bool has_more_missed;
} Coverage;

typedef struct {
    Verdict verdict;
    const char *failure; // a sentence, unless it passed
    Strings details;     // lines that show the packet, and its way hop by hop
    size_t sequences;    // of switch programs
    size_t sent, delivered;
    bool has_forwarding;
    size_t forwarded; // of those delivered, how many went by the forwarding entries alone
    Coverage coverage[GOAL_KINDS];
} Verification;

// A failed check is a result. Returns NULL for programs or entries that cannot be run.
MUST_CHECK const Verification *verify_network(Arena *arena, const NetworkUnderTest *network,
                                              const VerifyOptions *options,
                                              Diagnostics *diagnostics);
