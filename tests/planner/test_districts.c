// Districts give a true bound, and mostly the best plan with its proof.
#include <math.h>

#include "planner/district_search.h"
#include "planner/search.h"
#include "tests/planner/jobs.h"

enum { CORES = 5, RINGS = 14, RING = 4, ACCESS = 34, SEEDS = 24 };
enum { NODES = CORES + RINGS * (RING + ACCESS) };

static void add_ring(TestJob *job, Random *random, int first, Ints *access) {
    for (int i = 0; i < RING; i++)
        job_link(job, first + i, first + (i + 1) % RING, 1);
    for (int i = 0; i < RING; i += 2)
        job_link(job, first + i, random_below(random, CORES), 3);
    for (int node = first + RING; node < first + RING + ACCESS; node++) {
        for (int links = 1 + random_below(random, 2); links; links--)
            job_link(job, node, first + random_below(random, RING), 20);
        PUSH(test_arena, access, node);
    }
}

static void add_latencies(TestJob *job, Random *random) {
    size_t count = NODES * job->problem.segments.count;
    double *latency = NEW_ARRAY(test_arena, double, count);
    for (size_t i = 0; i < count; i++)
        latency[i] = random_below(random, 30);
    job->problem.latency = latency;
}

static TestJob *metro_rings(int seed) {
    Random random = {seed};
    TestJob *job = job_with_switches(NODES, 4 + random_below(&random, 2));
    Ints cores = {0}, access = {0};
    for (int core = 0; core < CORES; core++) {
        job_link(job, core, (core + 1) % CORES, 1);
        PUSH(test_arena, &cores, core);
    }
    for (int ring = 0; ring < RINGS; ring++)
        add_ring(job, &random, CORES + ring * (RING + ACCESS), &access);
    Flow flow =
        seed % 2 ? (Flow){access, cores, seed % 3 == 0, 2} : (Flow){cores, access, false, 0};
    PUSH(test_arena, &job->problem.traffic.flows, flow);
    for (int index = 0; index < 4; index++)
        job_segment(job, 1 + random_below(&random, 3), random_next(&random) & bits_below(index));
    job->problem.weights.hops = seed % 4 ? 1 : 300;
    job->problem.max_hops = seed % 7 == 2 ? 3 : 0;
    if (seed % 5 == 0)
        add_latencies(job, &random);
    return job;
}

// A derived model is searched as a whole.
static Outcome search_whole(const Model *model, const Bits *start, Watch *watch) {
    Ints nodes = {0};
    VEC(double) ones = {0};
    for (int node = 0; node < model->node_count; node++) {
        PUSH(test_arena, &nodes, node);
        EACH_BIT (piece, model->everything)
            PUSH(test_arena, &ones, 1);
    }
    return search_run(test_arena,
                      model_derive(test_arena, model, model->automaton, &nodes, ones.at),
                      GOAL_CHEAPEST_QUICKLY, start, watch);
}

TEST(the_districts_bound_is_below_every_plan) {
    int bounded = 0, proved = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        const Problem *problem = &metro_rings(seed)->problem;
        Watch watch = {.problem = problem, .deadline = INFINITY};
        const Model *model =
            model_create(test_arena, problem, automaton_build(test_arena, problem, &watch));
        Incumbent *incumbent = incumbent_create(test_arena, model);
        incumbent_construct(incumbent, NULL);
        if (isinf(incumbent->cost))
            continue;
        double bound = district_search(test_arena, incumbent, &watch);
        Outcome whole =
            search_whole(model, model_placement(test_arena, model, incumbent->held), &watch);
        assert_true(bound <= whole.cost * (1 + 1e-9));
        bounded += bound > 0;
        proved += bound >= incumbent->cost * (1 - 1e-3);
    }
    assert_true(bounded > SEEDS / 2 && proved > SEEDS / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(the_districts_bound_is_below_every_plan)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
