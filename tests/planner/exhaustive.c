#include "tests/planner/exhaustive.h"

#include <math.h>
#include <stdlib.h>

struct Exhaustive {
    Arena *arena;
    const Problem *problem;
    int node_count;
    double *switch_costs[TINY_SWITCHES];          // by the segments held
    PathList taken[TINY_SWITCHES][TINY_SWITCHES]; // without passive nodes
    Pairs pairs;                                  // of the traffic
};

static double link_cost(const Topology *topology, int a, int b) {
    double cost = INFINITY;
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++)
            if (link->ends[end] == a && link->ends[!end] == b)
                cost = MIN(cost, link_cost_from(link, end));
    return cost;
}

static void walk(Exhaustive *exhaustive, Path path, int node, Bits visited) {
    const Topology *topology = exhaustive->problem->topology;
    if (!topology->nodes.at[node].is_passive) {
        path.nodes[path.length++] = node;
        PUSH(exhaustive->arena, &exhaustive->taken[path.nodes[0]][node], path);
    }
    visited |= bit(node);
    EACH_BIT (next, bits_below(exhaustive->node_count) & ~visited) {
        Path longer = path;
        longer.cost += link_cost(topology, node, next);
        if (isfinite(longer.cost))
            walk(exhaustive, longer, next, visited);
    }
}

static int compare_costs(const void *left, const void *right) {
    const Path *a = left, *b = right;
    return (a->cost > b->cost) - (a->cost < b->cost);
}

static void add_once(Arena *arena, PathList *paths, const Path *path) {
    EACH (other, *paths)
        if (other->length == path->length &&
            memcmp(other->nodes, path->nodes, path->length * sizeof(int)) == 0)
            return;
    PUSH(arena, paths, *path);
}

static PathList listed_paths(const Exhaustive *exhaustive, int from, int to) {
    PathList paths = {0};
    EACH (listed, exhaustive->problem->traffic.routing.listed) {
        Path path = {0};
        EACH (node, *listed)
            if (!exhaustive->problem->topology->nodes.at[*node].is_passive)
                path.nodes[path.length++] = *node;
        if (listed->at[0] == from && LAST(*listed) == to)
            add_once(exhaustive->arena, &paths, &path);
    }
    return paths;
}

// Narrows all the pair's loop-free paths down to those that the routing takes.
static void route(Exhaustive *exhaustive, int from, int to) {
    const Routing *routing = &exhaustive->problem->traffic.routing;
    PathList all = exhaustive->taken[from][to], *taken = &exhaustive->taken[from][to];
    *taken = listed_paths(exhaustive, from, to);
    if (taken->count || !all.count)
        return;
    qsort(all.at, all.count, sizeof(Path), compare_costs);
    EACH (path, all) {
        bool is_taken[] = {[ROUTING_ECMP] = path->cost == all.at[0].cost,
                           [ROUTING_K_SHORTEST] = path - all.at < routing->limit,
                           [ROUTING_HOP_LIMIT] = path->length <= routing->limit};
        if (is_taken[routing->kind])
            add_once(exhaustive->arena, taken, path);
    }
}

static bool is_in_traffic(const Exhaustive *exhaustive, int from, int to) {
    const Traffic *traffic = &exhaustive->problem->traffic;
    EACH (path, exhaustive->taken[from][to])
        if (path->length < traffic->min_switches)
            return false;
    EACH (flow, traffic->flows)
        if (ints_contain(&flow->from, from) && ints_contain(&flow->to, to))
            return true;
    return false;
}

