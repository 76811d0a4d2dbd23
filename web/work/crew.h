// A process's workers: threads that each take jobs from the store and have a runner do them, and
// one more that queues lost jobs again and removes old ones.
#pragma once

#include "web/store/store.h"
#include "web/web.h"

typedef struct Crew Crew;

MUST_CHECK Crew *crew_start(Arena *arena, Database *database, const WorkOptions *options,
                            Diagnostics *diagnostics);
void crew_stop_taking_jobs(Crew *crew);
// Whether a worker has yet to leave.
bool crew_is_working(const Crew *crew);
// Jobs that are still running go back to the queue. crew_status can still be called.
void crew_stop(Crew *crew);

typedef struct {
    const WorkOptions *options;
    bool is_draining;
    bool has_database; // it answered when last asked, which is every second
    int busy_workers;
    int64_t done, failed, lost; // jobs since the process started
    double job_seconds;
} CrewStatus;

CrewStatus crew_status(Crew *crew);
