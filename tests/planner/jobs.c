#include "tests/planner/jobs.h"

#include <math.h>

TestJob *job_with_switches(int count, double stages) {
    TestJob *job = NEW(test_arena, TestJob);
    job->capacity = NEW_ARRAY(test_arena, Resources, count);
    for (int node = 0; node < count; node++) {
        PUSH(test_arena, &job->topology.nodes,
             (Node){.id = string_format(test_arena, "s%d", node)});
        resources_add(test_arena, &job->capacity[node], "stage", stages);
    }
    job->problem = (Problem){.topology = &job->topology,
                             .capacity = job->capacity,
                             .traffic.min_switches = 1,
                             .weights = {1, 1, 1, 1},
                             .deadline = INFINITY};
    return job;
}

TestJob *job_on_a_line(int count, double stages) {
    TestJob *job = job_with_switches(count, stages);
    for (int node = 1; node < count; node++)
        job_link(job, node - 1, node, 1);
    job_flow(job, bit(0), 0);
    PUSH(test_arena, &job->problem.traffic.flows.at[0].to, count - 1);
    return job;
}

void job_link(TestJob *job, int a, int b, double cost) {
    PUSH(test_arena, &job->topology.links, (Link){.ends = {a, b}, .cost = cost});
}

void job_flow(TestJob *job, Bits from, Bits to) {
    Flow flow = {0};
    EACH_BIT (node, from)
        PUSH(test_arena, &flow.from, node);
    EACH_BIT (node, to)
        PUSH(test_arena, &flow.to, node);
    PUSH(test_arena, &job->problem.traffic.flows, flow);
}

Segment *job_segment(TestJob *job, double stages, Bits after) {
    Segments *segments = &job->problem.segments;
    Segment segment = {.id = (int)segments->count, .after = after};
    if (stages > 0)
        resources_add(test_arena, &segment.needs, "stage", stages);
    PUSH(test_arena, segments, segment);
    return &LAST(*segments);
}

const Plan *job_plan(const TestJob *job) {
    const Plan *plan = planner_solve(test_arena, &job->problem, test_diagnostics);
    assert_succeeds(plan != NULL);
    return plan;
}

void assert_close(double actual, double expected) {
    if (!(fabs(actual - expected) <= 1e-8 * MAX(1, expected)))
        fail_msg("%.12g is not %.12g", actual, expected);
}

bool job_is_exit(const TestJob *job, int node) {
    if (job->topology.nodes.at[0].has_hosts)
        return job->topology.nodes.at[node].has_hosts;
    EACH (flow, job->problem.traffic.flows)
        if (ints_contain(&flow->from, node) || ints_contain(&flow->to, node))
            return true;
    return false;
}
