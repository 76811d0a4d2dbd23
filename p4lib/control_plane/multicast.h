// What the mc_ commands leave in a switch.
#pragma once

#include "p4lib/entries.h"

typedef struct {
    const P4Command *created; // NULL once the node is destroyed
    Ints ports;
    int group; // an index into `groups`, or -1
} P4MulticastNode;

typedef struct {
    int64_t id;
    bool exists;
    Ints nodes; // handles; p4_multicast_finish fills them in
} P4MulticastGroup;

typedef struct {
    Arena *arena;
    VEC(P4MulticastNode) nodes; // by handle
    VEC(P4MulticastGroup) groups;
    Map group_by_id;
    size_t free_nodes;
    int newest_node;
} P4Multicast;

// Whether p4_multicast_apply takes the command.
bool p4_is_multicast(const P4Command *command);
bool p4_names_aggregation_groups(const P4Command *command);
// NULL if there is none.
const P4MulticastGroup *p4_multicast_group(const P4Multicast *multicast, int64_t id);
// Returns why the switch would refuse the command, or NULL.
const char *p4_multicast_apply(P4Multicast *multicast, const P4Command *command);
void p4_multicast_finish(P4Multicast *multicast);

static inline int64_t p4_replication_id(const P4MulticastNode *node) {
    return node->created->numbers.at[0];
}
