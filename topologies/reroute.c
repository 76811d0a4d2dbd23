#include "topologies/reroute.h"

#include <math.h>

#include "topologies/adjacency.h"
#include "topologies/node_set.h"

enum { NONE = -1 };

// The links from one node to another.
typedef struct {
    int cheapest;
    double cost, spare_cost; // of that one, and of the next; infinite if there is none
} Trunk;

// What depends on one step of the current source's paths.
typedef struct {
    int dominator;    // the last step before it that all its paths cross
    int first, count; // in `dominated`: its own node, and those that are reached only through it
    bool leads_to_target, leads_to_left_out;
} Reliance;

// A way into the nodes that a failure cuts off.
typedef struct {
    int from;
    double distance; // of the node that it leads to
} Entrance;

typedef struct {
    Arena *arena;
    const Rerouting *rerouting;
    Routes *routes;
    Router *whole, *partial;
    int *failure_of[2]; // by FailureKind and index: into the list, or NONE
    VEC(Trunk) trunks;
    Map trunk_by_ends;
    bool lengths_differ; // a pair's paths need not have equally many switches
    // The current source.
    const PathGraph *graph;
    Reliance *reliance; // by step
    int *dominated;
    bool *is_target; // by node
    // Those that `min_switches` leaves out. Losing any path can bring them in.
    Ints left_out;
    // The current failure.
    Ints changed;
    VEC(Entrance) entrances;
    NodeSet region;
} Rerouter;

static Trunk *trunk_between(Rerouter *rerouter, int from, int to) {
    int key[] = {from, to}, fresh = (int)rerouter->trunks.count;
    int index = map_intern(rerouter->arena, &rerouter->trunk_by_ends, key, sizeof key, fresh);
    if (index == fresh)
        PUSH(rerouter->arena, &rerouter->trunks, (Trunk){NONE, INFINITY, INFINITY});
    return &rerouter->trunks.at[index];
}

static void list_trunks(Rerouter *rerouter, const Links *links) {
    EACH (link, *links)
        for (int end = 0; end < 2; end++) {
            Trunk *trunk = trunk_between(rerouter, link->ends[end], link->ends[!end]);
            double cost = link_cost_from(link, end);
            if (cost < trunk->cost)
                *trunk = (Trunk){(int)(link - links->at), cost, trunk->cost};
            else
                trunk->spare_cost = MIN(trunk->spare_cost, cost);
        }
}

static int common_dominator(const Reliance *reliance, Ints steps) {
    int common = steps.count ? steps.at[0] : 0;
    EACH (step, steps)
        for (int other = *step; other != common;) {
            int *later = other > common ? &other : &common;
            *later = reliance[*later].dominator;
        }
    return common;
}

static void find_reliance(Rerouter *rerouter) {
    const PathGraph *graph = rerouter->graph;
    Reliance *reliance = rerouter->reliance;
    for (int step = 0; step < graph->count; step++)
        reliance[step] = (Reliance){
            .dominator = common_dominator(reliance, path_graph_before(graph, step)), .count = 1};
    EACH (node, rerouter->left_out)
        reliance[graph->position[*node]].leads_to_left_out = true;
    for (int step = graph->count - 1; step > 0; step--) {
        Reliance *own = &reliance[step], *above = &reliance[own->dominator];
        own->first = above->count; // from the dominator's own place, at first
        above->count += own->count;
        own->leads_to_target |= rerouter->is_target[graph->order[step]];
        above->leads_to_target |= own->leads_to_target;
        for (int i = graph->first_before[step];
             own->leads_to_left_out && i < graph->first_before[step + 1]; i++)
            reliance[graph->before[i]].leads_to_left_out = true;
    }
    for (int step = 1; step < graph->count; step++) {
        reliance[step].first += reliance[reliance[step].dominator].first;
        rerouter->dominated[reliance[step].first] = graph->order[step];
    }
}

// What one failure does to the current source.
typedef struct {
    int failure;
    int failed_node;
    Ints cut_off; // the nodes that lose all their paths
    bool touches_left_out;
    const DearerArc *arc;
} Damage;

static bool is_cut_off(const Rerouter *rerouter, const Damage *damage, int node) {
    const int *place =
        &rerouter->dominated[rerouter->reliance[rerouter->graph->position[node]].first];
    return node == damage->failed_node ||
           (place >= damage->cut_off.at && place < damage->cut_off.at + damage->cut_off.count);
}

