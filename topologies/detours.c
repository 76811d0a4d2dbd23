#include "topologies/detours.h"

#include <math.h>

#include "topologies/adjacency.h"
#include "topologies/candidates.h"

enum { NONE = -1, NODES_BETWEEN_POLLS = 20000 };
// Of ways that are equally cheap, a search follows the one that has come furthest.
static const double EAGERNESS = 1 + 1e-13;

struct Detours {
    Arena *arena;
    Router *router;
    const Adjacency *links;
    Candidates candidates;
    long steps;
    RoutingPoll poll;
    size_t since_poll; // nodes reached
    // By node.
    double *to_goal, *spent;
    int *came_from, *toward_goal;
    bool *is_closed, *is_banned, *is_target;
    Ints reached;
    Ints walk;
    // What detours_within left `to_goal` measuring; the radius is 0 once that is overwritten.
    Ints goals;
    int goal_radius;
};

Detours *detours_create(Arena *arena, Router *router) {
    const Adjacency *links = router_adjacency(router);
    int count = links->node_count;
    Detours *detours = NEW(arena, Detours);
    *detours =
        (Detours){.arena = arena,
                  .router = router,
                  .links = links,
                  .candidates.heap = NEW_ARRAY(arena, Candidate, links->first_arc[count] + count),
                  .to_goal = NEW_ARRAY(arena, double, count),
                  .spent = NEW_ARRAY(arena, double, count),
                  .came_from = ints_filled(arena, count, NONE),
                  .toward_goal = NEW_ARRAY(arena, int, count),
                  .is_closed = NEW_ARRAY(arena, bool, count),
                  .is_banned = NEW_ARRAY(arena, bool, count),
                  .is_target = NEW_ARRAY(arena, bool, count)};
    return detours;
}

void detours_set_poll(Detours *detours, RoutingPoll poll) {
    detours->poll = poll;
}

static int switches_at(const Detours *detours, int node) {
    return !detours->links->topology->nodes.at[node].is_passive;
}

static double link_cost(const Adjacency *links, int from, int to) {
    int arc = links->first_arc[to];
    while (!links->costs_are_equal && links->neighbour[arc] != from)
        arc++;
    return links->reverse_cost[arc];
}

static void clear_distances(Detours *detours) {
    detours->goal_radius = 0;
    for (int node = 0; node < detours->links->node_count; node++)
        detours->to_goal[node] = INFINITY;
}

// The first offer that a node gets is its best, since all ways into it cost the same.
const double *detours_switches_from(Detours *detours, const Ints *nodes, int most) {
    double *switches = detours->to_goal;
    clear_distances(detours);
    EACH (node, *nodes)
        candidates_push(&detours->candidates, (Candidate){switches[*node] = 1, *node});
    while (detours->candidates.count) {
        int node = candidates_pop(&detours->candidates);
        EACH_ARC (arc, detours->links, node) {
            int next = detours->links->neighbour[arc];
            if (isfinite(switches[next]) || switches[node] + switches_at(detours, next) > most)
                continue;
            switches[next] = switches[node] + switches_at(detours, next);
            candidates_push(&detours->candidates, (Candidate){switches[next], next});
        }
    }
    return switches;
}

static Ints copy_of(Arena *arena, const Ints *nodes, size_t count) {
    return (Ints){arena_copy(arena, nodes->at, count * sizeof(int)), count, count};
}

static void walk_on(Arena *arena, Detours *detours, int node, int switches_left, Paths *paths) {
    if (detours->is_banned[node] || detours->to_goal[node] > switches_left ||
        ++detours->steps > MAX_STEPS_PER_SOURCE)
        return;
    PUSH(detours->arena, &detours->walk, node);
    if (detours->is_target[node]) {
        PUSH(arena, paths, copy_of(arena, &detours->walk, detours->walk.count));
        detours->steps += (long)detours->walk.count;
    }
    detours->is_banned[node] = true;
    EACH_ARC (arc, detours->links, node)
        walk_on(arena, detours, detours->links->neighbour[arc],
                switches_left - switches_at(detours, node), paths);
    detours->is_banned[node] = false;
    detours->walk.count--;
}

