#include "tests/planner/two_tenants.h"

#include "tests/support/test.h"

void split_between_two_tenants(Problem *problem) {
    Tenant first = {.name = "first", .traffic = problem->traffic};
    Tenant second = {
        .name = "second",
        .traffic = {.min_switches = first.traffic.min_switches, .routing = first.traffic.routing}};
    EACH (flow, first.traffic.flows) {
        PUSH(test_arena, &second.traffic.flows, (Flow){.from = flow->to, .to = flow->from});
        PUSH(test_arena, &problem->traffic.flows, LAST(second.traffic.flows));
    }
    EACH_BIT (index, bits_below((int)problem->segments.count)) {
        Segment *segment = &problem->segments.at[index];
        segment->program = index % 2;
        segment->together = 0;
        segment->after = segments_before(&problem->segments, index);
        (segment->program ? &second : &first)->segments |= bit(index);
    }
    problem->header = (HeaderLimit){0};
    PUSH(test_arena, &problem->tenants, first);
    PUSH(test_arena, &problem->tenants, second);
}
