// Small planning problems, put together by hand.
#pragma once

#include "planner/planner.h"
#include "tests/support/test.h"

typedef struct {
    Problem problem;
    Topology topology;
    Resources *capacity;
} TestJob;

// Switches s0, s1, ..., each with that many stages. It has no links, traffic or segments yet.
TestJob *job_with_switches(int count, double stages);
// The same, linked in a row, with traffic from the first to the last.
TestJob *job_on_a_line(int count, double stages);
void job_link(TestJob *job, int a, int b, double cost);
// Traffic between two sets of switches.
void job_flow(TestJob *job, Bits from, Bits to);
// The pointer is valid until the next segment is added.
Segment *job_segment(TestJob *job, double stages, Bits after);
// Whether exposed pairs are looked for at the switch.
bool job_is_exit(const TestJob *job, int node);
const Plan *job_plan(const TestJob *job);
void assert_close(double actual, double expected);
