#include "planner/exposure.h"

#include "planner/survey.h"
#include "topologies/adjacency.h"
#include "topologies/gateways.h"

// A set of the sources that are searched from at once.
typedef uint64_t Lanes;
enum { LANES = 64 };

typedef struct {
    Arena *arena, *scratch;
    const Problem *problem;
    const Bits *held, *wanted; // by node; the second is of the packets that enter there
    PairList *exposed;
    Ints sources, exits; // ascending; no source holds all that it wants
    Bits roaming;
    // For one source at a time.
    bool *is_exit;
    VEC(Bits) finished; // by step: on leaving it, by every path
    Ints unfinished_exits;
} Exposure;

static Ints switches_with_hosts(Arena *arena, const Problem *problem) {
    Ints exits = {0};
    for (int node = 0; node < (int)problem->topology->nodes.count; node++)
        if (problem->topology->nodes.at[node].has_hosts &&
            !problem->topology->nodes.at[node].is_passive)
            PUSH(arena, &exits, node);
    return exits.count ? exits : traffic_ends(arena, &problem->traffic);
}

static Ints list_exits(Arena *arena, const Problem *problem) {
    const Topology *topology = problem->topology;
    Ints exits = switches_with_hosts(arena, problem);
    const bool *gateways = gateways_find(arena, topology);
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++)
            if (gateways[link->ends[!end]] && !topology->nodes.at[link->ends[end]].is_passive)
                PUSH(arena, &exits, link->ends[end]);
    ints_sort_unique(&exits);
    return exits;
}

static bool has_enough(const Exposure *exposure) {
    PairList *exposed = exposure->exposed;
    const Problem *problem = exposure->problem;
    // Other routings list each pair's paths, which is too slow for the sake of a count.
    exposed->is_partial =
        (exposed->count >= MAX_LISTED_PAIRS && problem->traffic.routing.kind != ROUTING_ECMP) ||
        (exposed->count && clock_seconds() > problem->deadline);
    return exposed->is_partial;
}

// Returns whether some path leaves the step unfinished.
static bool follow_step(void *context, const PathGraph *graph, int step) {
    Exposure *exposure = context;
    int node = graph->order[step];
    Bits finished = step ? ~(Bits)0 : ~exposure->wanted[node];
    Ints before = path_graph_before(graph, step);
    EACH (earlier, before)
        finished &= exposure->finished.at[*earlier];
    Bits held = exposure->held[node] & (step ? exposure->roaming : ~(Bits)0);
    if (held & ~finished)
        finished = segments_run(&exposure->problem->segments, held, finished);
    exposure->finished.count = step;
    PUSH(exposure->scratch, &exposure->finished, finished);
    if (finished != ~(Bits)0 && exposure->is_exit[node] && graph->position[node] == step)
        PUSH(exposure->scratch, &exposure->unfinished_exits, node);
    return finished != ~(Bits)0;
}

static bool follow_source(Exposure *exposure, Routes *routes, Router *router, int source) {
    exposure->unfinished_exits.count = 0;
    if (router) {
        router_search_spreading(router, source, follow_step, exposure);
    } else {
        const InOutPaths *paths = routes_from(routes, source);
        if (!paths)
            return false;
        for (int step = 0; step < paths->graph.count; step++)
            follow_step(exposure, &paths->graph, step);
    }
    ints_sort_unique(&exposure->unfinished_exits);
    EACH (node, exposure->unfinished_exits)
        pair_list_add(exposure->arena, exposure->exposed, (Pair){source, *node});
    return true;
}

static bool must_stop(void *exposure) {
    return has_enough(exposure);
}

static bool follow_each_source(Exposure *exposure) {
    const Topology *topology = exposure->problem->topology;
    Traffic traffic = {.routing = exposure->problem->traffic.routing};
    PUSH(exposure->scratch, &traffic.flows,
         (Flow){.from = exposure->sources, .to = exposure->exits});
    // Cheapest paths need following only as far as they are unfinished.
    Router *router =
        routing_is_plain_ecmp(&traffic.routing) ? router_create(exposure->scratch, topology) : NULL;
    Routes *routes = router ? NULL : routes_create(exposure->scratch, topology, &traffic);
    if (routes)
        routes_set_poll(routes, (RoutingPoll){must_stop, exposure});
    exposure->is_exit = NEW_ARRAY(exposure->scratch, bool, topology->nodes.count);
    EACH (node, exposure->exits)
        exposure->is_exit[*node] = true;
    for (size_t i = 0; i < exposure->sources.count && !has_enough(exposure); i++)
        if (!follow_source(exposure, routes, router, exposure->sources.at[i]))
            return has_enough(exposure);
    return true;
}

// Where all links cost the same, one breadth-first search serves many sources, a bit for each.
typedef struct {
    Lanes seen, current, next; // it has been reached; in this level; in the next
    Lanes unfinished;
} Visit;

typedef struct {
    Exposure *exposure;
    Adjacency links;
    int segment_count;
    Visit *visits; // by node
    Lanes *lacks;  // [node * segment_count + segment]: some path leaves the node without it
    Ints level, next_level;
} Wave;

static void run_switch(Wave *wave, int node, Bits held) {
    const Segment *segments = wave->exposure->problem->segments.at;
    Lanes *lacks = &wave->lacks[(size_t)node * wave->segment_count];
    Visit *visit = &wave->visits[node];
    for (bool changed = held; changed;) {
        changed = false;
        EACH_BIT (index, held) {
            Lanes waiting = ~visit->next;
            EACH_BIT (earlier, segments[index].after)
                waiting |= lacks[earlier];
            changed |= (lacks[index] & ~waiting) != 0;
            lacks[index] &= waiting;
        }
    }
    for (int index = 0; index < wave->segment_count; index++)
        visit->unfinished |= lacks[index];
    visit->seen |= visit->current = visit->next;
    visit->next = 0;
}

