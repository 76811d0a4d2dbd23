#include "cli/groups.h"

#include <stdlib.h>

#include "topologies/names.h"

static int by_role_and_size(const void *left, const void *right) {
    const Group *a = left, *b = right;
    if (a->role_rank != b->role_rank)
        return a->role_rank - b->role_rank;
    if (!a->held != !b->held)
        return a->held ? -1 : 1;
    if (a->ids.count != b->ids.count)
        return a->ids.count > b->ids.count ? -1 : 1;
    return (a->held > b->held) - (a->held < b->held);
}

Groups group_switches(Arena *arena, const Topology *topology, const Bits *held) {
    size_t count = topology->nodes.count;
    Groups groups = {NEW_ARRAY(arena, Group, count), 0, count};
    Map ranks = {0}, indices = {0};
    for (size_t index = 0; index < count; index++) {
        const Node *node = &topology->nodes.at[index];
        Group own = {.role = node->role ? node->role : "(no role)", .held = held ? held[index] : 0};
        own.role_rank = map_intern_name(arena, &ranks, own.role, (int)ranks.count);
        Bits key[] = {own.role_rank, own.held};
        Group *group = &groups.at[map_intern(arena, &indices, key, sizeof key, (int)groups.count)];
        if (!group->role)
            groups.at[groups.count++] = own;
        PUSH(arena, &group->ids, switch_name(arena, topology, (int)index));
    }
    qsort(groups.at, groups.count, sizeof(Group), by_role_and_size);
    return groups;
}
