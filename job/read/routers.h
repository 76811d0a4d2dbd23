// Whether the header must get past switches that are not programmable.
#pragma once

#include "job/job.h"

// The job's network and traffic must have been read.
Between job_between_switches(Arena *arena, const Job *job);
