// Frontiers of random problems, against those of all their placements.
#include <math.h>

#include "planner/frontier.h"
#include "tests/planner/oracle.h"
#include "tests/planner/random_jobs.h"
#include "tests/planner/two_tenants.h"

// The random problems' amounts are in halves.
enum { JOBS = 400, MOST_HALVES = 256 };

typedef struct {
    const Problem *problem;
    const Exhaustive *exhaustive;
    const Oracle *oracle; // in its place, for tenants and failures
    Bits held[TINY_SWITCHES];
    double fewest_hops[MOST_HALVES]; // by resource units
} Listing;

static double hops_of(const Listing *listing, const Bits *held) {
    static const uint64_t none_excused[MAX_PROGRAMS];
    if (!listing->oracle)
        return exhaustive_cost(listing->exhaustive, held);
    Verdict verdict = oracle_judge(listing->oracle, held, none_excused);
    return verdict.fits ? verdict.cost : INFINITY;
}

// Negative if they do not fit.
static double units_on(const Problem *problem, int node, Bits held) {
    double stages = 0, memory = 0;
    EACH_BIT (index, held) {
        stages += resources_amount(&problem->segments.at[index].needs, "stage");
        memory += resources_amount(&problem->segments.at[index].needs, "memory");
    }
    bool fits = stages <= resources_amount(&problem->capacity[node], "stage") &&
                memory <= resources_amount(&problem->capacity[node], "memory");
    return fits ? stages + memory : -1;
}

static void list_placements(Listing *listing, int node, double units) {
    const Problem *problem = listing->problem;
    if (node == (int)problem->topology->nodes.count) {
        double *fewest = &listing->fewest_hops[(int)(2 * units)];
        *fewest = fmin(*fewest, hops_of(listing, listing->held));
        return;
    }
    for (Bits held = 0; held < bit((int)problem->segments.count); held++) {
        listing->held[node] = held;
        if (units_on(problem, node, held) >= 0)
            list_placements(listing, node + 1, units + units_on(problem, node, held));
    }
}

// Those that lie above the line between their neighbours, which no weights give.
static int count_hollows(const Frontier *frontier) {
    int count = 0;
    for (size_t i = 2; i < frontier->plans.count; i++) {
        const Plan *a = frontier->plans.at[i - 2], *b = frontier->plans.at[i - 1],
                   *c = frontier->plans.at[i];
        double along =
            (b->resource_units - a->resource_units) / (c->resource_units - a->resource_units);
        count += b->mean_hops > a->mean_hops + along * (c->mean_hops - a->mean_hops) + 1e-6;
    }
    return count;
}

static int compare_with_listing(Problem *problem) {
    problem->weights = (Weights){.hops = 1};
    problem->gap = 0;
    problem->deadline = clock_seconds() + 3600;
    Listing listing = {.problem = problem, .exhaustive = exhaustive_create(test_arena, problem)};
    bool is_plain = !problem->tenants.count && !problem->survives;
    listing.oracle = is_plain ? NULL : oracle_create(test_arena, problem);
    if (is_plain ? !(exhaustive_volume(listing.exhaustive) > 0) : !listing.oracle)
        return 0;
    for (int halves = 0; halves < MOST_HALVES; halves++)
        listing.fewest_hops[halves] = INFINITY;
    list_placements(&listing, 0, 0);
    const Frontier *frontier = frontier_find(test_arena, problem, MOST_HALVES, test_diagnostics);
    assert_succeeds(frontier);
    assert_true(frontier->is_complete);
    size_t next = 0;
    double fewest = INFINITY;
    for (int halves = 0; halves < MOST_HALVES; halves++) {
        if (listing.fewest_hops[halves] >= fewest - 1e-9)
            continue;
        fewest = listing.fewest_hops[halves];
        assert_true(next < frontier->plans.count);
        const Plan *plan = frontier->plans.at[next++];
        assert_close(plan->resource_units, halves / 2.0);
        assert_close(plan->mean_hops, fewest);
        assert_close(hops_of(&listing, plan->held), fewest);
    }
    assert_int_equal(next, frontier->plans.count);
    return count_hollows(frontier);
}

TEST(the_frontier_is_that_of_all_placements) {
    int hollows = 0;
    for (int seed = 0; seed < JOBS; seed++) {
        hollows += compare_with_listing(&random_job(seed)->problem);
        hollows += seed % 4 ? 0 : compare_with_listing(&random_fabric(seed)->problem);
    }
    assert_true(hollows >= 5);
}

TEST(tenants_and_failures_bound_the_frontier_too) {
    static const FailureKind link = FAILURE_LINK;
    int hollows = 0;
    for (int seed = 0; seed < JOBS / 4; seed++) {
        Problem *problem = &(seed % 3 ? random_job_of(seed, 14) : random_fabric(seed))->problem;
        problem->header = (HeaderLimit){0};
        if (seed % 2 && problem->segments.count > 1)
            split_between_two_tenants(problem);
        else
            problem->survives = &link;
        hollows += compare_with_listing(problem);
    }
    assert_true(hollows >= 1);
}

// Each of five leaves may run the segment itself, or leave it to the hub.
TEST(a_frontier_that_is_cut_short_keeps_its_ends) {
    TestJob *job = job_with_switches(6, 1);
    for (int leaf = 1; leaf < 6; leaf++)
        job_link(job, 0, leaf, 1);
    job_flow(job, bits_below(6) & ~bit(0), bit(0));
    job_segment(job, 1, 0);
    job->problem.deadline = clock_seconds() + 3600;
    const Frontier *frontier = frontier_find(test_arena, &job->problem, 3, test_diagnostics);
    assert_succeeds(frontier);
    assert_false(frontier->is_complete);
    assert_int_equal(frontier->plans.count, 3);
    assert_close(frontier->plans.at[0]->resource_units, 1);
    assert_close(LAST(frontier->plans)->mean_hops, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_frontier_is_that_of_all_placements),
        CASE(tenants_and_failures_bound_the_frontier_too),
        CASE(a_frontier_that_is_cut_short_keeps_its_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
