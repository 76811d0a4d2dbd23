// Which switches talk to which, and along what paths.
#pragma once

#include "topologies/topology.h"

// Traffic from each of some switches to each of others. None of them is passive.
typedef struct {
    Ints from, to;
    bool has_demand;
    double demand; // of each pair; of the flows that state one for a pair, the last counts
} Flow;

// Each is its nodes in order, none of them twice.
typedef VEC(Ints) Paths;

typedef enum {
    ROUTING_ECMP,       // all the cheapest paths
    ROUTING_K_SHORTEST, // the `limit` cheapest paths
    ROUTING_HOP_LIMIT,  // all paths of at most `limit` switches
} RoutingKind;

typedef struct {
    RoutingKind kind;
    int limit;
    Paths listed; // a pair that has paths here takes these and no others
} Routing;

typedef struct {
    VEC(Flow) flows;
    int min_switches; // pairs that have a path of fewer switches are left out
    Routing routing;
} Traffic;

typedef struct {
    int from, to;
} Pair;

typedef VEC(Pair) Pairs;

// The switches where it enters or leaves, ascending.
Ints traffic_ends(Arena *arena, const Traffic *traffic);
// From the destinations to the sources, without demands.
Traffic traffic_reversed(Arena *arena, const Traffic *traffic);
// The same sources and demands, without these pairs.
Traffic traffic_without_pairs(Arena *arena, const Traffic *traffic, const Pairs *pairs);

// Paths from one switch, as a DAG of steps. Those to a node are the walks from step 0 to the step
// at its `position`. Only under plain ECMP does a node have one step at most.
typedef struct {
    int count;  // of the steps
    int *order; // the node of each step, each after its predecessors; order[0] is the source
    // The predecessors of step i are before[j], for first_before[i] <= j < first_before[i + 1].
    int *first_before, *before;
    int *position;        // by node: the step at which paths to it end, or -1 if there is none
    int *fewest_switches; // by step: on the shortest of its paths, ends included
} PathGraph;

static inline Ints path_graph_before(const PathGraph *graph, int step) {
    size_t count = graph->first_before[step + 1] - graph->first_before[step];
    return (Ints){count ? &graph->before[graph->first_before[step]] : NULL, count, count};
}

// Marks every step that leads to a marked one.
void path_graph_mark_earlier(const PathGraph *graph, bool *is_marked);
// Up to `most` of the paths that end at the step.
Paths path_graph_list(Arena *arena, const PathGraph *graph, int step, size_t most);

// The traffic's in-out paths, under any routing, one source at a time.
typedef struct Routes Routes;

// Passive nodes are left out of these paths, and paths that differ in nothing else count as one.
typedef struct {
    PathGraph graph;
    bool *ends; // by step: the walks up to it are in-out paths
    // By step: how much each of those counts in a mean. That is 1 or, if any flow has a demand, an
    // equal share of the pair's.
    double *weights;
    bool has_demands;
} InOutPaths;

// Only the paths that end at the step, which is the last of the result. Each weighs 1, and the
// graph has no `position` and no `fewest_switches`.
const InOutPaths *in_out_paths_to(Arena *arena, const InOutPaths *paths, int end);

enum { MAX_STEPS_PER_SOURCE = 5000000 };

// Asked now and then while the k shortest paths are listed, which can take seconds for one source.
typedef struct {
    bool (*must_stop)(void *context);
    void *context;
} RoutingPoll;

static inline bool routing_must_stop(RoutingPoll poll) {
    return poll.must_stop && poll.must_stop(poll.context);
}

Routes *routes_create(Arena *arena, const Topology *topology, const Traffic *traffic);
void routes_set_poll(Routes *routes, RoutingPoll poll);
// The switches where traffic enters, ascending.
const Ints *routes_sources(const Routes *routes);
// Valid until the next call. NULL if listing the paths takes over MAX_STEPS_PER_SOURCE steps,
// or the poll stops it.
const InOutPaths *routes_from(Routes *routes, int source);
// The paths of a router's graph to some destinations, each of weight 1. Valid until the next call.
const InOutPaths *routes_along(Routes *routes, const PathGraph *cheapest, const Ints *destinations);
// The source's destinations, ascending: all, and those to which it has no path. Valid until the
// next call.
const Ints *routes_destinations(Routes *routes, int source);
const Ints *routes_unreachable(Routes *routes, int source);

// Whether every pair takes its cheapest paths, and no others.
static inline bool routing_is_plain_ecmp(const Routing *routing) {
    return routing->kind == ROUTING_ECMP && !routing->listed.count;
}

// Finds all the cheapest paths from one node, through passive nodes too. Parallel links count as
// one, and costs that differ only by rounding (0.1 + 0.2 and 0.3) as equal.
typedef struct Router Router;

Router *router_create(Arena *arena, const Topology *topology);
// Its searches find the paths to a node, so the steps before one are its next hops.
Router *router_create_backward(Arena *arena, const Topology *topology);
// Valid until the router's next search. O(links) when all costs are equal, else O(links log nodes).
const PathGraph *router_search(Router *router, int source);
// The cost of the paths that it found to the node.
double router_distance(const Router *router, int node);
// The same, but it may leave out what does not lead to one of the distinct `targets`.
const PathGraph *router_search_to(Router *router, int source, const Ints *targets);
// The same, with targets that it finds as it goes. `spreads` is asked of each step in turn, and if
// it says so, that node's neighbours are targets.
const PathGraph *
router_search_spreading(Router *router, int source,
                        bool (*spreads)(void *context, const PathGraph *, int step), void *context);

// The way from a node to its neighbour, at a higher cost than the topology's, which may be
// infinite.
typedef struct {
    int from, to;
    double cost;
} DearerArc;

// The same again, in a network of the `region`'s nodes alone. `dearer` may be NULL.
const PathGraph *router_search_within(Router *router, int source, const Ints *targets,
                                      const Ints *region, const DearerArc *dearer);
// The most that a path can cost and still tie with one to a target of that search. It is infinite
// if a target has none.
double router_reach(const Router *router);
