#include <math.h>

#include "tests/planner/jobs.h"

// 3 core switches (0-2), 6 aggregation (3-8) and 24 edge (9-32), each tier linked in full to the
// next.
#define CORE bits_below(3)
#define AGGREGATION (bits_below(9) & ~CORE)
#define EDGE (bits_below(33) & ~bits_below(9))

static TestJob *clos_job(Bits from, Bits to) {
    TestJob *job = job_with_switches(33, 5);
    EACH_BIT (middle, AGGREGATION)
        EACH_BIT (other, CORE | EDGE)
            job_link(job, middle, other, 1);
    job_flow(job, from, to);
    job_segment(job, 3, 0);
    job_segment(job, 2, bit(0));
    job_segment(job, 1, bit(0) | bit(1));
    return job;
}

// A square grid with traffic from one corner to the opposite one.
static TestJob *grid_job(int side, double stages) {
    TestJob *job = job_with_switches(side * side, stages);
    for (int node = 0; node < side * side; node++) {
        if (node % side)
            job_link(job, node, node - 1, 1);
        if (node >= side)
            job_link(job, node, node - side, 1);
    }
    job_flow(job, bit(0), 0);
    PUSH(test_arena, &job->problem.traffic.flows.at[0].to, side * side - 1);
    return job;
}

static void assert_infeasible(const TestJob *job, const char *reason) {
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->status, PLAN_INFEASIBLE);
    assert_contains(plan->reason, reason);
}

TEST(the_hop_weight_pulls_the_program_towards_the_sources) {
    TestJob *job = clos_job(EDGE, CORE);
    job->problem.weights = (Weights){.copies = 2, .hops = 1296};
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->status, PLAN_OPTIMAL);
    assert_close(plan->cost, 2664);
    assert_int_equal(plan->paths, 432);
    assert_int_equal(plan->switches_used, 30);
    assert_int_equal(plan->paths_finishing.at[1], 432);

    job->problem.weights.hops = 1;
    plan = job_plan(job);
    assert_close(plan->mean_hops, 3);
    assert_int_equal(plan->copies, 12);
}

TEST(traffic_in_both_directions_may_skip_a_copy) {
    TestJob *job = job_on_a_line(3, 1);
    job_flow(job, bit(2), bit(0));
    job_segment(job, 1, 0);
    job_segment(job, 1, bit(0));
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->copies, 3);
    assert_close(plan->mean_hops, 2);
}

TEST(counts_more_paths_than_64_bits_hold) {
    TestJob *job = grid_job(40, 1);
    job_segment(job, 1, 0);
    job_segment(job, 1, bit(0));
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->status, PLAN_OPTIMAL);
    assert_close(plan->paths, 27217014869199032015600.0); // 78 choose 39
    assert_close(plan->cost, 3 * 2 + 2);
}

TEST(places_the_largest_program) {
    TestJob *job = job_on_a_line(4, 32);
    for (int index = 0; index < MAX_SEGMENTS; index++)
        job_segment(job, 1, index ? bit(index - 1) : 0);
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->status, PLAN_OPTIMAL);
    assert_true(plan->held[3] == bits_below(32) << 96);
}

TEST(a_program_without_segments_finishes_at_once) {
    const Plan *plan = job_plan(job_on_a_line(2, 1));
    assert_int_equal(plan->status, PLAN_OPTIMAL);
    assert_close(plan->cost, 1);
}

TEST(decimal_needs_fit_exactly_and_no_further) {
    TestJob *job = job_on_a_line(1, 0.3);
    job_segment(job, 0.1, 0);
    job_segment(job, 0.2, 0);
    assert_int_equal(job_plan(job)->copies, 2);
    job_segment(job, 1e-9, 0);
    assert_infeasible(job, "needs 0.300000001");
}

TEST(lists_unrouted_and_exposed_pairs) {
    TestJob *job = job_with_switches(3, 1);
    job_link(job, 0, 1, 1);
    job_flow(job, bit(0), bit(1) | bit(2));
    job_segment(job, 1, 0);
    job_segment(job, 1, bit(0));
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->unrouted.count, 1);
    assert_int_equal(plan->unrouted.listed.at[0].to, 2);
    assert_int_equal(plan->exposed.count, 1);
    assert_int_equal(plan->exposed.listed.at[0].to, 0);
}

