// The traffic's in-out paths.
#include "topologies/approaches.h"
#include "topologies/detours.h"
#include "topologies/node_set.h"
#include "topologies/path_graph.h"

enum { SOURCES_TO_PAY = 4 }; // for each destination

struct Routes {
    Arena *arena, *scratch; // the second lasts for one source
    const Topology *topology;
    const Traffic *traffic;
    Router *router;
    Detours *detours;
    bool has_passive;
    Ints sources, all_destinations;
    size_t searches;
    Approaches *approaches; // NULL until they pay
    // By node.
    Ints *flows_from, *listed_from; // indices
    int *island;                    // the part of the network that it is in; NULL until needed
    int island_count;
    int *position;
    double *demand;
    // The current source's destinations: all, and those without listed paths.
    Ints destinations, unlisted;
    int sole_flow; // the flow that alone gave `destinations`, or -1
    InOutPaths paths;
    size_t step_capacity; // of its arrays
};

Routes *routes_create(Arena *arena, const Topology *topology, const Traffic *traffic) {
    size_t count = topology->nodes.count;
    Routes *routes = NEW(arena, Routes);
    *routes = (Routes){.arena = arena,
                       .topology = topology,
                       .traffic = traffic,
                       .router = router_create(arena, topology),
                       .flows_from = NEW_ARRAY(arena, Ints, count),
                       .listed_from = NEW_ARRAY(arena, Ints, count),
                       .position = ints_filled(arena, count, -1),
                       .demand = NEW_ARRAY(arena, double, count),
                       .sole_flow = -1};
    if (traffic->routing.kind != ROUTING_ECMP)
        routes->detours = detours_create(arena, routes->router);
    NodeSet destinations = node_set_create(arena, count);
    EACH (flow, traffic->flows) {
        routes->paths.has_demands |= flow->has_demand;
        EACH (node, flow->to)
            node_set_add(&destinations, *node);
        EACH (node, flow->from)
            PUSH(arena, &routes->flows_from[*node], (int)(flow - traffic->flows.at));
    }
    routes->all_destinations = destinations.list;
    EACH (path, traffic->routing.listed)
        PUSH(arena, &routes->listed_from[path->at[0]], (int)(path - traffic->routing.listed.at));
    for (int node = 0; node < (int)count; node++) {
        routes->has_passive |=
            topology->nodes.at[node].is_passive && !topology->nodes.at[node].is_down;
        if (routes->flows_from[node].count)
            PUSH(arena, &routes->sources, node);
    }
    return routes;
}

void routes_set_poll(Routes *routes, RoutingPoll poll) {
    if (routes->detours)
        detours_set_poll(routes->detours, poll);
}

const Ints *routes_sources(const Routes *routes) {
    return &routes->sources;
}

const Ints *routes_destinations(Routes *routes, int source) {
    const Ints *flows = &routes->flows_from[source];
    if (flows->count == 1 && flows->at[0] == routes->sole_flow)
        return &routes->destinations;
    routes->sole_flow = flows->count == 1 ? flows->at[0] : -1;
    routes->destinations.count = 0;
    EACH (flow, *flows)
        EACH (node, routes->traffic->flows.at[*flow].to)
            PUSH(routes->arena, &routes->destinations, *node);
    ints_sort_unique(&routes->destinations);
    return &routes->destinations;
}

// The source's destinations that no listed path leads to.
static Ints *list_unlisted(Routes *routes, int source) {
    Arena *scratch = routes->listed_from[source].count ? arena_child(routes->arena) : NULL;
    Ints ends = {0};
    EACH (index, routes->listed_from[source])
        PUSH(scratch, &ends, LAST(routes->traffic->routing.listed.at[*index]));
    ints_sort_unique(&ends);
    routes->unlisted.count = 0;
    const Ints *destinations = routes_destinations(routes, source);
    size_t next = 0;
    EACH (node, *destinations) {
        while (next < ends.count && ends.at[next] < *node)
            next++;
        if (next == ends.count || ends.at[next] != *node)
            PUSH(routes->arena, &routes->unlisted, *node);
    }
    arena_destroy(scratch);
    return &routes->unlisted;
}

static void label_islands(Routes *routes) {
    routes->island = NEW_ARRAY(routes->arena, int, routes->topology->nodes.count);
    for (int node = 0; node < (int)routes->topology->nodes.count; node++) {
        if (routes->island[node])
            continue;
        const PathGraph *graph = router_search(routes->router, node);
        routes->island_count++;
        for (int step = 0; step < graph->count; step++)
            routes->island[graph->order[step]] = routes->island_count;
    }
}

const Ints *routes_unreachable(Routes *routes, int source) {
    const Routing *routing = &routes->traffic->routing;
    if (!routes->island)
        label_islands(routes);
    routes->unlisted.count = 0;
    bool is_limited = routing->kind == ROUTING_HOP_LIMIT;
    if (routes->island_count == 1 && !is_limited)
        return &routes->unlisted;
    Ints *nodes = list_unlisted(routes, source);
    const double *switches =
        is_limited ? detours_switches_from(routes->detours, &(Ints){&source, 1, 1}, routing->limit)
                   : NULL;
    size_t count = 0;
    EACH (node, *nodes)
        if (switches ? switches[*node] > routing->limit
                     : routes->island[*node] != routes->island[source])
            nodes->at[count++] = *node;
    nodes->count = count;
    return nodes;
}

