#include "topologies/gateways.h"

enum { NO_SWITCH = -1, SEVERAL = -2 };

// Passive nodes that are joined to each other form a group, which one of them stands for.
typedef struct {
    const Node *nodes;
    int *parent;
    int *only_switch; // by group: the one that it has links to
} Groups;

// A junction that is down may stand for a switch that the network has lost.
static bool is_plain_passive(const Node *node) {
    return node->is_passive && (node->is_legacy || node->has_hosts || !node->is_down);
}

static void join(const Groups *groups, const Links *links) {
    EACH (link, *links) {
        if (!is_plain_passive(&groups->nodes[link->ends[0]]) ||
            !is_plain_passive(&groups->nodes[link->ends[1]]))
            continue;
        int first = ints_root(groups->parent, link->ends[0]),
            second = ints_root(groups->parent, link->ends[1]);
        groups->parent[first] = second;
    }
}

static void note_switches(const Groups *groups, const Links *links) {
    EACH (link, *links)
        for (int end = 0; end < 2; end++) {
            int peer = link->ends[!end];
            if (is_plain_passive(&groups->nodes[peer]))
                continue;
            int *known = &groups->only_switch[ints_root(groups->parent, link->ends[end])];
            *known = *known == NO_SWITCH || *known == peer ? peer : SEVERAL;
        }
}

const bool *gateways_find(Arena *arena, const Topology *topology) {
    int count = (int)topology->nodes.count;
    bool *gateways = NEW_ARRAY(arena, bool, count);
    Arena *scratch = arena_child(arena);
    Groups groups = {topology->nodes.at, NEW_ARRAY(scratch, int, count),
                     ints_filled(scratch, count, NO_SWITCH)};
    for (int node = 0; node < count; node++)
        groups.parent[node] = node;
    join(&groups, &topology->links);
    join(&groups, &topology->down_links);
    note_switches(&groups, &topology->links);
    note_switches(&groups, &topology->down_links);
    bool *leads_out = NEW_ARRAY(scratch, bool, count); // by group
    EACH (node, topology->nodes)
        if (node->is_passive && (node->is_legacy || node->has_hosts))
            leads_out[ints_root(groups.parent, (int)(node - groups.nodes))] = true;
    for (int node = 0; node < count; node++) {
        int group = ints_root(groups.parent, node);
        gateways[node] = leads_out[group] && groups.only_switch[group] != SEVERAL;
    }
    arena_destroy(scratch);
    return gateways;
}
