// Hands a job to the planner.
#pragma once

#include "job/pipeline.h"

// The job as the planner takes it, with no deadline yet.
MUST_CHECK bool job_problem(Arena *arena, const Job *job, Problem *problem,
                            Diagnostics *diagnostics);
MUST_CHECK const Plan *job_search(Arena *arena, const Job *job, const JobRequest *request,
                                  Diagnostics *diagnostics);
// Writes the same problem for other solvers, in the CPLEX LP format.
MUST_CHECK bool job_export_lp(Arena *arena, const Job *job, const char *path,
                              Diagnostics *diagnostics);
