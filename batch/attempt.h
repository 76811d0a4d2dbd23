// Runs one job of a batch, and says in a record how that went: see docs/batch.md.
#pragma once

#include "batch/batch.h"
#include "job/destination.h"

typedef struct {
    const Batch *batch;
    const BatchOptions *options;
    const BatchJob *job;
    const volatile sig_atomic_t *is_interrupted;
    bool is_server_lost; // set by attempt_run
} Attempt;

// Each returns a new reference. A job that has a plan.json has its bundle written first.
json_t *attempt_run(Arena *arena, Attempt *attempt);
json_t *attempt_failure(Arena *arena, const Attempt *attempt, const Diagnostic *error);
// Takes over an earlier run's record if it has a plan for the job as it is now, and that plan is
// there.
bool attempt_adopt(Arena *arena, const Attempt *attempt, json_t *record);

// Writes a bundle to its folder, sparing the files that it was made from.
MUST_CHECK bool write_parcel_bundle(Arena *arena, const Destination *destination,
                                    const Parcel *parcel, const FileList *bundle,
                                    Diagnostics *diagnostics);
