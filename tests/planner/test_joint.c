// Tenants, replanning, failures and best effort agree with exhaustive search, alone and together.
#include <math.h>

#include "tests/planner/oracle.h"
#include "tests/planner/random_jobs.h"

enum { SEEDS = 400, MAX_PLACEMENT_BITS = 15 };
enum { TENANTS = 1, PREVIOUS = 2, SURVIVE = 4, BEST_EFFORT = 8 };

static Bits random_nodes(const TestJob *job, Random *random) {
    Bits nodes = 1 + random_below(random, (1 << job->topology.nodes.count) - 1);
    EACH (node, job->topology.nodes)
        nodes &= node->is_passive ? ~bit((int)(node - job->topology.nodes.at)) : ~(Bits)0;
    return nodes ? nodes : bit(0);
}

static void deal_segments(Problem *problem, Random *random, int tenants) {
    Segment *segments = problem->segments.at;
    Bits all = bits_below((int)problem->segments.count);
    EACH_BIT (index, all) {
        segments[index].program = index < tenants ? index : random_below(random, tenants);
        segments[index].together = 0;
    }
    EACH_BIT (index, all)
        segments[index].after = segments_before(&problem->segments, index);
}

static void add_tenants(TestJob *job, Random *random) {
    Problem *problem = &job->problem;
    int count = MIN(2 + random_below(random, 2), (int)problem->segments.count);
    problem->header = (HeaderLimit){0};
    deal_segments(problem, random, count);
    for (int index = 0; index < count; index++) {
        Tenant tenant = {.name = "tenant", .traffic = problem->traffic};
        if (index) {
            job_flow(job, random_nodes(job, random), random_nodes(job, random));
            tenant.traffic.flows.at =
                arena_copy(test_arena, &LAST(problem->traffic.flows), sizeof(Flow));
            tenant.traffic.flows.count = 1;
            tenant.traffic.min_switches += random_below(random, 2);
        }
        EACH (segment, problem->segments)
            tenant.segments |=
                segment->program == index ? bit((int)(segment - problem->segments.at)) : 0;
        if (!random_below(random, 3))
            resources_add(test_arena, &tenant.share, "stage", 0.5);
        PUSH(test_arena, &problem->tenants, tenant);
    }
}

// One that takes the place of the problem's own limit.
static const HeaderLimit *random_layout(Problem *problem, Random *random) {
    int count = (int)problem->segments.count;
    HeaderLimit layout = {.max_bits = 99, .is_fixed = random_below(random, 8)};
    for (int values = 1 + random_below(random, 3); values; values--)
        PUSH(test_arena, &layout.values,
             (HeaderValue){.bits = 2,
                           .from_first_switch = !random_below(random, 6),
                           .writers = bit(random_below(random, count)),
                           .readers = 1 + random_below(random, (1 << count) - 1),
                           .offset = random_below(random, 5) - 2});
    problem->header = (HeaderLimit){0};
    return arena_copy(test_arena, &layout, sizeof layout);
}

// A plan for less room or for no survival, which may be far from valid, with a switch changed.
static void add_previous(TestJob *job, Random *random) {
    Problem *problem = &job->problem, earlier = *problem;
    size_t count = job->topology.nodes.count;
    earlier.survives = NULL;
    const Plan *plan = planner_solve(test_arena, &earlier, diagnostics_create(test_arena));
    Bits *held = NEW_ARRAY(test_arena, Bits, count);
    bool *is_reprogrammed = NEW_ARRAY(test_arena, bool, count);
    for (size_t node = 0; node < count; node++) {
        bool is_kept = plan && plan->held && random_below(random, 3);
        Bits half = random_next(random);
        held[node] = is_kept
                         ? plan->held[node]
                         : half & random_next(random) & bits_below((int)problem->segments.count);
        is_reprogrammed[node] = !random_below(random, 10);
    }
    Previous previous = {held, is_reprogrammed, random_below(random, 1 << problem->tenants.count),
                         NULL};
    if (!random_below(random, 2))
        previous.layout = random_layout(problem, random);
    problem->previous = arena_copy(test_arena, &previous, sizeof previous);
}

static TestJob *job_with(int features, int seed) {
    static const FailureKind kinds[] = {FAILURE_LINK, FAILURE_SWITCH};
    Random random = {random_mix(seed)};
    TestJob *job = random_job_of(seed, MAX_PLACEMENT_BITS);
    Problem *problem = &job->problem;

    if (features & TENANTS)
        add_tenants(job, &random);
    if (features & SURVIVE)
        problem->survives = &kinds[random_below(&random, 2)];
    problem->is_best_effort = features & BEST_EFFORT;
    EACH (segment, problem->segments)
        if (problem->is_best_effort && segment->scope == SCOPE_PER_PAIR &&
            !routing_is_plain_ecmp(&problem->traffic.routing))
            segment->scope = SCOPE_GLOBAL;
    if (features & PREVIOUS)
        add_previous(job, &random);
    return job;
}

static uint64_t pair_set(const Pairs *pairs) {
    uint64_t set = 0;
    EACH (pair, *pairs)
        set |= (uint64_t)1 << (pair->from * TINY_SWITCHES + pair->to);
    return set;
}

static ProgramSet tenants_to_keep(const Problem *problem, const Oracle *oracle,
                                  const uint64_t *excused) {
    ProgramSet kept = 0;
    EACH_BIT (tenant, problem->previous ? problem->previous->unchanged : 0)
        if (isfinite(oracle_best(oracle, kept | 1 << tenant, excused).cost))
            kept |= 1 << tenant;
    return kept;
}

