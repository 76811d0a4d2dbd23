#include "tests/planner/random_jobs.h"

#include "tests/planner/exhaustive.h"

enum { MAX_PLACEMENT_BITS = 18 };

static bool one_in(Random *random, int odds) {
    return random_below(random, odds) == 0;
}

static double random_weight(Random *random) {
    static const double weights[] = {0, 0.25, 1, 1, 3, 40, 5000};
    return weights[random_below(random, COUNT_OF(weights))];
}

static void add_network(TestJob *job, Random *random) {
    int count = (int)job->topology.nodes.count;
    bool has_costs = one_in(random, 2), has_hosts = one_in(random, 3);
    for (int node = 0; node < count; node++) {
        resources_add(test_arena, &job->capacity[node], "stage", random_below(random, 8) / 2.0);
        resources_add(test_arena, &job->capacity[node], "memory", 1 + random_below(random, 4));
        job->topology.nodes.at[node].has_hosts = has_hosts && (!node || one_in(random, 2));
        for (int links = node && !one_in(random, 20) ? 1 + random_below(random, 2) : 0; links;
             links--)
            job_link(job, node, MAX(0, node - 1) - random_below(random, MIN(node, 3)),
                     has_costs ? 1 + random_below(random, 3) / 2.0 : 1);
    }
    for (int flows = 1 + random_below(random, 2); flows; flows--) {
        Bits from = 1 + random_below(random, (1 << count) - 1);
        job_flow(job, from, 1 + random_below(random, (1 << count) - 1));
    }
    job->problem.traffic.min_switches = 1 + random_below(random, 3);
}

// Dependencies follow a shuffled order, not the order of ids.
static void add_program(TestJob *job, Random *random, int count) {
    for (int index = 0; index < count; index++)
        job_segment(job, random_below(random, 6) / 2.0, 0);
    Segment *segments = job->problem.segments.at;
    Bits earlier = 0;
    for (int previous = -1; earlier != bits_below(count);) {
        int index = random_below(random, count);
        if (bits_has(earlier, index))
            continue;
        Segment *segment = &segments[index];
        if (one_in(random, 2))
            resources_add(test_arena, &segment->needs, "memory", random_below(random, 3));
        segment->after = earlier & random_next(random);
        segment->scope = one_in(random, 5) ? 1 + random_below(random, 2) : SCOPE_LOCAL;
        segment->first_switch_only = one_in(random, 10);
        if (previous >= 0 && !segments[previous].together && one_in(random, 8)) {
            segment->after = segments[previous].after | (segment->after & bit(previous));
            segment->scope = segments[previous].scope;
            segment->together = bit(previous);
            segments[previous].together = bit(index);
        }
        earlier |= bit(index);
        previous = index;
    }
}

static TestJob *plain_job(Random *random, int placement_bits) {
    int switches = 3 + random_below(random, TINY_SWITCHES - 2);
    TestJob *job = job_with_switches(switches, 1);
    add_network(job, random);
    int segments = placement_bits / switches - one_in(random, 3);
    add_program(job, random, segments);
    job->problem.weights.copies = random_weight(random);
    job->problem.weights.resources = random_weight(random);
    job->problem.weights.hops = random_weight(random);
    job->problem.gap = one_in(random, 5) ? 0.2 : 0;
    return job;
}

static int random_node(const TestJob *job, Random *random) {
    return random_below(random, (int)job->topology.nodes.count);
}

// A passive node is no end of traffic.
static void make_one_passive(TestJob *job, Random *random) {
    int node = 1 + random_below(random, (int)job->topology.nodes.count - 1);
    job->topology.nodes.at[node] = (Node){.id = "junction", .is_passive = true};
    EACH (flow, job->problem.traffic.flows) {
        Ints *sides[] = {&flow->from, &flow->to};
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            EACH (end, *sides[i])
                *end = *end == node ? 0 : *end;
            ints_sort_unique(sides[i]);
        }
    }
}

