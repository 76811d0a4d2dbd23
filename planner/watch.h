// The deadline and the progress callback, for every loop that can run long.
#pragma once

#include <math.h>

#include "planner/planner.h"

typedef struct {
    const Problem *problem;
    double deadline;
    Progress progress;
    double trial_work;       // of all trials so far, as lp_work counts it
    bool is_trial;           // of a changed problem, whose costs are not the job's
    bool cancelled, expired; // by the callback; by the callback or the clock
} Watch;

// Reports progress, and says whether the work must end.
static inline bool watch_expired(Watch *watch) {
    const Problem *problem = watch->problem;
    if (watch->is_trial)
        watch->progress = (Progress){.phase = watch->progress.phase, .cost = INFINITY};
    if (!watch->expired && problem->on_progress)
        watch->cancelled = !problem->on_progress(problem->context, watch->progress);
    watch->expired = watch->expired || watch->cancelled || clock_seconds() >= watch->deadline;
    return watch->expired;
}

// Announces a phase that cannot be interrupted.
static inline void watch_announce(Watch *watch, const char *phase) {
    watch->progress.phase = phase;
    watch_expired(watch);
}