static double switch_cost(const Problem *problem, int node, Bits held) {
    double cost = problem->weights.copies * bits_count(held);
    if (held && (problem->topology->nodes.at[node].is_passive ||
                 (problem->barred && held & problem->barred[node])))
        return INFINITY;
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

Exhaustive *exhaustive_create(Arena *arena, const Problem *problem) {
    Exhaustive *exhaustive = NEW(arena, Exhaustive);
    exhaustive->arena = arena;
    exhaustive->problem = problem;
    exhaustive->node_count = (int)problem->topology->nodes.count;
    for (int from = 0; from < exhaustive->node_count; from++) {
        int holdings = 1 << problem->segments.count;
        exhaustive->switch_costs[from] = NEW_ARRAY(arena, double, holdings);
        for (int held = 0; held < holdings; held++)
            exhaustive->switch_costs[from][held] = switch_cost(problem, from, held);
        if (!problem->topology->nodes.at[from].is_passive)
            walk(exhaustive, (Path){0}, from, 0);
        for (int to = 0; to < exhaustive->node_count; to++) {
            route(exhaustive, from, to);
            if (exhaustive->taken[from][to].count && is_in_traffic(exhaustive, from, to))
                PUSH(arena, &exhaustive->pairs, (Pair){from, to});
        }
    }
    return exhaustive;
}

size_t exhaustive_paths(const Exhaustive *exhaustive) {
    size_t count = 0;
    EACH (pair, exhaustive->pairs)
        count += exhaustive->taken[pair->from][pair->to].count;
    return count;
}

double exhaustive_path_weight(const Exhaustive *exhaustive, Pair pair) {
    double demand = 1;
    bool has_demands = false;
    EACH (flow, exhaustive->problem->traffic.flows) {
        has_demands |= flow->has_demand;
        if (flow->has_demand && ints_contain(&flow->from, pair.from) &&
            ints_contain(&flow->to, pair.to))
            demand = flow->demand;
    }
    return has_demands ? demand / (double)exhaustive->taken[pair.from][pair.to].count : 1;
}

double exhaustive_volume(const Exhaustive *exhaustive) {
    double volume = 0;
    EACH (pair, exhaustive->pairs)
        volume += exhaustive_path_weight(exhaustive, *pair) *
                  (double)exhaustive->taken[pair->from][pair->to].count;
    return volume;
}

static Bits run(const Problem *problem, Bits held, Bits finished, bool is_first) {
    return segments_run(&problem->segments,
                        is_first ? held : held & ~problem_tied_segments(problem), finished);
}

static double finishing_hop(const Problem *problem, const Bits *held, const Path *path) {
    Bits finished = 0;
    for (int i = 0; i < path->length; i++) {
        finished = run(problem, held[path->nodes[i]], finished, !i);
        if (finished == bits_below((int)problem->segments.count))
            return i + 1;
    }
    return INFINITY;
}

static double path_cost(const Problem *problem, const Bits *held, const Path *path) {
    double hop = finishing_hop(problem, held, path), latency = 0;
    if (isinf(hop) || (problem->max_hops && hop > problem->max_hops))
        return INFINITY;
    for (int i = 0; problem->latency && i < path->length; i++)
        EACH_BIT (index, held[path->nodes[i]])
            latency += problem->latency[path->nodes[i] * problem->segments.count + index];
    return problem->weights.hops * hop + problem->weights.latency * latency;
}

// Whether the header has room after these segments, and after any switches that follow.
static bool header_has_room(const Problem *problem, const Bits *held, Bits finished) {
    int bits = 0;
    Bits taken = 0;
    EACH (value, problem->header.values) {
        if (!(value->from_first_switch || value->writers & finished) ||
            !(value->readers & ~finished))
            continue;
        bits += value->bits;
        if (!problem->header.is_fixed)
            continue;
        if (value->offset < 0 || taken & bits_below(value->bits) << value->offset)
            return false;
        taken |= bits_below(value->bits) << value->offset;
    }
    for (size_t node = 0; node < problem->topology->nodes.count; node++) {
        Bits next = run(problem, held[node], finished, false);
        if (next != finished && !header_has_room(problem, held, next))
            return false;
    }
    return bits <= problem->header.max_bits;
}

static Bits switches_of(const Exhaustive *exhaustive, int from, int to) {
    Bits crossed = 0;
    EACH (path, exhaustive->taken[from][to])
        for (int i = 0; i < path->length; i++)
            crossed |= bit(path->nodes[i]);
    return crossed;
}

static int copies_on(const Bits *held, Bits nodes, int segment) {
    int copies = 0;
    EACH_BIT (node, nodes)
        copies += bits_has(held[node], segment);
    return copies;
}

// Added up over the pair's paths; INFINITY if the placement does not serve the pair.
static double pair_cost(const Exhaustive *exhaustive, const Bits *held, Pair pair) {
    const Segments *segments = &exhaustive->problem->segments;
    double cost = 0;
    EACH (path, exhaustive->taken[pair.from][pair.to])
        cost += path_cost(exhaustive->problem, held, path);
    if (isinf(cost))
        return INFINITY;
    Bits crossed = switches_of(exhaustive, pair.from, pair.to);
    if (is_in_traffic(exhaustive, pair.to, pair.from))
        crossed |= switches_of(exhaustive, pair.to, pair.from);
    for (int index = 0; index < (int)segments->count; index++) {
        const Segment *segment = &segments->at[index];
        Bits scope = segment->scope == SCOPE_GLOBAL ? bits_below(exhaustive->node_count) : crossed;
        if (segment->scope != SCOPE_LOCAL && copies_on(held, scope, index) != 1)
            return INFINITY;
        if (segment->first_switch_only &&
            !bits_has(segments_run(segments, held[pair.from], 0), index))
            return INFINITY;
    }
    return cost * exhaustive_path_weight(exhaustive, pair);
}

// The segments of the tenants whose traffic does not enter at the switch.
static Bits waived_at(const Problem *problem, int node) {
    Bits admitted = 0;
    EACH (tenant, problem->tenants)
        EACH (flow, tenant->traffic.flows)
            admitted |= ints_contain(&flow->from, node) ? tenant->segments : 0;
    return problem->tenants.count ? bits_below((int)problem->segments.count) & ~admitted : 0;
}

bool exhaustive_header_fits(const Problem *problem, const Bits *held) {
    EACH (flow, problem->traffic.flows)
        EACH (node, flow->from)
            if (problem->header.values.count &&
                !header_has_room(problem, held,
                                 run(problem, held[*node], waived_at(problem, *node), true)))
                return false;
    return true;
}

static double traffic_cost(const Exhaustive *exhaustive, const Bits *held) {
    double cost = 0;
    EACH (pair, exhaustive->pairs) {
        cost += pair_cost(exhaustive, held, *pair);
        if (isinf(cost))
            return INFINITY;
    }
    return exhaustive_header_fits(exhaustive->problem, held) ? cost / exhaustive_volume(exhaustive)
                                                             : INFINITY;
}

double exhaustive_cost(const Exhaustive *exhaustive, const Bits *held) {
    double cost = traffic_cost(exhaustive, held);
    for (int node = 0; node < exhaustive->node_count; node++)
        cost += switch_cost(exhaustive->problem, node, held[node]);
    return cost;
}

static double best_from(const Exhaustive *exhaustive, Bits *held, int node, double cost,
                        double best) {
    if (cost >= best)
        return best;
    if (node == exhaustive->node_count) {
        cost += traffic_cost(exhaustive, held);
        return MIN(cost, best);
    }
    for (held[node] = 0; held[node] < bit((int)exhaustive->problem->segments.count); held[node]++)
        best = best_from(exhaustive, held, node + 1,
                         cost + exhaustive->switch_costs[node][held[node]], best);
    return best;
}

double exhaustive_best_cost(const Exhaustive *exhaustive) {
    Bits held[TINY_SWITCHES] = {0};
    return best_from(exhaustive, held, 0, 0, INFINITY);
}

bool exhaustive_is_exposed(const Exhaustive *exhaustive, const Bits *held, Pair pair) {
    EACH (path, exhaustive->taken[pair.from][pair.to])
        if (isinf(finishing_hop(exhaustive->problem, held, path)))
            return true;
    return false;
}

Pairs exhaustive_pairs(const Exhaustive *exhaustive) {
    return exhaustive->pairs;
}

PathList exhaustive_pair_paths(const Exhaustive *exhaustive, Pair pair) {
    return exhaustive->taken[pair.from][pair.to];
}

double exhaustive_switch_cost(const Exhaustive *exhaustive, int node, Bits held) {
    return exhaustive->switch_costs[node][held];
}
