#include "p4lib/control_plane/multicast.h"

bool p4_is_multicast(const P4Command *command) {
    return !command->target && (string_starts_with(command->verb, "mc_mgrp_") ||
                                string_starts_with(command->verb, "mc_node_"));
}

bool p4_names_aggregation_groups(const P4Command *command) {
    const char *bar = strchr(command->text, '|');
    return bar && bar[1];
}

static Ints ports_of(Arena *arena, const P4Command *command) {
    Ints ports = {0};
    for (size_t i = 1; i < command->numbers.count; i++)
        PUSH(arena, &ports, (int)command->numbers.at[i]);
    ints_sort_unique(&ports);
    return ports;
}

// A node takes the lowest handle that is free.
static void create_node(P4Multicast *multicast, const P4Command *command) {
    size_t handle = multicast->free_nodes ? 0 : multicast->nodes.count;
    while (handle < multicast->nodes.count && multicast->nodes.at[handle].created)
        handle++;
    if (multicast->free_nodes)
        multicast->free_nodes--;
    else
        PUSH(multicast->arena, &multicast->nodes, (P4MulticastNode){0});
    multicast->nodes.at[handle] =
        (P4MulticastNode){command, ports_of(multicast->arena, command), -1};
    multicast->newest_node = (int)handle;
}

const P4MulticastGroup *p4_multicast_group(const P4Multicast *multicast, int64_t id) {
    int index = multicast->groups.count ? map_get(&multicast->group_by_id, &id, sizeof id) : -1;
    return index >= 0 && multicast->groups.at[index].exists ? &multicast->groups.at[index] : NULL;
}

// The index of the group that the command names first, or -1.
static int find_group(const P4Multicast *multicast, const P4Command *command) {
    const P4MulticastGroup *group = p4_multicast_group(multicast, command->numbers.at[0]);
    return group ? (int)(group - multicast->groups.at) : -1;
}

static const char *change_group(P4Multicast *multicast, const P4Command *command) {
    int group = find_group(multicast, command);
    if (string_equal(command->verb, "mc_mgrp_create")) {
        if (group >= 0)
            return "this multicast group exists already";
        map_set(multicast->arena, &multicast->group_by_id, command->numbers.at, sizeof(int64_t),
                (int)multicast->groups.count);
        PUSH(multicast->arena, &multicast->groups,
             (P4MulticastGroup){.id = command->numbers.at[0], .exists = true});
        return NULL;
    }
    if (group < 0)
        return "there is no such multicast group";
    multicast->groups.at[group].exists = false;
    return NULL;
}

static const char *link_node(P4Multicast *multicast, P4MulticastNode *node,
                             const P4Command *command) {
    int group = find_group(multicast, command);
    bool joins = string_equal(command->verb, "mc_node_associate");
    if (group < 0)
        return "there is no such multicast group; mc_mgrp_create must come first";
    if (joins && node->group >= 0 && multicast->groups.at[node->group].exists)
        return "this multicast node is in a group already";
    if (!joins && node->group != group)
        return "this multicast node is not in that group";
    node->group = joins ? group : -1;
    return NULL;
}

const char *p4_multicast_apply(P4Multicast *multicast, const P4Command *command) {
    if (string_starts_with(command->verb, "mc_mgrp_"))
        return change_group(multicast, command);
    if (string_equal(command->verb, "mc_node_create")) {
        create_node(multicast, command);
        return NULL;
    }
    bool is_link = strstr(command->verb, "sociate");
    size_t handle = command->numbers.at[is_link];
    if (handle >= multicast->nodes.count || !multicast->nodes.at[handle].created)
        return "there is no such multicast node; they are numbered from 0 as they are created";
    P4MulticastNode *node = &multicast->nodes.at[handle];
    if (is_link)
        return link_node(multicast, node, command);
    node->ports = ports_of(multicast->arena, command);
    if (string_equal(command->verb, "mc_node_destroy")) {
        *node = (P4MulticastNode){.group = -1};
        multicast->free_nodes++;
    }
    return NULL;
}

void p4_multicast_finish(P4Multicast *multicast) {
    EACH (node, multicast->nodes)
        if (node->group >= 0)
            PUSH(multicast->arena, &multicast->groups.at[node->group].nodes,
                 (int)(node - multicast->nodes.at));
}

static void set_node(Arena *arena, P4Command *command, int handle) {
    int64_t numbers[] = {command->numbers.at[0], handle};
    // Other switches share the old array.
    command->numbers.at = arena_copy(arena, numbers, sizeof numbers);
    command->numbers.capacity = COUNT_OF(numbers);
    command->text =
        string_format(arena, "%s %lld %d", command->verb, (long long)numbers[0], handle);
}

void p4_renumber_nodes(Arena *arena, const P4Commands *earlier, P4Commands *commands) {
    bool is_needed = false;
    EACH (command, *commands)
        is_needed |= command->takes_newest_node;
    if (!is_needed)
        return;
    P4Multicast multicast = {.arena = arena_child(arena)};
    EACH (command, *earlier)
        if (p4_is_multicast(command))
            p4_multicast_apply(&multicast, command);
    EACH (command, *commands) {
        if (command->takes_newest_node)
            set_node(arena, command, multicast.newest_node);
        if (p4_is_multicast(command))
            p4_multicast_apply(&multicast, command);
    }
    arena_destroy(multicast.arena);
}
