#include "topologies/failures.h"

#include "topologies/adjacency.h"
#include "topologies/names.h"

FailureList failures_list(Arena *arena, const Topology *topology, FailureKind kind) {
    FailureList list = {0};
    size_t count = kind == FAILURE_LINK ? topology->links.count : topology->nodes.count;
    for (int index = 0; index < (int)count; index++) {
        const Node *node = kind == FAILURE_SWITCH ? &topology->nodes.at[index] : NULL;
        if (!node || (!node->is_down && (!node->is_passive || node->is_legacy)))
            PUSH(arena, &list, (Failure){kind, index});
    }
    return list;
}

const char *failure_name(Arena *arena, const Topology *topology, Failure failure) {
    if (failure.kind == FAILURE_SWITCH)
        return switch_name(arena, topology, failure.index);
    const int *ends = topology->links.at[failure.index].ends;
    return string_format(arena, "%s:%s", switch_name(arena, topology, ends[0]),
                         switch_name(arena, topology, ends[1]));
}

static Topology topology_without(Arena *arena, const Topology *whole, const bool *link_failed,
                                 const bool *node_failed) {
    Topology left = *whole;
    size_t count = whole->links.count;
    left.links = (Links){NEW_ARRAY(arena, Link, count), 0, count};
    left.down_links = (Links){0};
    EACH (link, whole->down_links)
        PUSH(arena, &left.down_links, *link);
    EACH (link, whole->links) {
        if (link_failed[link - whole->links.at] || node_failed[link->ends[0]] ||
            node_failed[link->ends[1]])
            PUSH(arena, &left.down_links, *link);
        else
            left.links.at[left.links.count++] = *link;
    }
    return left;
}

static Ints survivors(Arena *arena, const Ints *nodes, const bool *node_failed) {
    Ints left = {NEW_ARRAY(arena, int, nodes->count), 0, nodes->count};
    EACH (node, *nodes)
        if (!node_failed[*node])
            left.at[left.count++] = *node;
    return left;
}

static Paths whole_paths(Arena *arena, const Topology *left, const Paths *paths,
                         const bool *node_failed) {
    Adjacency links = adjacency_create(arena, left);
    Paths whole = {0};
    EACH (path, *paths) {
        bool is_whole = !node_failed[path->at[0]];
        for (size_t i = 1; is_whole && i < path->count; i++)
            is_whole = adjacency_joins(arena, &links, path->at[i - 1], path->at[i]);
        if (is_whole)
            PUSH(arena, &whole, *path);
    }
    return whole;
}

static Traffic traffic_without(Arena *arena, const Topology *left, const Traffic *whole,
                               const bool *node_failed) {
    Traffic traffic = *whole;
    traffic.flows.at = NULL;
    traffic.flows.count = traffic.flows.capacity = 0;
    EACH (flow, whole->flows) {
        Flow rest = *flow;
        rest.from = survivors(arena, &flow->from, node_failed);
        rest.to = survivors(arena, &flow->to, node_failed);
        PUSH(arena, &traffic.flows, rest);
    }
    if (whole->routing.listed.count)
        traffic.routing.listed = whole_paths(arena, left, &whole->routing.listed, node_failed);
    return traffic;
}

const Remains *remains_after(Arena *arena, const Topology *topology, const Traffic *traffic,
                             FailureList failed) {
    bool *link_failed = NEW_ARRAY(arena, bool, topology->links.count);
    bool *node_failed = NEW_ARRAY(arena, bool, topology->nodes.count);
    EACH (failure, failed)
        (failure->kind == FAILURE_LINK ? link_failed : node_failed)[failure->index] = true;
    Remains *remains = NEW(arena, Remains);
    remains->topology = topology_without(arena, topology, link_failed, node_failed);
    remains->traffic = traffic_without(arena, &remains->topology, traffic, node_failed);
    return remains;
}
