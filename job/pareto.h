// A job's frontier of resources against hops, and the way from a point on it to a bundle.
#pragma once

#include "job/pipeline.h"
#include "planner/frontier.h"

enum { DEFAULT_POINTS = 24, MAX_POINTS = 1000 };

typedef struct {
    const Job *job;
    const Frontier *frontier;
} Pareto;

// The job's time limit is for the whole frontier.
MUST_CHECK const Pareto *pareto_run(Arena *arena, const JobRequest *request, int most_points,
                                    Diagnostics *diagnostics);
// The job, changed so that it gives that plan of the frontier.
const Source *pareto_job_for(Arena *arena, const Pareto *pareto, const Plan *plan);
// Returns a new reference.
json_t *pareto_to_json(const Pareto *pareto);
// The frontier must have a plan.
Text pareto_to_svg(Arena *arena, const Frontier *frontier);
