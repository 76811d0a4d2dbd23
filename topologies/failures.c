#include "topologies/failures.h"

#include "topologies/adjacency.h"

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
        return topology->nodes.at[failure.index].id;
    const int *ends = topology->links.at[failure.index].ends;
    return string_format(arena, "%s:%s", topology->nodes.at[ends[0]].id,
                         topology->nodes.at[ends[1]].id);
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

struct Failures {
    Arena *arena;
    const Topology *topology;
    const Traffic *traffic;
    // The sources that depend on each node, and on the links between each two nodes.
    Ints *by_node, *by_ends;
    int *ends_of_link; // indices into `by_ends`
    Map ends_index;
    Ints all_sources; // in their place, under any routing but plain ECMP
    // The current failure.
    Arena *scratch;
    Failure failure;
    const Remains *remains;
    Routes *routes;
};

static int intern_ends(Failures *failures, int a, int b) {
    int key[] = {MIN(a, b), MAX(a, b)};
    return map_intern(failures->arena, &failures->ends_index, key, sizeof key,
                      (int)failures->ends_index.count);
}

// By step: the last step before it that all its paths cross.
static void find_dominators(const PathGraph *graph, int *dominator) {
    for (int step = 1; step < graph->count; step++) {
        int common = graph->before[graph->first_before[step]];
        for (int i = graph->first_before[step] + 1; i < graph->first_before[step + 1]; i++)
            for (int other = graph->before[i]; other != common;) {
                if (other > common)
                    other = dominator[other];
                else
                    common = dominator[common];
            }
        dominator[step] = common;
    }
}

typedef struct {
    int *dominator;
    bool *is_needed; // by step
    // Losing any path matters: the rest may have more switches, and so pass `min_switches`.
    bool every_path_counts;
} Reliance;

// Other failures leave a cheapest path to each destination, so no dearer path takes over.
static void note_what_is_needed(Failures *failures, const PathGraph *graph, const Ints *targets,
                                Reliance *reliance) {
    bool *is_needed = memset(reliance->is_needed, 0, graph->count * sizeof(bool));
    find_dominators(graph, reliance->dominator);
    EACH (node, *targets)
        if (graph->position[*node] >= 0)
            is_needed[graph->position[*node]] = true;
    for (int step = graph->count - 1; step > 0; step--) {
        if (!is_needed[step])
            continue;
        int node = graph->order[step], source = graph->order[0];
        int first = graph->first_before[step], end = graph->first_before[step + 1];
        PUSH(failures->arena, &failures->by_node[node], source);
        is_needed[reliance->dominator[step]] = true;
        for (int i = first; i < end && (end - first == 1 || reliance->every_path_counts); i++) {
            int ends = intern_ends(failures, node, graph->order[graph->before[i]]);
            PUSH(failures->arena, &failures->by_ends[ends], source);
            is_needed[graph->before[i]] = true;
        }
    }
}

static void survey_sources(Failures *failures, Arena *scratch, Routes *routes) {
    const Topology *topology = failures->topology;
    Router *router = router_create(scratch, topology);
    bool paths_are_alike = router_adjacency(router)->costs_are_equal;
    EACH (node, topology->nodes)
        paths_are_alike &= !node->is_passive;
    Reliance reliance = {NEW_ARRAY(scratch, int, topology->nodes.count),
                         NEW_ARRAY(scratch, bool, topology->nodes.count),
                         failures->traffic->min_switches > 1 && !paths_are_alike};
    const Ints *sources = routes_sources(routes);
    EACH (source, *sources) {
        const Ints *targets = routes_destinations(routes, *source);
        note_what_is_needed(failures, router_search_to(router, *source, targets), targets,
                            &reliance);
    }
}

Failures *failures_create(Arena *arena, const Topology *topology, const Traffic *traffic) {
    Failures *failures = NEW(arena, Failures);
    *failures = (Failures){.arena = arena,
                           .topology = topology,
                           .traffic = traffic,
                           .by_node = NEW_ARRAY(arena, Ints, topology->nodes.count),
                           .by_ends = NEW_ARRAY(arena, Ints, topology->links.count),
                           .ends_of_link = NEW_ARRAY(arena, int, topology->links.count)};
    EACH (link, topology->links)
        failures->ends_of_link[link - topology->links.at] =
            intern_ends(failures, link->ends[0], link->ends[1]);
    Arena *scratch = arena_child(arena);
    Routes *routes = routes_create(scratch, topology, traffic);
    const Ints *sources = routes_sources(routes);
    if (routing_is_plain_ecmp(&traffic->routing))
        survey_sources(failures, scratch, routes);
    else
        EACH (source, *sources)
            PUSH(arena, &failures->all_sources, *source);
    arena_destroy(scratch);
    return failures;
}

const Ints *failures_touched(const Failures *failures, Failure failure) {
    if (!routing_is_plain_ecmp(&failures->traffic->routing))
        return &failures->all_sources;
    return failure.kind == FAILURE_SWITCH
               ? &failures->by_node[failure.index]
               : &failures->by_ends[failures->ends_of_link[failure.index]];
}

const Remains *failures_remains(Failures *failures, Failure failure) {
    if (failures->remains && failures->failure.kind == failure.kind &&
        failures->failure.index == failure.index)
        return failures->remains;
    arena_destroy(failures->scratch);
    failures->scratch = arena_child(failures->arena);
    failures->failure = failure;
    failures->routes = NULL;
    return failures->remains = remains_after(failures->scratch, failures->topology,
                                             failures->traffic, (FailureList){&failure, 1, 1});
}

Routes *failures_routes(Failures *failures, Failure failure) {
    const Remains *remains = failures_remains(failures, failure);
    if (!failures->routes)
        failures->routes = routes_create(failures->scratch, &remains->topology, &remains->traffic);
    return failures->routes;
}
