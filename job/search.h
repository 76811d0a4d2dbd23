// Hands a job to the planner.
#pragma once

#include "job/pipeline.h"

MUST_CHECK const Plan *job_search(Arena *arena, const Job *job, const JobRequest *request,
                                  Diagnostics *diagnostics);
