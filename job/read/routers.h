// Whether the header must get past switches that are not programmable.
#pragma once

#include "job/job.h"

// The job's network and traffic must have been read.
Between job_between_switches(Arena *arena, const Job *job);
// Whether one is on a router's paths to the targets, of those that `min_switches` keeps.
bool paths_cross_router(Arena *arena, const Topology *topology, const PathGraph *graph,
                        const Ints *targets, int min_switches);