static void spread_from(Wave *wave, int node) {
    Visit here = wave->visits[node];
    size_t width = wave->segment_count;
    EACH_ARC (arc, &wave->links, node) {
        int neighbour = wave->links.neighbour[arc];
        Visit *there = &wave->visits[neighbour];
        Lanes fresh = here.current & ~there->seen;
        if (!fresh)
            continue;
        if (!there->next)
            PUSH(wave->exposure->scratch, &wave->next_level, neighbour);
        there->next |= fresh;
        for (size_t index = 0; fresh & here.unfinished && index < width; index++)
            wave->lacks[neighbour * width + index] |= fresh & wave->lacks[node * width + index];
    }
}

static void flood(Wave *wave, const int *sources, int count) {
    size_t node_count = wave->links.node_count;
    memset(wave->visits, 0, node_count * sizeof(Visit));
    memset(wave->lacks, 0, node_count * wave->segment_count * sizeof(Lanes));
    wave->next_level.count = 0;
    for (int lane = 0; lane < count; lane++) {
        Lanes own = wave->visits[sources[lane]].next = (Lanes)1 << lane;
        EACH_BIT (index, wave->exposure->wanted[sources[lane]])
            wave->lacks[(size_t)sources[lane] * wave->segment_count + index] = own;
        PUSH(wave->exposure->scratch, &wave->next_level, sources[lane]);
    }
    for (Bits runnable = ~(Bits)0;; runnable = wave->exposure->roaming) {
        Ints level = wave->next_level;
        wave->next_level = (Ints){wave->level.at, 0, wave->level.capacity};
        wave->level = level;
        Lanes unfinished = 0;
        EACH (node, level) {
            run_switch(wave, *node, wave->exposure->held[*node] & runnable);
            unfinished |= wave->visits[*node].current & wave->visits[*node].unfinished;
        }
        if (!unfinished)
            return;
        EACH (node, level)
            spread_from(wave, *node);
    }
}

static void collect_pairs(const Wave *wave, const int *sources, int count) {
    const Exposure *exposure = wave->exposure;
    PairList *exposed = exposure->exposed;
    size_t total = exposed->count;
    EACH (node, exposure->exits)
        total += __builtin_popcountll(wave->visits[*node].unfinished);
    for (int lane = 0; lane < count && exposed->count < MIN(total, MAX_LISTED_PAIRS); lane++)
        EACH (node, exposure->exits)
            if (wave->visits[*node].unfinished >> lane & 1)
                pair_list_add(exposure->arena, exposed, (Pair){sources[lane], *node});
    exposed->count = total;
}

static void follow_in_waves(Exposure *exposure) {
    Arena *scratch = exposure->scratch;
    size_t node_count = exposure->problem->topology->nodes.count;
    size_t segment_count = exposure->problem->segments.count;
    Wave wave = {.exposure = exposure,
                 .links = adjacency_create(scratch, exposure->problem->topology),
                 .segment_count = (int)segment_count,
                 .visits = NEW_ARRAY(scratch, Visit, node_count),
                 .lacks = NEW_ARRAY(scratch, Lanes, node_count * segment_count)};
    const Ints *sources = &exposure->sources;
    for (size_t first = 0; first < sources->count && !has_enough(exposure); first += LANES) {
        int count = (int)MIN(sources->count - first, LANES);
        flood(&wave, sources->at + first, count);
        collect_pairs(&wave, sources->at + first, count);
    }
}

static bool suits_waves(const Problem *problem) {
    EACH (link, problem->topology->links)
        if (link->cost != problem->topology->links.at[0].cost || link->reverse_cost)
            return false;
    return routing_is_plain_ecmp(&problem->traffic.routing);
}

static bool find_for(Arena *arena, const Problem *problem, const Bits *held, ProgramSet tenants,
                     PairList *exposed) {
    Arena *scratch = arena_child(arena);
    Exposure exposure = {.arena = arena,
                         .scratch = scratch,
                         .problem = problem,
                         .held = held,
                         .wanted = problem_wanted(scratch, problem, tenants),
                         .exposed = exposed,
                         .exits = list_exits(scratch, problem),
                         .roaming = ~problem_tied_segments(problem)};
    for (int node = 0; node < (int)problem->topology->nodes.count; node++)
        if (!bits_include(held[node], exposure.wanted[node]))
            PUSH(scratch, &exposure.sources, node);
    bool is_listed = true;
    if (suits_waves(problem))
        follow_in_waves(&exposure);
    else
        is_listed = follow_each_source(&exposure);
    arena_destroy(scratch);
    return is_listed;
}

bool exposure_find(Arena *arena, const Problem *problem, Plan *plan) {
    int count = (int)problem->tenants.count;
    if (!find_for(arena, problem, plan->held, ALL_TENANTS, &plan->exposed))
        return false;
    if (count < 2)
        plan->exposed_of[0] = plan->exposed;
    for (int tenant = 0; count > 1 && plan->exposed.count && tenant < count; tenant++)
        if (!find_for(arena, problem, plan->held, 1 << tenant, &plan->exposed_of[tenant]))
            return false;
    return true;
}

double exposure_estimate_seconds(const Problem *problem, const bool *is_ingress) {
    static const double SECONDS_PER_LINK = 8e-8;
    double searches = 0;
    for (size_t node = 0; node < problem->topology->nodes.count; node++)
        searches += is_ingress[node];
    if (suits_waves(problem))
        searches *= (1 + (double)problem->segments.count / 16) / LANES;
    if (problem->tenants.count > 1)
        searches *= 1 + (double)problem->tenants.count;
    return SECONDS_PER_LINK * searches * (double)problem->topology->links.count;
}
