#include "tests/planner/oracle.h"

#include <math.h>

// One pair of one tenant, in the whole network or after one failure.
typedef struct {
    int tenant, failure;
    Pair pair;
    PathList paths;
    double weight, demand;
    Bits crossed; // switches
    Bits needed;  // the segments that the tenant's own wait for, and those
} Errand;

struct Oracle {
    const Problem *problem;
    Tenants tenants;
    int node_count;
    const Exhaustive *whole;
    Bits admitted[TINY_SWITCHES]; // segments
    VEC(Errand) errands;
    double demand;
};

static uint64_t pair_bit(Pair pair) {
    return (uint64_t)1 << (pair.from * TINY_SWITCHES + pair.to);
}

static double pair_demand(const Traffic *traffic, Pair pair) {
    double demand = 1;
    EACH (flow, traffic->flows)
        if (flow->has_demand && ints_contain(&flow->from, pair.from) &&
            ints_contain(&flow->to, pair.to))
            demand = flow->demand;
    return demand;
}

static void add_errands(Arena *arena, Oracle *oracle, const Problem *part, int tenant,
                        int failure) {
    const Exhaustive *exhaustive = exhaustive_create(arena, part);
    Pairs pairs = exhaustive_pairs(exhaustive);
    EACH (pair, pairs) {
        Errand errand = {.tenant = tenant,
                         .failure = failure,
                         .pair = *pair,
                         .paths = exhaustive_pair_paths(exhaustive, *pair),
                         .weight = failure ? 0 : exhaustive_path_weight(exhaustive, *pair),
                         .demand = failure ? 0 : pair_demand(&part->traffic, *pair)};
        EACH (path, errand.paths)
            for (int i = 0; i < path->length; i++)
                errand.crossed |= bit(path->nodes[i]);
        EACH_BIT (index, oracle->tenants.at[tenant].segments)
            errand.needed |= bit(index) | segments_before(&part->segments, index);
        errand.needed &= oracle->admitted[pair->from];
        PUSH(arena, &oracle->errands, errand);
    }
}

static void add_failures(Arena *arena, Oracle *oracle, Problem part, int tenant) {
    const Problem *problem = oracle->problem;
    FailureList failures = failures_list(arena, problem->topology, *problem->survives);
    EACH (failure, failures) {
        const Remains *remains =
            remains_after(arena, problem->topology, &oracle->tenants.at[tenant].traffic,
                          (FailureList){failure, 1, 1});
        part.topology = &remains->topology;
        part.traffic = remains->traffic;
        add_errands(arena, oracle, &part, tenant, 1 + (int)(failure - failures.at));
    }
}

static double demand_of(const Oracle *oracle, const uint64_t *pairs) {
    uint64_t counted[MAX_PROGRAMS] = {0};
    double demand = 0;
    EACH (errand, oracle->errands) {
        demand += pairs[errand->tenant] & ~counted[errand->tenant] & pair_bit(errand->pair)
                      ? errand->demand
                      : 0;
        counted[errand->tenant] |= pair_bit(errand->pair);
    }
    return demand;
}

Oracle *oracle_create(Arena *arena, const Problem *problem) {
    Oracle *oracle = NEW(arena, Oracle);
    *oracle = (Oracle){.problem = problem,
                       .tenants = problem->tenants,
                       .node_count = (int)problem->topology->nodes.count,
                       .whole = exhaustive_create(arena, problem)};
    if (!oracle->tenants.count)
        PUSH(arena, &oracle->tenants,
             (Tenant){.segments = bits_below((int)problem->segments.count),
                      .traffic = problem->traffic});
    EACH (tenant, oracle->tenants)
        EACH (flow, tenant->traffic.flows)
            EACH (node, flow->from)
                oracle->admitted[*node] |= tenant->segments;
    for (int tenant = 0; tenant < (int)oracle->tenants.count; tenant++) {
        Problem part = *problem;
        part.traffic = oracle->tenants.at[tenant].traffic;
        size_t before = oracle->errands.count;
        add_errands(arena, oracle, &part, tenant, 0);
        if (oracle->errands.count == before)
            return NULL;
        if (problem->survives)
            add_failures(arena, oracle, part, tenant);
    }
    uint64_t all[MAX_PROGRAMS];
    oracle->demand = demand_of(oracle, memset(all, 0xFF, sizeof all));
    EACH (errand, oracle->errands)
        if (errand->weight > 0)
            return oracle;
    return NULL;
}

double oracle_demand(const Oracle *oracle) {
    return oracle->demand;
}

