// On small random problems, the planner and its check agree with exhaustive search.
#include <math.h>

#include "planner/recheck.h"
#include "tests/planner/exhaustive.h"
#include "tests/planner/jobs.h"

enum { SEEDS = 1500, MAX_PLACEMENT_BITS = 18 };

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

static TestJob *random_job(Random *random) {
    int switches = 3 + random_below(random, TINY_SWITCHES - 2);
    TestJob *job = job_with_switches(switches, 1);
    add_network(job, random);
    int segments = MAX_PLACEMENT_BITS / switches - one_in(random, 3);
    add_program(job, random, segments);
    job->problem.weights.copies = random_weight(random);
    job->problem.weights.resources = random_weight(random);
    job->problem.weights.hops = random_weight(random);
    job->problem.gap = one_in(random, 5) ? 0.2 : 0;
    return job;
}

static bool is_exit(const TestJob *job, int node) {
    if (job->topology.nodes.at[0].has_hosts)
        return job->topology.nodes.at[node].has_hosts;
    EACH (flow, job->problem.traffic.flows)
        if (ints_contain(&flow->from, node) || ints_contain(&flow->to, node))
            return true;
    return false;
}

static void check_exposed(const TestJob *job, const Exhaustive *exhaustive, const Plan *plan) {
    size_t count = 0;
    for (int from = 0; from < (int)job->topology.nodes.count; from++)
        for (int to = 0; to < (int)job->topology.nodes.count; to++) {
            Pair pair = {from, to};
            if (!plan->is_ingress[from] || !is_exit(job, to) ||
                !exhaustive_is_exposed(exhaustive, plan->held, pair))
                continue;
            assert_true(count < plan->exposed.listed.count);
            assert_memory_equal(&plan->exposed.listed.at[count++], &pair, sizeof pair);
        }
    assert_int_equal(plan->exposed.count, count);
}

// The check accepts a plan with one copy added or removed exactly when that plan is valid.
static void check_neighbours(const TestJob *job, const Exhaustive *exhaustive, const Plan *plan) {
    size_t count = job->topology.nodes.count;
    for (size_t node = 0; node < count; node++)
        for (int segment = 0; segment < (int)job->problem.segments.count; segment++) {
            Plan changed = {.held = arena_copy(test_arena, plan->held, count * sizeof(Bits))};
            changed.held[node] ^= bit(segment);
            double cost = exhaustive_cost(exhaustive, changed.held);
            const char *flaw = recheck_plan(test_arena, &job->problem, &changed);
            assert_int_equal(flaw == NULL, isfinite(cost) != 0);
            if (!flaw)
                assert_close(changed.cost, cost);
        }
}

static bool check_job(const TestJob *job, const Exhaustive *exhaustive, int seed) {
    const Plan *plan = job_plan(job);
    double best = exhaustive_best_cost(exhaustive);
    assert_int_equal(plan->paths, exhaustive_paths(exhaustive));
    if (plan->status != (isinf(best) ? PLAN_INFEASIBLE : PLAN_OPTIMAL))
        fail_msg("seed %d: status %d, but the best cost is %g", seed, plan->status, best);
    if (isinf(best))
        return false;
    if (plan->lower_bound > best * (1 + 1e-8) ||
        plan->lower_bound < plan->cost * (1 - job->problem.gap))
        fail_msg("seed %d: cost %.12g and bound %.12g, but the best cost is %.12g", seed,
                 plan->cost, plan->lower_bound, best);
    assert_close(plan->cost, exhaustive_cost(exhaustive, plan->held));
    check_exposed(job, exhaustive, plan);
    check_neighbours(job, exhaustive, plan);
    return true;
}

TEST(cost_and_feasibility_equal_exhaustive_search) {
    int feasible = 0, infeasible = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Random random = {seed};
        TestJob *job = random_job(&random);
        Exhaustive *exhaustive = exhaustive_create(test_arena, &job->problem);
        if (!exhaustive_paths(exhaustive))
            assert_null(planner_solve(test_arena, &job->problem, diagnostics_create(test_arena)));
        else if (check_job(job, exhaustive, seed))
            feasible++;
        else
            infeasible++;
    }
    assert_true(feasible > SEEDS / 5 && infeasible > SEEDS / 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(cost_and_feasibility_equal_exhaustive_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
