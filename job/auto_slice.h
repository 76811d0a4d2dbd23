// Chooses the cuts of automatic slicing that suit a job's network.
#pragma once

#include "job/reader.h"
#include "slicer/auto/auto.h"

// Plans with each of some cuts, for at most half the job's time limit, and returns those of the
// cheapest plan, or the most promising if none has one. The network and traffic must have been
// read.
MUST_CHECK bool choose_cuts(const Reader *reader, Cutter *cutter, Cuts *cuts);

// For a job with estimated needs: takes the header's handling out of each switch's capacity, and
// leaves out the estimate of a resource that no switch states.
void apply_estimates(Arena *arena, Job *job);