// Returns the distance of the nearest.
static double list_entrances(Rerouter *rerouter, const Damage *damage) {
    const Adjacency *links = router_adjacency(rerouter->whole);
    double nearest = INFINITY;
    rerouter->entrances.count = 0;
    EACH (node, damage->cut_off)
        EACH_ARC (arc, links, *node) {
            int from = links->neighbour[arc];
            if (is_cut_off(rerouter, damage, from))
                continue;
            bool is_dearer = damage->arc && damage->arc->from == from && damage->arc->to == *node;
            Entrance entrance = {from,
                                 router_distance(rerouter->whole, from) +
                                     (is_dearer ? damage->arc->cost : links->reverse_cost[arc])};
            PUSH(rerouter->arena, &rerouter->entrances, entrance);
            nearest = MIN(nearest, entrance.distance);
        }
    return nearest;
}

// A new path follows an old one up to an entrance. This tries those within the radius.
static const PathGraph *search_by_entrances(Rerouter *rerouter, const Damage *damage,
                                            double radius) {
    const PathGraph *graph = rerouter->graph;
    NodeSet *region = &rerouter->region;
    node_set_clear(region);
    if (damage->failed_node != NONE)
        region->has[damage->failed_node] = true; // which keeps it out of the list
    node_set_add(region, graph->order[0]);
    EACH (node, rerouter->changed)
        node_set_add(region, *node);
    EACH (node, damage->cut_off)
        node_set_add(region, *node);
    EACH (entrance, rerouter->entrances)
        if (entrance->distance <= radius)
            node_set_add(region, entrance->from);
    for (size_t next = 0; next < region->list.count; next++) {
        Ints before = path_graph_before(graph, graph->position[region->list.at[next]]);
        EACH (step, before)
            node_set_add(region, graph->order[*step]);
    }
    if (damage->failed_node != NONE)
        region->has[damage->failed_node] = false;
    return router_search_within(rerouter->partial, graph->order[0], &rerouter->changed,
                                &region->list, damage->arc);
}

// The paths through the nearest entrance bound which others can matter.
static const PathGraph *search_around(Rerouter *rerouter, const Damage *damage) {
    const PathGraph *cheapest =
        search_by_entrances(rerouter, damage, list_entrances(rerouter, damage));
    double reach = router_reach(rerouter->partial);
    EACH (entrance, rerouter->entrances)
        if (entrance->distance <= reach && !rerouter->region.has[entrance->from])
            return search_by_entrances(rerouter, damage, reach);
    return cheapest;
}

static bool route_around(Rerouter *rerouter, Damage damage) {
    if (damage.failure == NONE)
        return true;
    Ints *changed = &rerouter->changed;
    changed->count = 0;
    EACH (node, damage.cut_off)
        if (rerouter->is_target[*node])
            PUSH(rerouter->arena, changed, *node);
    EACH (node, rerouter->left_out)
        if (damage.touches_left_out && *node != damage.failed_node)
            PUSH(rerouter->arena, changed, *node);
    if (!changed->count)
        return true;
    ints_sort_unique(changed);
    const PathGraph *cheapest = search_around(rerouter, &damage);
    Rerouted rerouted = {damage.failure, changed, routes_along(rerouter->routes, cheapest, changed),
                         cheapest};
    return rerouter->rerouting->visit(rerouter->rerouting->context, &rerouted);
}

// Tries the failure of the step's node, and of each link that leads to it.
static bool route_around_step(Rerouter *rerouter, int step) {
    const Reliance *own = &rerouter->reliance[step];
    int node = rerouter->graph->order[step], *dominated = &rerouter->dominated[own->first];
    Ints before = path_graph_before(rerouter->graph, step);
    Damage damage = {rerouter->failure_of[FAILURE_SWITCH][node], node,
                     (Ints){dominated + 1, own->count - 1, 0}, own->leads_to_left_out, NULL};
    if (!route_around(rerouter, damage))
        return false;
    if (before.count > 1 && !own->leads_to_left_out)
        return true;
    damage.failed_node = NONE;
    damage.cut_off = (Ints){dominated, before.count == 1 ? own->count : 0, 0};
    EACH (earlier, before) {
        int from = rerouter->graph->order[*earlier];
        const Trunk *trunk = trunk_between(rerouter, from, node);
        damage.failure = rerouter->failure_of[FAILURE_LINK][trunk->cheapest];
        damage.arc = &(DearerArc){from, node, trunk->spare_cost};
        if (trunk->spare_cost > trunk->cost && !route_around(rerouter, damage))
            return false;
    }
    return true;
}

