// On small random problems, the planner and its check agree with exhaustive search.
#include <math.h>

#include "planner/hub_cuts.h"
#include "planner/hubs.h"
#include "planner/hunt.h"
#include "planner/recheck.h"
#include "planner/trial.h"
#include "tests/planner/exhaustive.h"
#include "tests/planner/random_jobs.h"

enum { SEEDS = 1500, FABRICS = 200 };

static void check_exposed(const TestJob *job, const Exhaustive *exhaustive, const Plan *plan) {
    size_t count = 0;
    for (int from = 0; from < (int)job->topology.nodes.count; from++)
        for (int to = 0; to < (int)job->topology.nodes.count; to++) {
            Pair pair = {from, to};
            if (!plan->is_ingress[from] || !job_is_exit(job, to) ||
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

static bool has_plan(Problem problem) {
    problem.weights = (Weights){0}; // so that the first plan ends the search
    return isfinite(exhaustive_best_cost(exhaustive_create(test_arena, &problem)));
}

static void check_remedies(const Problem *problem, const Conflict *conflict) {
    Problem changed = *problem;
    changed.traffic.min_switches = conflict->min_switches;
    assert_true(!conflict->min_switches || has_plan(changed));
    changed = *problem;
    changed.segments.at =
        arena_copy(test_arena, changed.segments.at, changed.segments.count * sizeof(Segment));
    EACH_BIT (index, conflict->rescoped)
        changed.segments.at[index].scope =
            string_equal(conflict->scope, "local") ? SCOPE_LOCAL : SCOPE_PER_PAIR;
    assert_true(!conflict->scope || has_plan(changed));
}

// The extra capacity gives a plan, and no part of it can be spared.
static void check_extra(const Problem *problem, Resources *extra) {
    assert_true(has_plan(problem_with_extra(test_arena, problem, extra)));
    for (size_t node = 0; node < problem->topology->nodes.count; node++)
        EACH (resource, extra[node]) {
            resource->amount -= 0.25;
            assert_false(has_plan(problem_with_extra(test_arena, problem, extra)));
            resource->amount += 0.25;
        }
}

static void check_conflict(const TestJob *job, const Conflict *conflict) {
    const Problem *problem = &job->problem;
    check_remedies(problem, conflict);
    // Only the header's limit can fail on switches that are on no path.
    assert_true(conflict->paths.count || problem->header.values.count);
    if (!conflict->paths.count)
        return;
    Problem part = problem_on_paths(test_arena, problem, conflict->paths);
    assert_false(has_plan(part));
    for (size_t left_out = 0; conflict->paths.count > 1 && left_out < conflict->paths.count;
         left_out++) {
        Paths rest = {0};
        EACH (path, conflict->paths)
            if (path != &conflict->paths.at[left_out])
                PUSH(test_arena, &rest, *path);
        assert_true(has_plan(problem_on_paths(test_arena, problem, rest)));
    }
    if (conflict->extra_capacity)
        check_extra(conflict->extra_suffices ? problem : &part, conflict->extra_capacity);
}

static bool check_job(const TestJob *job, const Exhaustive *exhaustive, int seed) {
    const Plan *plan = job_plan(job);
    double best = exhaustive_best_cost(exhaustive);
    assert_int_equal(plan->paths, exhaustive_paths(exhaustive));
    if (plan->status != (isinf(best) ? PLAN_INFEASIBLE : PLAN_OPTIMAL))
        fail_msg("seed %d: status %d, but the best cost is %g", seed, plan->status, best);
    if (isinf(best)) {
        check_conflict(job, &plan->conflict);
        return false;
    }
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
        TestJob *job = random_job(seed);
        Exhaustive *exhaustive = exhaustive_create(test_arena, &job->problem);
        if (exhaustive_volume(exhaustive) == 0)
            assert_null(planner_solve(test_arena, &job->problem, diagnostics_create(test_arena)));
        else if (check_job(job, exhaustive, seed))
            feasible++;
        else
            infeasible++;
    }
    assert_true(feasible > SEEDS / 5 && infeasible > SEEDS / 5);
}

static double power_of_ten(Random *random, int least, int most) {
    return pow(10, least + random_below(random, most - least + 1));
}

// Up to the limits of a job file, and as far below 1.
static void spread_magnitudes(TestJob *job, Random *random) {
    Problem *problem = &job->problem;
    double *weights[] = {&problem->weights.copies, &problem->weights.resources,
                         &problem->weights.hops, &problem->weights.latency};
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        *weights[i] *= power_of_ten(random, -9, 5);
    EACH (flow, problem->traffic.flows)
        flow->demand *= power_of_ten(random, -3, 14);
    size_t cells = problem->latency ? job->topology.nodes.count * problem->segments.count : 0;
    for (size_t i = 0; i < cells; i++)
        ((double *)problem->latency)[i] *= random_below(random, 4) ? 1 : 1e11;
    double unit = ldexp(1, random_below(random, 70) - 22); // so that sums stay exact
    EACH (segment, problem->segments)
        EACH (need, segment->needs)
            need->amount *= string_equal(need->name, "memory") ? unit : 1;
    for (size_t node = 0; node < job->topology.nodes.count; node++)
        EACH (room, job->capacity[node])
            room->amount *= string_equal(room->name, "memory") ? unit : 1;
}

TEST(proofs_hold_whatever_the_magnitudes) {
    for (int seed = 1; seed < SEEDS; seed += 2) { // those with latencies and demands
        TestJob *job = random_job(seed);
        spread_magnitudes(job, &(Random){seed});
        Exhaustive *exhaustive = exhaustive_create(test_arena, &job->problem);
        if (exhaustive_volume(exhaustive) == 0)
            continue;
        const Plan *plan = job_plan(job);
        double best = exhaustive_best_cost(exhaustive);
        if (plan->status != (isinf(best) ? PLAN_INFEASIBLE : PLAN_OPTIMAL) ||
            (plan->held && plan->lower_bound > best * (1 + 1e-8)))
            fail_msg("seed %d: status %d and bound %.12g, but the best cost is %.12g", seed,
                     plan->status, plan->lower_bound, best);
    }
}

// Each of the hubs' rows holds for every set of switches that all paths cross.
static size_t check_hubs(TestJob *job) {
    Watch watch = {.problem = &job->problem, .deadline = INFINITY};
    const Automaton *automaton = automaton_build(test_arena, &job->problem, &watch);
    Hubs hubs = hubs_find(test_arena, automaton, &watch);
    job->problem.weights.hops = 0;
    Relaxation bare = {.arena = test_arena,
                       .model = model_create(test_arena, &job->problem, automaton)};
    assert_true(hub_cuts_bound(hub_cuts_create(&bare, &watch)) <=
                1e-9 + exhaustive_best_cost(exhaustive_create(test_arena, &job->problem)));
    job->problem.segments.count = 1;
    const Exhaustive *exhaustive = exhaustive_create(test_arena, &job->problem);
    for (int holders = 0; holders < 1 << TINY_SWITCHES; holders++) {
        Bits held[TINY_SWITCHES];
        for (int node = 0; node < TINY_SWITCHES; node++)
            held[node] = holders >> node & 1;
        for (size_t i = 0; i < hubs.each.count && isfinite(exhaustive_cost(exhaustive, held));
             i++) {
            double sum = 0;
            EACH (term, hubs.each.at[i].terms)
                sum += held[term->node] ? term->coefficient : 0;
            assert_true(sum >= hubs.each.at[i].lower);
        }
    }
    return hubs.each.count;
}

TEST(hubs_cut_off_no_plan_of_a_fabric) {
    int with_hubs = 0;
    for (int seed = 0; seed < FABRICS; seed++) {
        TestJob *job = random_fabric(seed);
        Exhaustive *exhaustive = exhaustive_create(test_arena, &job->problem);
        if (exhaustive_paths(exhaustive) && check_job(job, exhaustive, seed))
            with_hubs += check_hubs(job) > 0;
    }
    assert_true(with_hubs > FABRICS / 3);
}

TEST(the_hunt_gives_ever_cheaper_plans_down_to_the_cheapest) {
    for (int seed = 0; seed < FABRICS / 4; seed++) {
        TestJob *job = random_fabric(seed);
        job->problem.weights.hops = 0;
        Exhaustive *exhaustive = exhaustive_create(test_arena, &job->problem);
        if (!exhaustive_paths(exhaustive))
            continue;
        Watch watch = {.problem = &job->problem, .deadline = INFINITY};
        const Model *model = model_create(test_arena, &job->problem,
                                          automaton_build(test_arena, &job->problem, &watch));
        Hunt *hunt = hunt_create(test_arena, model, NULL);
        double last = INFINITY;
        for (const Bits *held; (held = hunt_continue(hunt, 1e6, &watch));) {
            double cost = exhaustive_cost(exhaustive, model_placement(test_arena, model, held));
            assert_true(cost < last);
            last = cost;
        }
        assert_true(last == exhaustive_best_cost(exhaustive));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(cost_and_feasibility_equal_exhaustive_search),
        CASE(proofs_hold_whatever_the_magnitudes),
        CASE(hubs_cut_off_no_plan_of_a_fabric),
        CASE(the_hunt_gives_ever_cheaper_plans_down_to_the_cheapest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