static double finishing_hop(const Oracle *oracle, const Bits *held, int tenant, const Path *path) {
    const Problem *problem = oracle->problem;
    Bits finished = ~oracle->admitted[path->nodes[0]];
    for (int i = 0; i < path->length; i++) {
        Bits runnable = held[path->nodes[i]] & ~(i ? problem_tied_segments(problem) : 0);
        finished = segments_run(&problem->segments, runnable, finished);
        if (bits_include(finished, oracle->tenants.at[tenant].segments))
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

static bool shares_state(const Oracle *oracle, const Bits *held, const Errand *errand,
                         const uint64_t *excused) {
    EACH_BIT (index, errand->needed & problem_scoped_segments(oracle->problem, SCOPE_PER_PAIR)) {
        Bits crossed = errand->crossed;
        EACH (back, oracle->errands)
            if (back->failure == errand->failure && back->pair.from == errand->pair.to &&
                back->pair.to == errand->pair.from && bits_has(back->needed, index) &&
                !(excused[back->tenant] & pair_bit(back->pair)))
                crossed |= back->crossed;
        if (copies_on(held, crossed, index) != 1)
            return false;
    }
    return true;
}

// Added up over its paths; INFINITY if it is not served.
static double errand_cost(const Oracle *oracle, const Bits *held, const Errand *errand,
                          const uint64_t *excused) {
    const Problem *problem = oracle->problem;
    double cost = 0;
    EACH (path, errand->paths) {
        double hop = finishing_hop(oracle, held, errand->tenant, path);
        if (isinf(hop) || (problem->max_hops && hop > problem->max_hops))
            return INFINITY;
        cost += problem->weights.hops * hop;
        for (int i = 0; problem->latency && i < path->length; i++)
            EACH_BIT (index, held[path->nodes[i]])
                cost += problem->weights.latency *
                        problem->latency[path->nodes[i] * problem->segments.count + index];
    }
    return shares_state(oracle, held, errand, excused) ? cost * errand->weight : INFINITY;
}

static double holding_cost(const Oracle *oracle, int node, Bits held) {
    const Problem *problem = oracle->problem;
    EACH (tenant, oracle->tenants)
        EACH (share, tenant->share) {
            double room = share->amount * resources_amount(&problem->capacity[node], share->name);
            EACH_BIT (index, held & tenant->segments)
                room -= resources_amount(&problem->segments.at[index].needs, share->name);
            if (room < 0)
                return INFINITY;
        }
    return exhaustive_switch_cost(oracle->whole, node, held);
}

// With `is_hasty`, it stops at the first pair that is uncovered and not excused.
static Verdict judge(const Oracle *oracle, const Bits *held, const uint64_t *excused,
                     bool is_hasty) {
    const Previous *previous = oracle->problem->previous;
    Verdict verdict = {0};
    for (int node = 0; node < oracle->node_count; node++) {
        verdict.cost += holding_cost(oracle, node, held[node]);
        verdict.reprogrammed +=
            previous && (previous->is_reprogrammed[node] || previous->held[node] != held[node]);
    }
    EACH_BIT (index, problem_scoped_segments(oracle->problem, SCOPE_GLOBAL))
        if (copies_on(held, bits_below(oracle->node_count), index) > 1)
            verdict.cost = INFINITY;
    if (!exhaustive_header_fits(oracle->problem, held))
        verdict.cost = INFINITY;
    verdict.fits = isfinite(verdict.cost);
    double sum = 0, volume = 0;
    EACH (errand, oracle->errands) {
        if (!verdict.fits || (is_hasty && isinf(sum)))
            break;
        double cost = errand_cost(oracle, held, errand, excused);
        verdict.uncovered[errand->tenant] |= isinf(cost) ? pair_bit(errand->pair) : 0;
        if (excused[errand->tenant] & pair_bit(errand->pair))
            continue;
        sum += cost;
        volume += errand->weight * (double)errand->paths.count;
    }
    verdict.cost += volume > 0 ? sum / volume : sum;
    verdict.lost_demand = is_hasty ? 0 : demand_of(oracle, verdict.uncovered);
    return verdict;
}

Verdict oracle_judge(const Oracle *oracle, const Bits *held, const uint64_t *excused) {
    return judge(oracle, held, excused, false);
}

// Counts through the placements that fit each switch, from the empty one. Returns false after the
// last.
static bool next_placement(const Oracle *oracle, Bits *held) {
    for (int node = 0; node < oracle->node_count; node++) {
        while (++held[node] < bit((int)oracle->problem->segments.count))
            if (isfinite(holding_cost(oracle, node, held[node])))
                return true;
        held[node] = 0;
    }
    return false;
}

double oracle_least_lost(const Oracle *oracle) {
    Bits held[TINY_SWITCHES] = {0};
    double least = INFINITY;
    do {
        Verdict verdict = judge(oracle, held, (uint64_t[MAX_PROGRAMS]){0}, false);
        least = verdict.fits ? MIN(least, verdict.lost_demand) : least;
    } while (least > 0 && next_placement(oracle, held));
    return least;
}

static bool keeps(const Oracle *oracle, const Bits *held, ProgramSet kept) {
    EACH_BIT (tenant, kept)
        for (int node = 0; node < oracle->node_count; node++)
            if ((held[node] ^ oracle->problem->previous->held[node]) &
                oracle->tenants.at[tenant].segments)
                return false;
    return true;
}

Verdict oracle_best(const Oracle *oracle, ProgramSet kept, const uint64_t *excused) {
    Bits held[TINY_SWITCHES] = {0};
    Verdict best = {.reprogrammed = TINY_SWITCHES + 1, .cost = INFINITY};
    do {
        if (!keeps(oracle, held, kept))
            continue;
        Verdict verdict = judge(oracle, held, excused, true);
        if (isfinite(verdict.cost) &&
            (verdict.reprogrammed != best.reprogrammed ? verdict.reprogrammed < best.reprogrammed
                                                       : verdict.cost < best.cost))
            best = verdict;
    } while (next_placement(oracle, held));
    return best;
}

bool oracle_is_exposed(const Oracle *oracle, const Bits *held, int tenant, Pair pair) {
    PathList paths = exhaustive_pair_paths(oracle->whole, pair);
    EACH (path, paths)
        if (isinf(finishing_hop(oracle, held, tenant, path)))
            return true;
    return false;
}
