// The exported model, read back and solved by GLPK's own search, has the planner's optimum.
#include <glpk.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/planner/exhaustive.h"
#include "tests/planner/random_jobs.h"

enum { SEEDS = 600 };

// INFINITY if it is infeasible.
static double solve_file(const char *path) {
    glp_term_out(GLP_OFF);
    glp_prob *model = glp_create_prob();
    assert_int_equal(glp_read_lp(model, NULL, path), 0);
    glp_iocp options;
    glp_init_iocp(&options);
    options.presolve = GLP_ON;
    options.tol_obj = 1e-10;
    bool is_solved = !glp_intopt(model, &options) && glp_mip_status(model) == GLP_OPT;
    double cost = is_solved ? glp_mip_obj_val(model) : INFINITY;
    glp_delete_prob(model);
    glp_free_env();
    return cost;
}

TEST(the_exported_model_has_the_same_optimum) {
    char path[] = P_tmpdir "/p4span-model-XXXXXX";
    close(mkstemp(path));
    int feasible = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        TestJob *job = random_job(seed);
        job->problem.gap = 0;
        if (exhaustive_volume(exhaustive_create(test_arena, &job->problem)) == 0)
            continue;
        Diagnostics *diagnostics = diagnostics_create(test_arena);
        if (!planner_export_lp(test_arena, &job->problem, path, diagnostics)) {
            assert_contains(diagnostics->error->message, "max_header_bytes");
            continue;
        }
        const Plan *plan = job_plan(job);
        double cost = solve_file(path);
        if (plan->held ? fabs(cost - plan->cost) > 1e-6 * MAX(plan->cost, 1) : isfinite(cost))
            fail_msg("seed %d: the model costs %.12g, the plan %.12g", seed, cost, plan->cost);
        feasible += plan->held != NULL;
    }
    unlink(path);
    assert_true(feasible > SEEDS / 5);
}

TEST(a_file_that_cannot_be_written_is_an_error) {
    TestJob *job = job_on_a_line(2, 1);
    job_segment(job, 1, 0);
    assert_false(planner_export_lp(test_arena, &job->problem, "absent/model.lp", test_diagnostics));
    assert_error_says("cannot write the model to 'absent/model.lp'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_exported_model_has_the_same_optimum),
        CASE(a_file_that_cannot_be_written_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
