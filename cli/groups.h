// Summaries speak of groups of like switches, since a network can have thousands.
#pragma once

#include "topologies/topology.h"

// Switches of one role that hold the same segments.
typedef struct {
    const char *role;
    int role_rank; // roles are in order of first appearance
    Bits held;
    Strings ids;
} Group;

typedef VEC(Group) Groups;

// By role, and within a role largest first, with those that hold nothing last. `held` is by node,
// or NULL to group by role alone.
Groups group_switches(Arena *arena, const Topology *topology, const Bits *held);
