#include "topologies/routing.h"

#include <math.h>

// Sums of costs that agree to this fraction are equal: well above the rounding of a long path, and
// below any difference between whole-number metrics.
static const double TIE_TOLERANCE = 1e-12;

typedef struct {
    double distance;
    int node;
} Candidate;

struct Router {
    // The neighbours of a node are at first_arc[node] <= arc < first_arc[node + 1].
    int *first_arc, *neighbour;
    double *cost;
    bool costs_are_equal;

    PathGraph paths;
    double *distance; // by node; infinite until a search reaches it
    Candidate *heap;
    int heap_size;
};

static void list_arcs(Arena *arena, Router *router, const Topology *topology) {
    int *first = router->first_arc = NEW_ARRAY(arena, int, topology->nodes.count + 2);
    router->neighbour = NEW_ARRAY(arena, int, 2 * topology->links.count);
    router->cost = NEW_ARRAY(arena, double, 2 * topology->links.count);
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++)
            first[link->ends[end] + 2]++;
    for (size_t node = 0; node < topology->nodes.count; node++)
        first[node + 2] += first[node + 1];
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++) {
            int arc = first[link->ends[end] + 1]++;
            router->neighbour[arc] = link->ends[1 - end];
            router->cost[arc] = link->cost;
        }
}

// Drops self-loops, and all but the cheapest of parallel links.
static void simplify_arcs(Arena *arena, Router *router, int node_count) {
    int *latest_arc_to = NEW_ARRAY(arena, int, node_count), kept = 0;
    memset(latest_arc_to, -1, node_count * sizeof(int));
    for (int node = 0, arc = 0; node < node_count; node++) {
        for (router->first_arc[node] = kept; arc < router->first_arc[node + 1]; arc++) {
            int neighbour = router->neighbour[arc], twin = latest_arc_to[neighbour];
            if (twin >= router->first_arc[node]) {
                router->cost[twin] = MIN(router->cost[twin], router->cost[arc]);
            } else if (neighbour != node) {
                router->neighbour[kept] = neighbour;
                router->cost[kept] = router->cost[arc];
                latest_arc_to[neighbour] = kept++;
            }
        }
    }
    router->first_arc[node_count] = kept;
}

Router *router_create(Arena *arena, const Topology *topology) {
    Router *router = NEW(arena, Router);
    int node_count = (int)topology->nodes.count;
    list_arcs(arena, router, topology);
    simplify_arcs(arena, router, node_count);
    int arc_count = router->first_arc[node_count];
    router->costs_are_equal = true;
    for (int arc = 0; arc < arc_count; arc++)
        router->costs_are_equal &= router->cost[arc] == router->cost[0];
    router->paths = (PathGraph){
        .order = NEW_ARRAY(arena, int, node_count),
        .first_before = NEW_ARRAY(arena, int, node_count + 1),
        .before = NEW_ARRAY(arena, int, arc_count / 2 + 1),
        .position = NEW_ARRAY(arena, int, node_count),
        .fewest_switches = NEW_ARRAY(arena, int, node_count),
    };
    router->distance = NEW_ARRAY(arena, double, node_count);
    router->heap = NEW_ARRAY(arena, Candidate, router->costs_are_equal ? 0 : arc_count / 2 + 1);
    for (int node = 0; node < node_count; node++) {
        router->paths.position[node] = -1;
        router->distance[node] = INFINITY;
    }
    return router;
}

// A neighbour is at most one level away, so each one in an earlier level is a predecessor.
static void search_by_levels(Router *router, int source) {
    const int *neighbour = router->neighbour;
    PathGraph paths = router->paths;
    int count = 1, before_count = 0, level = 0, level_start = 0, level_end = 0;
    paths.order[0] = source;
    paths.position[source] = 0;
    for (int index = 0; index < count; index++) {
        if (index == level_end) {
            level++;
            level_start = index;
            level_end = count;
        }
        int node = paths.order[index], last_arc = router->first_arc[node + 1];
        for (int arc = router->first_arc[node]; arc < last_arc; arc++) {
            int position = paths.position[neighbour[arc]];
            if (position < 0) {
                paths.position[neighbour[arc]] = count;
                paths.order[count++] = neighbour[arc];
            } else if (position < level_start) {
                paths.before[before_count++] = position;
            }
        }
        paths.fewest_switches[index] = level;
        paths.first_before[index + 1] = before_count;
    }
    router->paths.count = count;
}

static void heap_push(Router *router, Candidate candidate) {
    Candidate *heap = router->heap;
    int hole = router->heap_size++;
    for (; hole && heap[(hole - 1) / 2].distance > candidate.distance; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = candidate;
    router->distance[candidate.node] = candidate.distance;
}

static int heap_pop(Router *router) {
    Candidate *heap = router->heap;
    int nearest = heap[0].node, size = --router->heap_size, hole = 0;
    for (int child = 1; child < size; hole = child, child = 2 * child + 1) {
        child += child + 1 < size && heap[child + 1].distance < heap[child].distance;
        if (heap[child].distance >= heap[size].distance)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[size];
    return nearest;
}

// Appends a node whose distance is final. Its predecessors are among the nodes settled before it.
static void settle(Router *router, int node) {
    PathGraph *paths = &router->paths;
    int index = paths->count++, before_count = paths->first_before[index], fewest = index;
    double distance = router->distance[node], longest_tie = distance * (1 + TIE_TOLERANCE);
    paths->order[index] = node;
    paths->position[node] = index;
    for (int arc = router->first_arc[node], last = router->first_arc[node + 1]; arc < last; arc++) {
        int neighbour = router->neighbour[arc], position = paths->position[neighbour];
        double cost = router->cost[arc];
        if (position < 0) {
            if (distance + cost < router->distance[neighbour])
                heap_push(router, (Candidate){distance + cost, neighbour});
        } else if (router->distance[neighbour] + cost <= longest_tie) {
            paths->before[before_count++] = position;
            fewest = MIN(fewest, paths->fewest_switches[position]);
        }
    }
    paths->first_before[index + 1] = before_count;
    paths->fewest_switches[index] = fewest + 1;
}

// Dijkstra's algorithm.
static void search_by_cost(Router *router, int source) {
    heap_push(router, (Candidate){0, source});
    while (router->heap_size) {
        int node = heap_pop(router);
        if (router->paths.position[node] < 0)
            settle(router, node);
    }
}

const PathGraph *router_search(Router *router, int source) {
    PathGraph *paths = &router->paths;
    for (; paths->count; paths->count--) {
        int node = paths->order[paths->count - 1];
        paths->position[node] = -1;
        router->distance[node] = INFINITY;
    }
    if (router->costs_are_equal)
        search_by_levels(router, source);
    else
        search_by_cost(router, source);
    return paths;
}