bool detours_within(Arena *arena, Detours *detours, int source, const Ints *targets,
                    int max_switches, Paths *paths) {
    // Most sources have the same targets as the one before.
    Ints *known = &detours->goals;
    if (max_switches != detours->goal_radius || known->count != targets->count ||
        memcmp(known->at, targets->at, targets->count * sizeof(int)) != 0) {
        detours_switches_from(detours, targets, max_switches);
        detours->goal_radius = max_switches;
        known->count = 0;
        EACH (node, *targets)
            PUSH(detours->arena, known, *node);
    }
    detours->steps = 0;
    EACH (node, *targets)
        detours->is_target[*node] = true;
    walk_on(arena, detours, source, max_switches, paths);
    EACH (node, *targets)
        detours->is_target[*node] = false;
    return detours->steps <= MAX_STEPS_PER_SOURCE;
}

// The paths that begin with the first `shared` nodes of `path`, and go on to none of `avoided`.
// `path` is the cheapest of them. They lead from the target back to the source.
typedef struct {
    Ints path, avoided;
    size_t shared;
    double cost;
} Family;

typedef VEC(Family) Families;

static void reach(Detours *detours, int node, int from, double spent) {
    if (detours->came_from[node] == NONE)
        PUSH(detours->arena, &detours->reached, node);
    else if (detours->is_closed[node] || spent >= detours->spent[node])
        return;
    detours->came_from[node] = from;
    detours->spent[node] = spent;
    candidates_push(&detours->candidates,
                    (Candidate){spent + EAGERNESS * detours->to_goal[node], node});
}

static bool may_take(const Detours *detours, const Family *family, int node, int next) {
    return !detours->is_banned[next] &&
           !(node == LAST(family->path) && ints_contain(&family->avoided, next));
}

// Whether the node's cheapest way to the goal keeps clear of the shared part.
static bool has_clear_way(const Detours *detours, int node, int goal) {
    while (node != goal && !detours->is_banned[node])
        node = detours->toward_goal[node];
    return node == goal;
}

// The spur's most promising arc, if the way on from there is clear, as it mostly is; or NONE.
static int find_clear_arc(const Detours *detours, const Family *family, int goal) {
    const Adjacency *links = detours->links;
    int spur = LAST(family->path), best = NONE;
    double least = INFINITY;
    EACH_ARC (arc, links, spur) {
        int next = links->neighbour[arc];
        double cost = links->reverse_cost[arc] + detours->to_goal[next];
        if ((cost < least || (cost == least && best == NONE)) &&
            may_take(detours, family, spur, next)) {
            least = cost;
            best = has_clear_way(detours, next, goal) ? arc : NONE;
        }
    }
    return best;
}

// A* from the end of the shared part, as far as a node that has a clear way. Returns that, or NONE.
static int search_spur(Detours *detours, const Family *family, int goal) {
    const Adjacency *links = detours->links;
    int spur = LAST(family->path), clear = find_clear_arc(detours, family, goal);
    if (clear != NONE)
        reach(detours, links->neighbour[clear], spur, family->cost + links->reverse_cost[clear]);
    else
        reach(detours, spur, spur, family->cost);
    while (detours->candidates.count) {
        int node = candidates_pop(&detours->candidates);
        if (detours->is_closed[node])
            continue;
        if (has_clear_way(detours, node, goal))
            return node;
        detours->is_closed[node] = true;
        EACH_ARC (arc, links, node)
            if (may_take(detours, family, node, links->neighbour[arc]))
                reach(detours, links->neighbour[arc], node,
                      detours->spent[node] + links->reverse_cost[arc]);
    }
    return NONE;
}

static void reverse(int *nodes, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        int node = nodes[i];
        nodes[i] = nodes[count - 1 - i];
        nodes[count - 1 - i] = node;
    }
}

