#include "tests/planner/exhaustive.h"

#include <math.h>

typedef struct {
    int nodes[TINY_SWITCHES], length;
} Path;

typedef VEC(Path) PathSet;

struct Exhaustive {
    Arena *arena;
    const Problem *problem;
    int node_count;
    PathSet cheapest[TINY_SWITCHES][TINY_SWITCHES];
    double distance[TINY_SWITCHES][TINY_SWITCHES];
    VEC(Pair) pairs; // of the traffic
};

static double link_cost(const Topology *topology, int a, int b) {
    double cost = INFINITY;
    EACH (link, topology->links)
        if (MIN(link->ends[0], link->ends[1]) == MIN(a, b) &&
            MAX(link->ends[0], link->ends[1]) == MAX(a, b))
            cost = MIN(cost, link->cost);
    return cost;
}

static void walk(Exhaustive *exhaustive, Path path, int node, Bits visited, double cost) {
    path.nodes[path.length++] = node;
    PathSet *known = &exhaustive->cheapest[path.nodes[0]][node];
    double *distance = &exhaustive->distance[path.nodes[0]][node];
    if (known->count && cost > *distance)
        return;
    if (cost < *distance)
        known->count = 0;
    *distance = cost;
    PUSH(exhaustive->arena, known, path);
    visited |= bit(node);
    EACH_BIT (next, bits_below(exhaustive->node_count) & ~visited) {
        double step = link_cost(exhaustive->problem->topology, node, next);
        if (isfinite(step))
            walk(exhaustive, path, next, visited, cost + step);
    }
}

static bool is_in_traffic(const Exhaustive *exhaustive, int from, int to) {
    const Traffic *traffic = &exhaustive->problem->traffic;
    EACH (path, exhaustive->cheapest[from][to])
        if (path->length < traffic->min_switches)
            return false;
    EACH (flow, traffic->flows)
        if (ints_contain(&flow->from, from) && ints_contain(&flow->to, to))
            return true;
    return false;
}

Exhaustive *exhaustive_create(Arena *arena, const Problem *problem) {
    Exhaustive *exhaustive = NEW(arena, Exhaustive);
    exhaustive->arena = arena;
    exhaustive->problem = problem;
    exhaustive->node_count = (int)problem->topology->nodes.count;
    for (int from = 0; from < exhaustive->node_count; from++) {
        walk(exhaustive, (Path){0}, from, 0, 0);
        for (int to = 0; to < exhaustive->node_count; to++)
            if (is_in_traffic(exhaustive, from, to))
                PUSH(arena, &exhaustive->pairs, (Pair){from, to});
    }
    return exhaustive;
}

size_t exhaustive_paths(const Exhaustive *exhaustive) {
    size_t count = 0;
    EACH (pair, exhaustive->pairs)
        count += exhaustive->cheapest[pair->from][pair->to].count;
    return count;
}

static double finishing_hop(const Segments *segments, const Bits *held, const Path *path) {
    Bits finished = 0;
    for (int i = 0; i < path->length; i++) {
        finished = segments_run(segments, held[path->nodes[i]], finished);
        if (finished == bits_below((int)segments->count))
            return i + 1;
    }
    return INFINITY;
}

static int copies_on(const Bits *held, Bits nodes, int segment) {
    int copies = 0;
    EACH_BIT (node, nodes)
        copies += bits_has(held[node], segment);
    return copies;
}

// Added up over the pair's paths; INFINITY if the placement does not serve the pair.
static double pair_hops(const Exhaustive *exhaustive, const Bits *held, Pair pair) {
    const Segments *segments = &exhaustive->problem->segments;
    double hops = 0;
    Bits crossed = 0;
    EACH (path, exhaustive->cheapest[pair.from][pair.to]) {
        hops += finishing_hop(segments, held, path);
        for (int i = 0; i < path->length; i++)
            crossed |= bit(path->nodes[i]);
    }
    for (int index = 0; crossed && index < (int)segments->count; index++) {
        const Segment *segment = &segments->at[index];
        Bits scope = segment->scope == SCOPE_GLOBAL ? bits_below(exhaustive->node_count) : crossed;
        if (segment->scope != SCOPE_LOCAL && copies_on(held, scope, index) != 1)
            return INFINITY;
        if (segment->first_switch_only &&
            !bits_has(segments_run(segments, held[pair.from], 0), index))
            return INFINITY;
    }
    return hops;
}

static double switch_cost(const Problem *problem, int node, Bits held) {
    double cost = problem->weights.copies * bits_count(held);
    EACH_BIT (index, held) {
        if (!bits_include(held, problem->segments.at[index].together))
            return INFINITY;
        EACH (need, problem->segments.at[index].needs) {
            double used = 0;
            EACH_BIT (other, held)
                used += resources_amount(&problem->segments.at[other].needs, need->name);
            if (used > resources_amount(&problem->capacity[node], need->name))
                return INFINITY;
            cost += problem->weights.resources * need->amount;
        }
    }
    return cost;
}

static double hop_cost(const Exhaustive *exhaustive, const Bits *held) {
    double hops = 0;
    EACH (pair, exhaustive->pairs) {
        hops += pair_hops(exhaustive, held, *pair);
        if (isinf(hops))
            return INFINITY;
    }
    return exhaustive->problem->weights.hops * hops / (double)exhaustive_paths(exhaustive);
}

double exhaustive_cost(const Exhaustive *exhaustive, const Bits *held) {
    double cost = hop_cost(exhaustive, held);
    for (int node = 0; node < exhaustive->node_count; node++)
        cost += switch_cost(exhaustive->problem, node, held[node]);
    return cost;
}

static double best_from(const Exhaustive *exhaustive, Bits *held, int node, double cost,
                        double best) {
    if (cost >= best)
        return best;
    if (node == exhaustive->node_count) {
        cost += hop_cost(exhaustive, held);
        return MIN(cost, best);
    }
    for (held[node] = 0; held[node] < bit((int)exhaustive->problem->segments.count); held[node]++)
        best = best_from(exhaustive, held, node + 1,
                         cost + switch_cost(exhaustive->problem, node, held[node]), best);
    return best;
}

double exhaustive_best_cost(const Exhaustive *exhaustive) {
    Bits held[TINY_SWITCHES] = {0};
    return best_from(exhaustive, held, 0, 0, INFINITY);
}

bool exhaustive_is_exposed(const Exhaustive *exhaustive, const Bits *held, Pair pair) {
    EACH (path, exhaustive->cheapest[pair.from][pair.to])
        if (isinf(finishing_hop(&exhaustive->problem->segments, held, path)))
            return true;
    return false;
}
