// Fits the needs that the slicer estimated to the resources that a job states.
#pragma once

#include "job/job.h"

// Whether any switch's capacity names the resource.
bool job_states(const Job *job, const char *resource);
// Takes what job_reserved says out of each switch's capacity, and leaves out the estimate of a
// resource that no switch states.
void apply_estimates(Arena *arena, Job *job);
