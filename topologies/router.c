// All the cheapest paths from one node.
#include <math.h>

#include "topologies/adjacency.h"
#include "topologies/candidates.h"
#include "topologies/routing.h"

// Sums of costs that agree to this fraction are equal: well above the rounding of a long path, and
// below any difference between whole-number metrics.
static const double TIE_TOLERANCE = 1e-12;

struct Router {
    Adjacency links;
    PathGraph paths;
    double *distance; // by node; infinite until a search reaches it
    double *fence;    // takes its place in a search within a region, and lets no node be reached
    Candidates candidates;
    bool *is_target; // by node
    int targets_left;
    double reach;
};

Router *router_create(Arena *arena, const Topology *topology) {
    Router *router = NEW(arena, Router);
    int node_count = (int)topology->nodes.count;
    router->links = adjacency_create(arena, topology);
    int link_count = router->links.first_arc[node_count] / 2;
    router->paths = (PathGraph){
        .order = NEW_ARRAY(arena, int, node_count),
        .first_before = NEW_ARRAY(arena, int, node_count + 1),
        .before = NEW_ARRAY(arena, int, link_count + 1),
        .position = ints_filled(arena, node_count, -1),
        .fewest_switches = NEW_ARRAY(arena, int, node_count),
    };
    router->distance = NEW_ARRAY(arena, double, node_count);
    router->is_target = NEW_ARRAY(arena, bool, node_count);
    router->fence = NEW_ARRAY(arena, double, node_count);
    router->candidates.heap = NEW_ARRAY(arena, Candidate, link_count + 1);
    for (int node = 0; node < node_count; node++)
        router->distance[node] = INFINITY;
    return router;
}

Router *router_create_backward(Arena *arena, const Topology *topology) {
    Router *router = router_create(arena, topology);
    double *cost = router->links.cost;
    router->links.cost = router->links.reverse_cost;
    router->links.reverse_cost = cost;
    return router;
}

const Adjacency *router_adjacency(const Router *router) {
    return &router->links;
}

// Drops the steps from `first` on that are no targets, and returns how many steps remain in all.
static int keep_targets(Router *router, int first, int count) {
    PathGraph *paths = &router->paths;
    int kept = first;
    for (int index = first; index < count; index++) {
        int node = paths->order[index];
        paths->position[node] = router->is_target[node] ? kept : -1;
        if (router->is_target[node])
            paths->order[kept++] = node;
    }
    return kept;
}

// A neighbour is at most one level away, so each one in an earlier level is a predecessor.
static void search_by_levels(Router *router, int source) {
    const int *neighbour = router->links.neighbour;
    PathGraph paths = router->paths;
    int count = 1, before_count = 0, level = 0, level_start = 0, level_end = 0;
    paths.order[0] = source;
    paths.position[source] = 0;
    for (int index = 0; index < count; index++) {
        if (index == level_end) {
            for (int other = index; other < count; other++)
                router->targets_left -= router->is_target[paths.order[other]];
            if (index && !router->targets_left)
                count = keep_targets(router, index, count);
            level++;
            level_start = index;
            level_end = count;
        }
        bool goes_on = router->targets_left;
        EACH_ARC (arc, &router->links, paths.order[index]) {
            int position = paths.position[neighbour[arc]];
            if ((unsigned)position < (unsigned)level_start) {
                paths.before[before_count++] = position;
            } else if (position < 0 && goes_on) {
                paths.position[neighbour[arc]] = count;
                paths.order[count++] = neighbour[arc];
            }
        }
        paths.fewest_switches[index] = level;
        paths.first_before[index + 1] = before_count;
    }
    router->paths.count = count;
}

static void offer(Router *router, int node, double distance) {
    if (distance >= router->distance[node])
        return;
    router->distance[node] = distance;
    candidates_push(&router->candidates, (Candidate){distance, node});
}

// Appends a node whose distance is final. Its predecessors are among the nodes settled before it.
static void settle(Router *router, int node) {
    PathGraph *paths = &router->paths;
    int index = paths->count++, before_count = paths->first_before[index], fewest = index;
    double distance = router->distance[node], longest_tie = distance * (1 + TIE_TOLERANCE);
    paths->order[index] = node;
    paths->position[node] = index;
    EACH_ARC (arc, &router->links, node) {
        int neighbour = router->links.neighbour[arc], position = paths->position[neighbour];
        if (position < 0) {
            offer(router, neighbour, distance + router->links.cost[arc]);
        } else if (router->distance[neighbour] + router->links.reverse_cost[arc] <= longest_tie) {
            paths->before[before_count++] = position;
            fewest = MIN(fewest, paths->fewest_switches[position]);
        }
    }
    paths->first_before[index + 1] = before_count;
    paths->fewest_switches[index] = fewest + 1;
    router->targets_left -= router->is_target[node];
}

