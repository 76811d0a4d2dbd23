// The whole way from a job file to a bundle in memory. The command line and the server both call
// it.
#pragma once

#include "job/job.h"

typedef struct {
    const Source *source; // the job file
    const char *folder;   // as for job_read
    Strings controllers;  // as in Files
    double started;       // on clock_seconds(): the job's time limit counts from here
    double max_seconds;   // a longer time limit is refused; 0 allows any
    // Optional. Called as the search starts and often during it; returning false ends the search.
    bool (*on_progress)(void *context, Progress progress);
    void *context;
} JobRequest;

typedef struct {
    const Job *job;
    const Plan *plan;
    // NULL unless the job has a program and a placement was found.
    const Generated *generated;
    Unfinished unfinished; // what the generated code does; drop if it does for any program
    json_t *verification;  // for plan.json, if the job asks for it; the arena owns it
    // An object, which the arena owns. Its members become further top-level members of plan.json.
    json_t *members;
    FileList bundle; // plan.json comes first
} Outcome;

// A job that is infeasible or runs out of time has an outcome too. Returns NULL for bad input and
// for a fault, such as running out of memory.
MUST_CHECK const Outcome *job_run(Arena *arena, const JobRequest *request,
                                  Diagnostics *diagnostics);

static inline bool plan_has_placement(const Plan *plan) {
    return plan->status == PLAN_OPTIMAL || plan->status == PLAN_FEASIBLE;
}

const char *plan_status_name(PlanStatus status);
// The MTU that links between switches need, for hosts that send 1,500-byte packets.
int fabric_mtu(const Generated *generated);
// How many of the switches' fabric ports p4span chose.
size_t assigned_port_count(const Topology *topology);
// The first few pairs as a phrase: "a > b, a > c and 7 more".
const char *pairs_phrase(Arena *arena, const Topology *topology, const PairList *pairs);
