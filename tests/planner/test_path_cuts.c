#include "planner/path_cuts.h"
#include "tests/planner/jobs.h"

typedef struct {
    const Model *model;
    double deadline; // for the cuts alone
    int added;
} Round;

static void cut_once(Lp *lp, void *context) {
    Round *round = context;
    Watch watch = {.problem = round->model->problem, .deadline = INFINITY};
    Relaxation *relaxation =
        relaxation_create(test_arena, round->model, round->model->required, lp);
    assert_int_equal(lp_solve(lp, INFINITY, &watch), LP_SOLVED);
    relaxation_read(relaxation);
    watch.deadline = round->deadline;
    round->added = path_cuts_add(path_cuts_create(relaxation, &watch));
}

static int cuts_in_first_round(const Model *model, double deadline) {
    Round round = {model, deadline, 0};
    assert_true(lp_with(test_arena, 0, cut_once, &round));
    return round.added;
}

TEST(the_deadline_ends_a_round_on_a_long_path_but_not_before_its_first_cut) {
    TestJob *job = job_on_a_line(60000, 3);
    job_segment(job, 1, 0);
    job_segment(job, 2, bit(0));
    job_segment(job, 3, bit(1));
    Watch watch = {.problem = &job->problem, .deadline = INFINITY};
    const Model *model =
        model_create(test_arena, &job->problem, automaton_build(test_arena, &job->problem, &watch));
    assert_in_range(cuts_in_first_round(model, 0), 1, cuts_in_first_round(model, INFINITY) - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_deadline_ends_a_round_on_a_long_path_but_not_before_its_first_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