// Completes a family that has only the shared part of its path and cost, unless it is empty.
static void add_family(Arena *arena, Detours *detours, Family family, int goal, Families *open) {
    int spur = LAST(family.path), clear = search_spur(detours, &family, goal);
    if (clear != NONE) {
        for (int node = clear; node != spur; node = detours->came_from[node])
            PUSH(arena, &family.path, node);
        reverse(family.path.at + family.shared, family.path.count - family.shared);
        while (LAST(family.path) != goal)
            PUSH(arena, &family.path, detours->toward_goal[LAST(family.path)]);
        family.cost = detours->spent[clear] + detours->to_goal[clear];
        PUSH(arena, open, family);
    }
    EACH (node, detours->reached) {
        detours->came_from[*node] = NONE;
        detours->is_closed[*node] = false;
    }
    detours->since_poll += detours->reached.count + family.path.count;
    detours->reached.count = detours->candidates.count = 0;
}

// Divides the family's other paths by where they leave its cheapest one.
static void divide(Arena *arena, Detours *detours, const Family *family, Families *open) {
    const Ints *path = &family->path;
    double cost = 0;
    for (size_t shared = 1; shared < path->count; shared++) {
        detours->is_banned[path->at[shared - 1]] = true;
        if (shared >= family->shared) {
            Family part = {.path = copy_of(arena, path, shared), .shared = shared, .cost = cost};
            EACH (node, family->avoided)
                if (shared == family->shared)
                    PUSH(arena, &part.avoided, *node);
            PUSH(arena, &part.avoided, path->at[shared]);
            add_family(arena, detours, part, LAST(*path), open);
        }
        cost += link_cost(detours->links, path->at[shared], path->at[shared - 1]);
    }
    EACH (node, *path)
        detours->is_banned[*node] = false;
}

static bool may_go_on(Detours *detours) {
    if (detours->steps > MAX_STEPS_PER_SOURCE)
        return false;
    if (detours->since_poll < NODES_BETWEEN_POLLS)
        return true;
    detours->since_poll = 0;
    return !routing_must_stop(detours->poll);
}

// Yen's algorithm, in Lawler's form. Returns whether it may go on.
static bool list_k_shortest(Arena *arena, Detours *detours, Pair pair, int k, Paths *paths) {
    Arena *scratch = arena_child(arena);
    Families open = {0};
    Family all = {.shared = 1};
    PUSH(scratch, &all.path, pair.to);
    while (LAST(all.path) != pair.from)
        PUSH(scratch, &all.path, detours->toward_goal[LAST(all.path)]);
    PUSH(scratch, &open, all);
    bool goes_on = true;
    while (goes_on && open.count && k--) {
        Family *cheapest = open.at;
        EACH (other, open)
            cheapest = other->cost < cheapest->cost ? other : cheapest;
        Family family = *cheapest;
        *cheapest = open.at[--open.count];
        if (k)
            divide(scratch, detours, &family, &open);
        reverse(family.path.at, family.path.count);
        PUSH(arena, paths, copy_of(arena, &family.path, family.path.count));
        detours->steps += (long)family.path.count;
        goes_on = may_go_on(detours);
    }
    arena_destroy(scratch);
    return goes_on;
}

bool detours_k_shortest(Arena *arena, Detours *detours, int source, const Ints *targets, int k,
                        Paths *paths) {
    const PathGraph *graph = router_search(detours->router, source);
    clear_distances(detours);
    detours->to_goal[source] = 0;
    for (int step = 1; step < graph->count; step++) {
        int node = graph->order[step],
            before = graph->order[graph->before[graph->first_before[step]]];
        detours->toward_goal[node] = before;
        detours->to_goal[node] = detours->to_goal[before] + link_cost(detours->links, before, node);
    }
    detours->steps = 0;
    EACH (target, *targets)
        if (graph->position[*target] >= 0 &&
            !list_k_shortest(arena, detours, (Pair){source, *target}, k, paths))
            return false;
    return true;
}
