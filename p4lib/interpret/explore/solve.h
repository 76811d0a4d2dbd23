// Changes a packet so that one decision of its run goes another way. The result is a good guess,
// which only a new run can confirm.
#pragma once

#include "p4lib/interpret/explore/trace.h"

enum { SHORTEST_PACKET = 60, LONGEST_PACKET = 1500, MOST_PRESETS = 32 };

typedef struct {
    uint8_t bytes[LONGEST_PACKET]; // those past `length` are ready for when it grows
    size_t length;
    P4Preset presets[MOST_PRESETS];
    size_t preset_count;
} Draft;

typedef struct {
    Term *term;
    Demand demand;
    int demanded_in;
} Undo;

typedef struct {
    Arena *arena;
    const Settings *settings;
    Random random;
    size_t work; // counts up, in units of about one instruction
    // The rest belongs to one attempt.
    Trace *trace;
    int attempt, depth;
    size_t work_limit;
    bool keeps_entries;
    VEC(Undo) changes;
} Solver;

// Works back from the outcome to the packet, choosing entries of earlier tables on the way.
MUST_CHECK bool solve_outcome(Solver *solver, Trace *trace, size_t decision, int outcome,
                              Draft *packet);
// Changes something that the decision depends on, at random.
MUST_CHECK bool solve_shake(Solver *solver, Trace *trace, size_t decision, Draft *packet);
// Gives new values to the bits that no decision depends on.
void solve_refresh(Solver *solver, Trace *trace, Draft *packet);