TEST(traffic_with_no_route_is_bad_input) {
    TestJob *job = job_with_switches(2, 1);
    job_flow(job, bit(0), bit(1));
    assert_null(planner_solve(test_arena, &job->problem, test_diagnostics));
    assert_error_says("no pair of the traffic has a route");
    assert_false(test_diagnostics->is_fault);
}

TEST(min_switches_that_leaves_no_pair_is_bad_input) {
    TestJob *job = job_on_a_line(2, 1);
    job->problem.traffic.min_switches = 3;
    assert_null(planner_solve(test_arena, &job->problem, test_diagnostics));
    assert_error_says("\"min_switches\": 3 leaves out every pair");
}

TEST(names_a_segment_that_fits_no_switch) {
    TestJob *job = job_on_a_line(3, 2);
    job_segment(job, 3, 0)->id = 7;
    assert_infeasible(job, "segment 7: it needs 3 stage, and the most that one has is 2");
}

TEST(names_a_small_path_and_the_min_switches_that_works) {
    TestJob *job = clos_job(EDGE, EDGE);
    assert_infeasible(job, "has 5 stage in all, for a program that needs 6");
    assert_infeasible(job, "\"min_switches\": 2 gives a plan");
}

TEST(names_the_least_capacity_on_the_switch_that_most_paths_cross) {
    TestJob *job = job_with_switches(4, 5);
    for (int leaf = 1; leaf < 4; leaf++)
        job_link(job, 0, leaf, 1);
    job_flow(job, bit(1), bit(2) | bit(3));
    static const double stages[] = {5, 3, 3, 5};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        job_segment(job, stages[i], i ? bit((int)i - 1) : 0);
    assert_infeasible(job,
                      "has 15 stage in all, for a program that needs 16. Giving s0 1 more stage "
                      "gives a plan.");
}

TEST(names_the_rule_that_stands_in_the_way) {
    TestJob *job = job_on_a_line(3, 1);
    job_segment(job, 1, 0);
    job_segment(job, 1, bit(0));
    job->problem.max_hops = 1;
    assert_infeasible(job, "has 1 stage in all within \"max_hops\"");
    assert_infeasible(job, "Without \"max_hops\" there is a plan");
}

// Half a copy on each leaf meets every path, but all leaves but one need a whole copy.
TEST(proves_a_fabric_whose_leaves_all_talk) {
    TestJob *job = job_with_switches(128, 1);
    Bits spines = bits_below(64);
    EACH_BIT (spine, spines)
        EACH_BIT (leaf, ~spines)
            job_link(job, spine, leaf, 1);
    job_flow(job, ~spines, ~spines);
    job_segment(job, 1, 0);
    job->problem.traffic.min_switches = 2;
    job->problem.gap = 0.01;
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->status, PLAN_OPTIMAL);
    assert_int_equal(plan->copies, 63);
}

TEST(counts_exposed_pairs_from_more_sources_than_one_search_takes) {
    TestJob *job = job_with_switches(128, 1);
    for (int leaf = 1; leaf < 128; leaf++)
        job_link(job, 0, leaf, 1);
    job_flow(job, ~bit(0), bit(0));
    job_segment(job, 1, 0);
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->exposed.count, 127);
    assert_memory_equal(&LAST(plan->exposed.listed), &((Pair){127, 127}), sizeof(Pair));
}

TEST(names_a_first_switch_that_is_too_small) {
    TestJob *job = job_on_a_line(3, 2);
    job_segment(job, 2, 0);
    job_segment(job, 1, bit(0))->first_switch_only = true;
    assert_infeasible(job, "segments 0, 1, which needs 3 stage, but s0 has 2");
}

TEST(names_the_scope_that_works) {
    TestJob *job = clos_job(EDGE, CORE);
    job->problem.segments.at[2].scope = SCOPE_GLOBAL;
    assert_infeasible(job, "`@!state, per-pair!@`");
    job->problem.segments.at[1].scope = SCOPE_PER_PAIR;
    job->problem.segments.at[2].scope = SCOPE_LOCAL;
    job_flow(job, CORE, EDGE);
    assert_infeasible(job, "`@!state, local!@`");
}

