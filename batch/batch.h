// Many jobs, planned on this machine's cores or by a service, into one folder with a summary.
#pragma once

#include "base/json.h"
#include "batch/client.h"
#include "codegen/digest.h"

enum { MAX_BATCH_JOBS = 100000 };
// The name of the source of a job that was put together, whose lines no user has seen.
#define COMPOSED_JOB "<job>"

// Of a job that is written in the batch file, beside the keys that any job has.
#define NAME_KEY "name"

// One value of a key of the matrix.
typedef struct {
    json_t *value;
    const char *title;
    Digest identity;
} Choice;

typedef struct {
    const char *key;
    VEC(Choice) choices;
    size_t stride; // how many combinations in a row make the same choice
} Axis;

typedef struct {
    const char *name;   // of its row and its bundle, once names_settle has run
    Digest identity;    // of how the batch names or writes it, and its choices; no other job has it
    const char *file;   // the job file, or NULL
    json_t *written;    // otherwise the job as the batch file has it
    size_t combination; // numbers its choice of one value on each axis
} BatchJob;

static inline const Choice *axis_choice(const Axis *axis, const BatchJob *job) {
    return &axis->choices.at[job->combination / axis->stride % axis->choices.count];
}

typedef struct {
    const char *folder; // where the batch file's names start
    json_t *common;     // keys for every job that lacks them
    VEC(Axis) axes;
    VEC(BatchJob) jobs;
} Batch;

// Reads a batch file, a folder of jobs, or a single job.
MUST_CHECK const Batch *batch_read(Arena *arena, const char *path, Diagnostics *diagnostics);
// The job's value on each axis, by key. The arena owns it.
json_t *batch_choices(Arena *arena, const Batch *batch, const BatchJob *job);
// The job with the common keys and its choices put in, and the files that it names.
MUST_CHECK const Parcel *batch_parcel(Arena *arena, const Batch *batch, const BatchJob *job,
                                      Diagnostics *diagnostics);

typedef struct {
    size_t total, ended; // `ended` includes the jobs that were `kept` from an earlier run
    size_t kept, planned, infeasible, unknown, failed;
} Tally;

typedef struct {
    const char *output;   // the folder
    const Server *server; // NULL plans on this machine
    int parallel;         // how many jobs run at once
    bool is_fresh;        // keep no result of an earlier run
    // Called once with no record before any job starts, and then as each one ends.
    void (*on_progress)(void *context, const Tally *tally, const json_t *record);
    void *context;
} BatchOptions;

// A job that fails is a row of the summary. This fails only if the batch itself cannot go on. After
// SIGINT or SIGTERM it stops the running jobs and succeeds, with fewer `ended` than `total`.
MUST_CHECK bool batch_run(Arena *arena, const Batch *batch, const BatchOptions *options,
                          Tally *tally, Diagnostics *diagnostics);