// The planner takes listed paths as they are, so these need follow no links.
static void list_path(TestJob *job, Random *random) {
    Ints path = {0};
    for (int tries = 2 + random_below(random, 4); tries; tries--)
        ints_add(test_arena, &path, random_node(job, random));
    if (!path.count || job->topology.nodes.at[path.at[0]].is_passive ||
        job->topology.nodes.at[LAST(path)].is_passive)
        return;
    PUSH(test_arena, &job->problem.traffic.routing.listed, path);
    job_flow(job, bit(path.at[0]), bit(LAST(path)));
}

static void add_routing(TestJob *job, Random *random) {
    Routing *routing = &job->problem.traffic.routing;
    if (one_in(random, 4))
        make_one_passive(job, random);
    routing->kind = one_in(random, 2) ? ROUTING_ECMP : 1 + random_below(random, 2);
    routing->limit = (routing->kind == ROUTING_HOP_LIMIT ? 2 : 1) + random_below(random, 3);
    bool is_uneven = one_in(random, 4);
    EACH (link, job->topology.links) {
        if (routing->kind == ROUTING_K_SHORTEST)
            link->cost += 1.0 / (4 << (link - job->topology.links.at));
        if (is_uneven && one_in(random, 2))
            link->reverse_cost = link->cost + 1 + random_below(random, 2);
    }
    for (int paths = one_in(random, 3) ? 4 : 0; paths; paths--)
        list_path(job, random);
    EACH (flow, job->problem.traffic.flows) {
        flow->has_demand = one_in(random, 4);
        flow->demand = random_weight(random);
    }
}

static void limit_header(TestJob *job, Random *random) {
    int count = (int)job->problem.segments.count;
    for (int values = 1 + random_below(random, 3); values; values--)
        PUSH(test_arena, &job->problem.header.values,
             (HeaderValue){.bits = 1 + random_below(random, 3),
                           .from_first_switch = one_in(random, 4),
                           .writers = bit(random_below(random, count)),
                           .readers = 1 + random_below(random, (1 << count) - 1)});
    job->problem.header.max_bits = random_below(random, 4);
}

static void add_rules(TestJob *job, Random *random) {
    Problem *problem = &job->problem;
    size_t nodes = job->topology.nodes.count, segments = problem->segments.count;
    Bits *barred = NEW_ARRAY(test_arena, Bits, nodes);
    double *latency = NEW_ARRAY(test_arena, double, nodes *segments);
    for (size_t i = 0; i < nodes * segments; i++) {
        barred[i / segments] |= one_in(random, 6) ? bit((int)(i % segments)) : 0;
        latency[i] = random_below(random, 10) / 2.0;
    }
    // More rules need more room, or few problems would have a plan.
    for (size_t node = 0; node < nodes; node++)
        EACH (resource, job->capacity[node])
            resource->amount += 2;
    problem->barred = one_in(random, 3) ? barred : NULL;
    problem->latency = one_in(random, 3) ? latency : NULL;
    problem->weights.latency = random_weight(random);
    problem->max_hops = one_in(random, 3) ? 1 + random_below(random, 3) : 0;
    if (one_in(random, 3))
        limit_header(job, random);
}

TestJob *random_job(int seed) {
    return random_job_of(seed, MAX_PLACEMENT_BITS);
}

TestJob *random_job_of(int seed, int placement_bits) {
    Random random = {seed};
    TestJob *job = plain_job(&random, placement_bits);
    if (seed % 2) {
        add_routing(job, &random);
        add_rules(job, &random);
    }
    return job;
}

TestJob *random_fabric(int seed) {
    Random random = {seed};
    int inner = 1 + random_below(&random, 3);
    TestJob *job = job_with_switches(TINY_SWITCHES, 1);
    for (int node = 0; node < TINY_SWITCHES; node++) {
        job->capacity[node].at[0].amount += random_below(&random, 3);
        for (int other = 0; other < MIN(node, inner); other++)
            if (!one_in(&random, 4))
                job_link(job, node, other, 1);
    }
    Bits leaves = bits_below(TINY_SWITCHES) & ~bits_below(inner);
    job_flow(job, leaves & ~bit(random_node(job, &random)), leaves);
    job_segment(job, 1, 0);
    job_segment(job, 1, random_below(&random, 2));
    job->problem.traffic.min_switches = 2 + one_in(&random, 5) * 2;
    job->problem.weights.hops = random_weight(&random);
    return job;
}
