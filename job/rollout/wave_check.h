// Checks an order of waves on all the job's paths at once, without listing them.
//
// While wave w goes on, the switches of earlier waves are new, those of later ones old, and its own
// may be either.
#pragma once

#include "job/rollout/transition.h"

// The number of the one wave that may disrupt traffic. Other numbers need not all be in use.
enum { DISRUPTIVE_WAVE = MAX_SWITCHES + 1, MOST_DISRUPTED_LISTED = 1000 };
// Beyond these, a harmed path is kept only if it has a switch that no other has.
enum { MOST_PLAIN_WITNESSES = 256 };

// A path that some order has been seen to harm.
typedef struct {
    VEC(Hop) hops;
    int program_id;
    bool is_owed; // both plans serve it
    Fate fate;
} Witness;

typedef VEC(Witness) Witnesses;

typedef struct {
    Pair pair;
    int program; // an index into the job's
    Fate fate;
} Disruption;

// Pairs count once for each program whose traffic has them.
typedef struct {
    Witnesses witnesses; // some of the paths that are harmed outside the disruptive wave
    size_t unserved;     // the pairs with a path that the old plan does not serve
    size_t disrupted;    // and those with one that the disruptive wave harms
    VEC(Disruption) listed;
    bool *is_on_path; // by node
    // Packets could reach a switch in too many states to follow, so witnesses may be missing. The
    // pairs beyond it count as disrupted.
    bool is_partial;
} WaveCheck;

// `waves` is by node. Returns false if a source has too many paths to list.
MUST_CHECK bool wave_check(Arena *arena, const Transition *transition, const int *waves,
                           WaveCheck *result);
