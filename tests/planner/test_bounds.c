// The bounds that come before the search are true, and often all that a proof takes.
#include <math.h>

#include "planner/floors.h"
#include "planner/fold.h"
#include "planner/preview.h"
#include "planner/search.h"
#include "tests/planner/exhaustive.h"
#include "tests/planner/random_jobs.h"

enum { SEEDS = 600, LONG_SEEDS = 60, LONG_PROGRAM = 10 };

static const Model *model_of(const TestJob *job, Watch *watch) {
    *watch = (Watch){.problem = &job->problem, .deadline = INFINITY};
    return model_create_plain(test_arena, &job->problem,
                              automaton_build(test_arena, &job->problem, watch));
}

static Incumbent *first_plans(const Model *model) {
    Incumbent *incumbent = incumbent_create(test_arena, model);
    incumbent_construct(incumbent, NULL);
    return incumbent;
}

static void check_bounds(const TestJob *job, double best, int *exact) {
    Watch watch;
    const Model *model = model_of(job, &watch);
    if (!model_has_one_volume(model))
        return;
    Packer *packer = packer_create(test_arena, model);
    double hops = floor_of_hops(test_arena, model, packer);
    Narrowing narrowing = volume_narrow(test_arena, first_plans(model), packer, &watch);
    double bounds[] = {hops + floor_of_copies(test_arena, model, packer, (Bits[TINY_SWITCHES]){0}),
                       hops + fold_bound(test_arena, model, TINY_SWITCHES, &watch),
                       narrowing.bound};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        assert_true(bounds[i] <= best * (1 + 1e-8));
        exact[i] += bounds[i] >= best * (1 - 1e-8);
    }
    assert_close(search_run(test_arena, narrowing.model, GOAL_CHEAPEST, NULL, &watch).cost, best);
}

TEST(no_bound_is_above_the_best_cost_and_narrowing_keeps_it) {
    int exact[3] = {0};
    for (int seed = 0; seed < SEEDS; seed++) {
        TestJob *job = seed % 3 ? random_job_of(seed, 15) : random_fabric(seed);
        job->problem.gap = 0;
        Exhaustive *exhaustive = exhaustive_create(test_arena, &job->problem);
        double best = exhaustive_volume(exhaustive) ? exhaustive_best_cost(exhaustive) : INFINITY;
        if (isfinite(best))
            check_bounds(job, best, exact);
    }
    for (size_t i = 0; i < COUNT_OF(exact); i++)
        assert_true(exact[i] > SEEDS / 20);
}

// Traffic goes from the leaves to s0 or back, so the best plan puts the most that it can on s0.
static TestJob *long_program_on_a_star(Random *random, int leaves, double room, bool inwards) {
    TestJob *job = job_with_switches(leaves + 1, room);
    for (int leaf = 1; leaf <= leaves; leaf++)
        job_link(job, 0, leaf, 1);
    Bits rim = bits_below(leaves + 1) & ~bit(0);
    job_flow(job, inwards ? rim : bit(0), inwards ? bit(0) : rim);
    for (int index = 0; index < LONG_PROGRAM; index++) {
        Bits half = random_next(random);
        job_segment(job, 1 + random_below(random, 3),
                    half & random_next(random) & bits_below(index));
    }
    job->problem.weights = (Weights){.copies = 1, .resources = 1};
    return job;
}

static double best_split(const Segments *segments, int leaves, double room, bool inwards) {
    double best = INFINITY;
    for (Bits first = 0; first < bit(LONG_PROGRAM); first++) {
        double needs[2] = {0}, cost = 0;
        EACH_BIT (index, bits_below(LONG_PROGRAM)) {
            double need = segments->at[index].needs.at->amount;
            needs[bits_has(first, index)] += need;
            cost += (1 + need) * (bits_has(first, index) == inwards ? leaves : 1);
        }
        if (segments_run(segments, first, 0) == first && MAX(needs[0], needs[1]) <= room)
            best = MIN(best, cost);
    }
    return best;
}

TEST(a_long_program_is_split_where_it_costs_least) {
    for (int seed = 0; seed < LONG_SEEDS; seed++) {
        Random random = {seed};
        int leaves = 2 + seed % 9;
        double room = 13 + random_below(&random, 4);
        TestJob *job = long_program_on_a_star(&random, leaves, room, seed % 2);
        job->problem.gap = 0;
        double best = best_split(&job->problem.segments, leaves, room, seed % 2);
        assert_close(job_plan(job)->cost, best);
        Watch watch;
        const Model *model = model_of(job, &watch);
        assert_true(preview_run(test_arena, first_plans(model), &watch).bound >= best * (1 - 1e-8));
    }
}

TEST(folding_proves_that_each_leaf_of_a_fabric_needs_a_copy) {
    enum { PODS = 4, SIDE = 6, POD = 2 * SIDE };
    TestJob *job = job_with_switches(PODS * POD, 5);
    Bits leaves = 0;
    for (int node = 0; node < PODS * POD; node++) {
        leaves |= node % POD < SIDE ? bit(node) : 0;
        for (int spine = SIDE; node % POD < SIDE && spine < POD; spine++)
            job_link(job, node, node / POD * POD + spine, 1);
    }
    job_flow(job, leaves, leaves);
    job->problem.traffic.min_switches = 2;
    job_segment(job, 3, 0);
    job_segment(job, 2, bit(0));
    job_segment(job, 1, bit(1));
    Watch watch;
    const Model *model = model_of(job, &watch);
    assert_close(fold_bound(test_arena, model, 2, &watch),
                 PODS * SIDE * model_cost(model, model->everything));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(no_bound_is_above_the_best_cost_and_narrowing_keeps_it),
        CASE(a_long_program_is_split_where_it_costs_least),
        CASE(folding_proves_that_each_leaf_of_a_fabric_needs_a_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