static void forget_candidates(Router *router) {
    for (; router->candidates.count; router->candidates.count--)
        router->distance[router->candidates.heap[router->candidates.count - 1].node] = INFINITY;
}

// Dijkstra's algorithm.
static void search_by_cost(Router *router, int source) {
    offer(router, source, 0);
    while (router->candidates.count) {
        int node = candidates_pop(&router->candidates);
        if (router->paths.position[node] < 0)
            settle(router, node);
        if (!router->targets_left)
            break;
    }
    forget_candidates(router);
}

static void forget_paths(Router *router) {
    PathGraph *paths = &router->paths;
    for (; paths->count; paths->count--) {
        int node = paths->order[paths->count - 1];
        paths->position[node] = -1;
        router->distance[node] = INFINITY;
    }
}

static void mark_targets(Router *router, const Ints *targets, bool is_target) {
    router->targets_left = (int)targets->count;
    EACH (node, *targets)
        router->is_target[*node] = is_target;
}

static const PathGraph *search(Router *router, int source) {
    forget_paths(router);
    (router->links.costs_are_equal ? search_by_levels : search_by_cost)(router, source);
    return &router->paths;
}

const PathGraph *router_search(Router *router, int source) {
    router->targets_left = 1; // a target that it never finds
    return search(router, source);
}

double router_distance(const Router *router, int node) {
    const PathGraph *paths = &router->paths;
    return router->links.costs_are_equal
               ? (paths->fewest_switches[paths->position[node]] - 1) * router->links.cost[0]
               : router->distance[node];
}

const PathGraph *router_search_to(Router *router, int source, const Ints *targets) {
    mark_targets(router, targets, true);
    search(router, source);
    mark_targets(router, targets, false);
    return &router->paths;
}

static bool is_settled(const Router *router, int node) {
    return router->paths.position[node] >= 0;
}

// Its distance is then final, however far off that is.
static bool is_surrounded(const Router *router, int node) {
    EACH_ARC (arc, &router->links, node)
        if (!is_settled(router, router->links.neighbour[arc]))
            return false;
    return true;
}

static void settle_targets_beside(Router *router, int node, bool makes_targets) {
    EACH_ARC (arc, &router->links, node) {
        int neighbour = router->links.neighbour[arc];
        if (is_settled(router, neighbour))
            continue;
        router->targets_left += makes_targets && !router->is_target[neighbour];
        router->is_target[neighbour] |= makes_targets;
        if (router->is_target[neighbour] && is_surrounded(router, neighbour))
            settle(router, neighbour);
    }
}

const PathGraph *router_search_spreading(Router *router, int source,
                                         bool (*spreads)(void *context, const PathGraph *,
                                                         int step),
                                         void *context) {
    const PathGraph *paths = &router->paths;
    forget_paths(router);
    mark_targets(router, &(Ints){&source, 1, 1}, true);
    offer(router, source, 0);
    for (int asked = 0; router->targets_left;) {
        int node = candidates_pop(&router->candidates);
        if (!is_settled(router, node))
            settle(router, node);
        for (; asked < paths->count; asked++)
            settle_targets_beside(router, paths->order[asked], spreads(context, paths, asked));
    }
    forget_candidates(router);
    mark_targets(router, &(Ints){paths->order, paths->count, 0}, false);
    return paths;
}

// Returns the cost that the arc had.
static double set_cost(Adjacency *links, int from, int to, double cost) {
    double earlier = cost;
    EACH_ARC (arc, links, from)
        if (links->neighbour[arc] == to)
            links->cost[arc] = cost;
    EACH_ARC (arc, links, to)
        if (links->neighbour[arc] == from) {
            earlier = links->reverse_cost[arc];
            links->reverse_cost[arc] = cost;
        }
    return earlier;
}

const PathGraph *router_search_within(Router *router, int source, const Ints *targets,
                                      const Ints *region, const DearerArc *dearer) {
    forget_paths(router);
    double *open = router->distance;
    router->distance = router->fence;
    EACH (node, *region)
        router->fence[*node] = INFINITY;
    double cost = dearer ? set_cost(&router->links, dearer->from, dearer->to, dearer->cost) : 0;
    mark_targets(router, targets, true);
    search_by_cost(router, source);
    int farthest = router->paths.order[router->paths.count - 1];
    router->reach =
        router->targets_left ? INFINITY : router->fence[farthest] * (1 + 2 * TIE_TOLERANCE);
    mark_targets(router, targets, false);
    if (dearer)
        set_cost(&router->links, dearer->from, dearer->to, cost);
    EACH (node, *region)
        router->fence[*node] = 0;
    router->distance = open;
    return &router->paths;
}

double router_reach(const Router *router) {
    return router->reach;
}
