#include "job/search.h"

#include <math.h>

// The part of the time limit that is kept back for generating and writing the bundle.
static double seconds_after_search(const Job *job) {
    const double seconds_per_switch_file = 1e-4;
    double writing = job->slicing ? job->topology->nodes.count * seconds_per_switch_file : 0;
    return MIN(0.01 * job->time_limit + writing, 0.25 * job->time_limit);
}

const Plan *job_search(Arena *arena, const Job *job, const JobRequest *request,
                       Diagnostics *diagnostics) {
    Problem problem = {
        .topology = job->topology,
        .capacity = job->capacity,
        .traffic = job->traffic,
        .traffic_place = job_key_place(job, "traffic"),
        .segments = job->segments,
        .weights = job->weights,
        .gap = job->gap,
        .deadline = request->started + job->time_limit - seconds_after_search(job),
        .on_progress = request->on_progress,
        .context = request->context,
    };
    if (request->on_progress &&
        !request->on_progress(request->context, (Progress){"routing", INFINITY, 0}))
        problem.deadline = clock_seconds();
    return planner_solve(arena, &problem, diagnostics);
}