static bool count_down(void *context, Progress progress) {
    assert_true(progress.lower_bound <= progress.cost);
    return --*(int *)context > 0;
}

TEST(stopping_early_gives_a_valid_plan_and_a_true_bound) {
    TestJob *job = clos_job(EDGE, CORE);
    double best = job_plan(job)->cost;
    const Plan *plan = NULL;
    job->problem.on_progress = count_down;
    for (int allowed = 1; !plan || plan->status != PLAN_OPTIMAL; allowed++) {
        int calls_left = allowed;
        job->problem.context = &calls_left;
        plan = job_plan(job);
        assert_true(allowed > 1 || plan->status == PLAN_FEASIBLE);
        assert_true(plan->lower_bound <= best + 1e-9 && best <= plan->cost + 1e-9);
    }
}

TEST(a_job_can_be_stopped_within_the_k_shortest_paths_of_one_pair) {
    TestJob *job = grid_job(30, 1);
    job_segment(job, 1, 0);
    job->problem.traffic.routing = (Routing){.kind = ROUTING_K_SHORTEST, .limit = 1000};
    int calls_left = 3;
    job->problem.on_progress = count_down;
    job->problem.context = &calls_left;
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->status, PLAN_UNKNOWN);
    assert_contains(plan->reason, "stopped while routing");
}

static bool pass_deadline_once_planned(void *problem, Progress progress) {
    if (!strcmp(progress.phase, "checking"))
        ((Problem *)problem)->deadline = 0;
    return true;
}

TEST(a_small_network_has_all_its_exposed_pairs_listed_after_the_deadline) {
    TestJob *job = job_with_switches(4, 1);
    for (int leaf = 1; leaf < 4; leaf++)
        job_link(job, 0, leaf, leaf);
    job_flow(job, bits_below(4) & ~bit(0), bit(0));
    job_segment(job, 1, 0);
    job->problem.on_progress = pass_deadline_once_planned;
    job->problem.context = &job->problem;
    const Plan *plan = job_plan(job);
    assert_false(plan->exposed.is_partial);
    assert_int_equal(plan->exposed.count, 3); // each leaf to itself
}

TEST(a_deadline_before_any_plan_leaves_the_status_unknown) {
    TestJob *job = grid_job(150, 1);
    job_segment(job, 1, 0);
    job->problem.deadline = 0;
    const Plan *plan = job_plan(job);
    assert_int_equal(plan->status, PLAN_UNKNOWN);
    assert_contains(plan->reason, "time_limit");
}

TEST(the_same_problem_gives_the_same_plan) {
    TestJob *job = clos_job(EDGE | CORE, EDGE);
    job->problem.traffic.min_switches = 2;
    assert_memory_equal(job_plan(job)->held, job_plan(job)->held, 33 * sizeof(Bits));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_hop_weight_pulls_the_program_towards_the_sources),
        CASE(traffic_in_both_directions_may_skip_a_copy),
        CASE(counts_more_paths_than_64_bits_hold),
        CASE(places_the_largest_program),
        CASE(a_program_without_segments_finishes_at_once),
        CASE(decimal_needs_fit_exactly_and_no_further),
        CASE(lists_unrouted_and_exposed_pairs),
        CASE(traffic_with_no_route_is_bad_input),
        CASE(min_switches_that_leaves_no_pair_is_bad_input),
        CASE(names_a_segment_that_fits_no_switch),
        CASE(names_a_small_path_and_the_min_switches_that_works),
        CASE(names_the_least_capacity_on_the_switch_that_most_paths_cross),
        CASE(names_the_rule_that_stands_in_the_way),
        CASE(proves_a_fabric_whose_leaves_all_talk),
        CASE(counts_exposed_pairs_from_more_sources_than_one_search_takes),
        CASE(names_a_first_switch_that_is_too_small),
        CASE(names_the_scope_that_works),
        CASE(stopping_early_gives_a_valid_plan_and_a_true_bound),
        CASE(a_job_can_be_stopped_within_the_k_shortest_paths_of_one_pair),
        CASE(a_small_network_has_all_its_exposed_pairs_listed_after_the_deadline),
        CASE(a_deadline_before_any_plan_leaves_the_status_unknown),
        CASE(the_same_problem_gives_the_same_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