static const PathGraph *search_cheapest(Routes *routes, int source, const Ints *targets) {
    // Approaches take a search for each destination, so wait until as many have been spent.
    size_t price = routes->all_destinations.count;
    if (routes->searches++ == price && routes->sources.count > SOURCES_TO_PAY * price)
        routes->approaches =
            approaches_create(routes->arena, routes->topology, &routes->all_destinations);
    if (!routes->approaches)
        return router_search_to(routes->router, source, targets);
    return router_search_within(routes->router, source, targets,
                                approaches_region(routes->approaches, source, targets), NULL);
}

// Frees the last graph that was composed, and returns room for the next.
static Arena *clear_graph(Routes *routes) {
    PathGraph *graph = &routes->paths.graph;
    for (; graph->count; graph->count--)
        routes->position[graph->order[graph->count - 1]] = -1;
    arena_destroy(routes->scratch);
    return routes->scratch = arena_child(routes->arena);
}

static bool compose_graph(Routes *routes, int source) {
    const Routing *routing = &routes->traffic->routing;
    Arena *scratch = clear_graph(routes);
    const Ints *targets = list_unlisted(routes, source);
    Paths paths = {0};
    EACH (index, routes->listed_from[source])
        PUSH(scratch, &paths, routing->listed.at[*index]);
    const PathGraph *cheapest = NULL;
    if (targets->count && routing->kind == ROUTING_ECMP)
        cheapest = search_cheapest(routes, source, targets);
    else if (targets->count &&
             !(routing->kind == ROUTING_K_SHORTEST ? detours_k_shortest : detours_within)(
                 scratch, routes->detours, source, targets, routing->limit, &paths))
        return false;
    routes->paths.graph =
        path_graph_compose(scratch, routes->topology, source, cheapest, &paths, routes->position);
    return true;
}

static void mark_ends(Routes *routes, const Ints *destinations) {
    InOutPaths *paths = &routes->paths;
    size_t count = paths->graph.count;
    if (count > routes->step_capacity) {
        routes->step_capacity = 2 * count;
        paths->ends = NEW_ARRAY(routes->arena, bool, 2 * count);
        paths->weights = NEW_ARRAY(routes->arena, double, 2 * count);
    }
    memset(paths->ends, 0, count * sizeof(bool));
    memset(paths->weights, 0, count * sizeof(double));
    EACH (node, *destinations) {
        int step = paths->graph.position[*node];
        if (step >= 0 && paths->graph.fewest_switches[step] >= routes->traffic->min_switches)
            paths->weights[step] = paths->ends[step] = true;
    }
}

static void share_out_demands(Routes *routes, int source) {
    EACH (node, routes->destinations)
        routes->demand[*node] = 1;
    EACH (index, routes->flows_from[source]) {
        const Flow *flow = &routes->traffic->flows.at[*index];
        for (size_t i = 0; flow->has_demand && i < flow->to.count; i++)
            routes->demand[flow->to.at[i]] = flow->demand;
    }
    const PathGraph *graph = &routes->paths.graph;
    double *weights = routes->paths.weights; // the numbers of walks at first
    for (int step = 0; step < graph->count; step++) {
        weights[step] = !step;
        for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++)
            weights[step] += weights[graph->before[i]];
    }
    for (int step = 0; step < graph->count; step++)
        weights[step] =
            routes->paths.ends[step] ? routes->demand[graph->order[step]] / weights[step] : 0;
}

const InOutPaths *routes_along(Routes *routes, const PathGraph *cheapest,
                               const Ints *destinations) {
    routes->paths.graph =
        routes->has_passive
            ? path_graph_compose(clear_graph(routes), routes->topology, cheapest->order[0],
                                 cheapest, &(Paths){0}, routes->position)
            : *cheapest;
    mark_ends(routes, destinations);
    return &routes->paths;
}

const InOutPaths *routes_from(Routes *routes, int source) {
    const Ints *destinations = routes_destinations(routes, source);
    if (routing_is_plain_ecmp(&routes->traffic->routing))
        routes_along(routes, search_cheapest(routes, source, destinations), destinations);
    else if (compose_graph(routes, source))
        mark_ends(routes, destinations);
    else
        return NULL;
    if (routes->paths.has_demands)
        share_out_demands(routes, source);
    return &routes->paths;
}

const InOutPaths *in_out_paths_to(Arena *arena, const InOutPaths *paths, int end) {
    const PathGraph *all = &paths->graph;
    Ints steps = {0}, first_before = {0}, before = {0};
    Map renumbered = {0};
    PUSH(arena, &steps, end);
    for (size_t next = 0; next < steps.count; next++)
        for (int i = all->first_before[steps.at[next]]; i < all->first_before[steps.at[next] + 1];
             i++)
            if (map_intern(arena, &renumbered, &all->before[i], sizeof(int), i) == i)
                PUSH(arena, &steps, all->before[i]);
    ints_sort_unique(&steps);
    int count = (int)steps.count;
    for (int index = 0; index < count; index++) {
        int step = steps.at[index];
        map_set(arena, &renumbered, &step, sizeof step, index);
        PUSH(arena, &first_before, (int)before.count);
        for (int i = all->first_before[step]; i < all->first_before[step + 1]; i++)
            PUSH(arena, &before, map_get(&renumbered, &all->before[i], sizeof(int)));
        steps.at[index] = all->order[step];
    }
    PUSH(arena, &first_before, (int)before.count);
    InOutPaths *part = NEW(arena, InOutPaths);
    *part = (InOutPaths){.graph = {.count = count,
                                   .order = steps.at,
                                   .first_before = first_before.at,
                                   .before = before.at},
                         .ends = NEW_ARRAY(arena, bool, count),
                         .weights = NEW_ARRAY(arena, double, count)};
    part->weights[count - 1] = part->ends[count - 1] = true;
    return part;
}
