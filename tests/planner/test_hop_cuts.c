// On a large network, one row stands for the hops of all switches.
#include <math.h>

#include "planner/hop_cuts.h"
#include "planner/placement.h"
#include "tests/planner/jobs.h"

// Each switch of the line has a state for each exit, which makes the network count as large.
enum { LINE = 260, EXITS = 200, SEGMENTS = 2, OTHER_PLANS = 12 };

// Every switch of a line sends to the exits, which hang from its last. Each exit also has a sender
// of its own at the first, which keeps their states apart.
static TestJob *line_with_exits(void) {
    TestJob *job = job_with_switches(LINE + 2 * EXITS, SEGMENTS);
    for (int node = 1; node < LINE; node++)
        job_link(job, node - 1, node, 1);
    for (int last = LINE; last < LINE + EXITS; last++) {
        int first = last + EXITS;
        job_link(job, first, 0, 1);
        job_link(job, LINE - 1, last, 1);
        Flow flow = {0};
        for (int node = 0; node < LINE; node++)
            PUSH(test_arena, &flow.from, node);
        PUSH(test_arena, &flow.from, first);
        PUSH(test_arena, &flow.to, last);
        PUSH(test_arena, &job->problem.traffic.flows, flow);
    }
    for (int index = 0; index < SEGMENTS; index++)
        job_segment(job, 1, bits_below(index));
    job->problem.weights.hops = 7;
    return job;
}

static Bits *random_plan(const Model *model, Random *random) {
    Bits *held = NEW_ARRAY(test_arena, Bits, model->node_count);
    for (int node = 0; node < LINE; node++)
        held[node] = random_below(random, 8) ? 0 : random_next(random) & model->everything;
    held[LINE - 1] = model->everything;
    return held;
}

// What the rows so far make of the plan's cost.
static double cost_by_rows(Relaxation *relaxation, const Bits *held) {
    const Model *model = relaxation->model;
    for (int node = 0; node < model->node_count; node++)
        EACH_BIT (piece, model->everything)
            lp_set_bounds(relaxation->lp, relaxation_column(relaxation, node, piece),
                          bits_has(held[node], piece), bits_has(held[node], piece));
    Watch watch = {.problem = model->problem, .deadline = INFINITY};
    assert_int_equal(lp_solve(relaxation->lp, INFINITY, &watch), LP_SOLVED);
    relaxation_read(relaxation);
    return lp_objective(relaxation->lp);
}

static void try_summed_row(Lp *lp, void *model) {
    Random random = {1};
    Placer *placer = placer_create(test_arena, model);
    const Bits *held = random_plan(model, &random);
    Relaxation *relaxation = relaxation_create(test_arena, model, held, lp);
    assert_true(cost_by_rows(relaxation, held) < placement_cost(placer, held) - 1);
    assert_int_equal(hop_cuts_add(hop_cuts_create(relaxation), 0), 1);
    assert_close(cost_by_rows(relaxation, held), placement_cost(placer, held));
    for (int i = 0; i < OTHER_PLANS; i++) {
        // A plan with more copies is near enough for the row to bind.
        Bits *other = random_plan(model, &random);
        for (int node = 0; i % 2 && node < LINE; node++)
            other[node] = held[node] | (random_below(&random, 8) ? 0 : other[node]);
        assert_true(cost_by_rows(relaxation, other) <= placement_cost(placer, other) + 1e-6);
    }
}

TEST(the_summed_row_is_exact_for_its_plan_and_true_for_others) {
    const Problem *problem = &line_with_exits()->problem;
    Watch watch = {.problem = problem, .deadline = INFINITY};
    const Model *model =
        model_create_plain(test_arena, problem, automaton_build(test_arena, problem, &watch));
    assert_true(lp_with(test_arena, problem->weights.hops, try_summed_row, (void *)model));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_summed_row_is_exact_for_its_plan_and_true_for_others)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
