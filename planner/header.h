// The limit on what the header carries. One layout serves the whole network and a switch cannot see
// pairs, so it covers every set of finished segments that switches in any order can produce.
#pragma once

#include "planner/planner.h"

// Whether the values could break the limit.
bool header_is_tight(const HeaderLimit *limit);
bool header_fits(const HeaderLimit *limit, Bits finished);

// A switch, and the segments that are finished before and after it.
typedef struct {
    int node;
    Bits before, after;
} HeaderStep;

typedef VEC(HeaderStep) HeaderTrail;

// Switches that leave more to carry than fits, from the last back to an ingress switch. Empty if
// there are none. `admitted`, as in an Automaton, and `held` are by node.
HeaderTrail header_find_overflow(Arena *arena, const Problem *problem, const Bits *admitted,
                                 const Bits *held);
// Widens each segment's group by the segments that no set within the limit parts it from.
void header_join_groups(Arena *arena, const Problem *problem, Bits *groups);
