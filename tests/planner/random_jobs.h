// Random problems that are small enough for exhaustive search.
#pragma once

#include "tests/planner/jobs.h"

// Odd seeds also draw routing, demands, passive nodes and the further constraints.
TestJob *random_job(int seed);
// The same, with at most so many switches times segments.
TestJob *random_job_of(int seed, int placement_bits);
// Leaves that all talk to one another through a few inner switches.
TestJob *random_fabric(int seed);