// That of the plans which keep the layout or, if there are none, of plans that change every switch.
static const Oracle *oracle_for_layout(const Problem *asked, ProgramSet kept,
                                       const uint64_t *excused) {
    Problem *problem = arena_copy(test_arena, asked, sizeof *asked);
    problem->header = *asked->previous->layout;
    const Oracle *oracle = oracle_create(test_arena, problem);
    if (problem->header.is_fixed && isfinite(oracle_best(oracle, kept, excused).cost))
        return oracle;
    bool *is_switch = NEW_ARRAY(test_arena, bool, asked->topology->nodes.count);
    for (size_t node = 0; node < asked->topology->nodes.count; node++)
        is_switch[node] = !asked->topology->nodes.at[node].is_passive;
    Previous previous = {.held = asked->previous->held, .is_reprogrammed = is_switch};
    problem->previous = arena_copy(test_arena, &previous, sizeof previous);
    problem->header = asked->header;
    return oracle_create(test_arena, problem);
}

static void check_exposed(const TestJob *job, const Oracle *oracle, const Plan *plan) {
    uint64_t all = 0;
    for (int tenant = 0; tenant < (int)job->problem.tenants.count; tenant++) {
        Pairs exposed = {0};
        for (int from = 0; from < (int)job->topology.nodes.count; from++)
            for (int to = 0; to < (int)job->topology.nodes.count; to++)
                if (!job->topology.nodes.at[from].is_passive && job_is_exit(job, to) &&
                    oracle_is_exposed(oracle, plan->held, tenant, (Pair){from, to}))
                    PUSH(test_arena, &exposed, (Pair){from, to});
        assert_int_equal(pair_set(&plan->exposed_of[tenant].listed), pair_set(&exposed));
        all |= pair_set(&exposed);
    }
    assert_true(!job->problem.tenants.count || pair_set(&plan->exposed.listed) == all);
}

// Returns whether there is a plan.
static bool check_job(const TestJob *job, const Oracle *oracle, int seed) {
    const Problem *problem = &job->problem;
    const Plan *plan = job_plan(job);
    uint64_t excused[MAX_PROGRAMS];
    for (int tenant = 0; tenant < MAX_PROGRAMS; tenant++)
        excused[tenant] = plan->held ? pair_set(&plan->uncovered[tenant]) : 0;
    double lost = problem->is_best_effort ? oracle_least_lost(oracle) : 0;
    ProgramSet kept = tenants_to_keep(problem, oracle, excused);
    if (problem->previous && problem->previous->layout)
        oracle = oracle_for_layout(problem, kept, excused);
    Verdict best = oracle_best(oracle, kept, excused);
    bool has_plan = problem->is_best_effort ? lost < oracle_demand(oracle) : isfinite(best.cost);
    if (plan->status != (has_plan ? PLAN_OPTIMAL : PLAN_INFEASIBLE))
        fail_msg("seed %d: status %d, but the best cost is %g", seed, plan->status, best.cost);
    if (!has_plan)
        return false;
    Verdict own = oracle_judge(oracle, plan->held, excused);
    if (own.lost_demand != lost || own.reprogrammed != best.reprogrammed || plan->kept != kept ||
        plan->lower_bound > best.cost * (1 + 1e-8) ||
        plan->lower_bound < plan->cost * (1 - problem->gap))
        fail_msg(
            "seed %d: loses %g, not %g; keeps %d, not %d; reprograms %d, not %d; costs %g, not %g",
            seed, own.lost_demand, lost, plan->kept, kept, own.reprogrammed, best.reprogrammed,
            plan->cost, best.cost);
    assert_close(plan->cost, own.cost);
    assert_int_equal(plan->reprogrammed, own.reprogrammed);
    assert_int_equal(plan->least_reprogrammed, own.reprogrammed);
    assert_memory_equal(own.uncovered, excused, sizeof excused);
    if (problem->is_best_effort)
        assert_close(plan->covered, 1 - lost / oracle_demand(oracle));
    check_exposed(job, oracle, plan);
    return true;
}

// Each job has the features, and those of `perhaps` that its seed picks.
static void check_jobs(int features, int perhaps) {
    int planned = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        TestJob *job = job_with(features | (perhaps & seed / 2), seed);
        const Oracle *oracle = oracle_create(test_arena, &job->problem);
        if (oracle)
            planned += check_job(job, oracle, seed);
        else
            assert_null(planner_solve(test_arena, &job->problem, diagnostics_create(test_arena)));
    }
    assert_true(planned > SEEDS / 8);
}

TEST(tenants_share_the_switches_at_the_least_cost) {
    check_jobs(TENANTS, 0);
}

TEST(a_replan_reprograms_the_fewest_switches_and_then_costs_least) {
    check_jobs(PREVIOUS, TENANTS);
}

TEST(a_plan_that_survives_covers_every_rerouted_network) {
    check_jobs(SURVIVE, TENANTS | PREVIOUS);
}

TEST(best_effort_covers_the_most_demand) {
    check_jobs(BEST_EFFORT, TENANTS | PREVIOUS | SURVIVE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(tenants_share_the_switches_at_the_least_cost),
        CASE(a_replan_reprograms_the_fewest_switches_and_then_costs_least),
        CASE(a_plan_that_survives_covers_every_rerouted_network),
        CASE(best_effort_covers_the_most_demand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