static void list_left_out(Rerouter *rerouter, const Ints *targets) {
    rerouter->left_out.count = 0;
    if (!rerouter->lengths_differ || rerouter->rerouting->traffic->min_switches <= 1)
        return;
    const InOutPaths *paths = routes_along(rerouter->routes, rerouter->graph, targets);
    EACH (node, *targets)
        if (paths->graph.position[*node] > 0 && !paths->ends[paths->graph.position[*node]])
            PUSH(rerouter->arena, &rerouter->left_out, *node);
}

static bool reroute_source(Rerouter *rerouter, int source) {
    const Ints *targets = routes_destinations(rerouter->routes, source);
    memset(rerouter->is_target, 0, rerouter->rerouting->topology->nodes.count * sizeof(bool));
    EACH (node, *targets)
        rerouter->is_target[*node] = true;
    rerouter->graph = router_search(rerouter->whole, source);
    list_left_out(rerouter, targets);
    find_reliance(rerouter);
    for (int step = 1; step < rerouter->graph->count; step++) {
        const Reliance *own = &rerouter->reliance[step];
        if ((own->leads_to_target || own->leads_to_left_out) && !route_around_step(rerouter, step))
            return false;
    }
    return true;
}

static bool reroute_changed_pairs(Arena *arena, const Rerouting *rerouting) {
    const Topology *topology = rerouting->topology;
    size_t count = topology->nodes.count;
    Rerouter rerouter = {
        .arena = arena,
        .rerouting = rerouting,
        .routes = routes_create(arena, topology, rerouting->traffic),
        .whole = router_create(arena, topology),
        .partial = router_create(arena, topology),
        .failure_of = {[FAILURE_LINK] = ints_filled(arena, topology->links.count, NONE),
                       [FAILURE_SWITCH] = ints_filled(arena, count, NONE)},
        .reliance = NEW_ARRAY(arena, Reliance, count),
        .dominated = NEW_ARRAY(arena, int, count),
        .is_target = NEW_ARRAY(arena, bool, count),
        .region = node_set_create(arena, count)};
    EACH (failure, rerouting->failures)
        rerouter.failure_of[failure->kind][failure->index] =
            (int)(failure - rerouting->failures.at);
    list_trunks(&rerouter, &topology->links);
    rerouter.lengths_differ = !router_adjacency(rerouter.whole)->costs_are_equal;
    EACH (node, topology->nodes)
        rerouter.lengths_differ |= node->is_passive;
    const Ints *sources = routes_sources(rerouter.routes);
    EACH (source, *sources)
        if (routing_must_stop(rerouting->poll) || !reroute_source(&rerouter, *source))
            return false;
    return true;
}

static bool reroute_all_pairs(Arena *arena, const Rerouting *rerouting, int failure) {
    const Remains *remains = remains_after(arena, rerouting->topology, rerouting->traffic,
                                           (FailureList){&rerouting->failures.at[failure], 1, 1});
    Routes *routes = routes_create(arena, &remains->topology, &remains->traffic);
    routes_set_poll(routes, rerouting->poll);
    const Ints *sources = routes_sources(routes);
    EACH (source, *sources) {
        Rerouted rerouted = {.failure = failure, .paths = routes_from(routes, *source)};
        rerouted.destinations = routes_destinations(routes, *source);
        if (!rerouted.paths || !rerouting->visit(rerouting->context, &rerouted))
            return false;
    }
    return true;
}

bool reroute(Arena *arena, const Rerouting *rerouting) {
    bool all_pairs =
        rerouting->needs_all_pairs || !routing_is_plain_ecmp(&rerouting->traffic->routing);
    bool goes_on = true;
    for (size_t round = 0; goes_on && round < (all_pairs ? rerouting->failures.count : 1);
         round++) {
        Arena *scratch = arena_child(arena);
        goes_on = all_pairs ? reroute_all_pairs(scratch, rerouting, (int)round)
                            : reroute_changed_pairs(scratch, rerouting);
        arena_destroy(scratch);
    }
    return goes_on;
}
