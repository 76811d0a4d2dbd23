// Where the server keeps its jobs and their results. One thread at a time may use a store.
// A function that fails leaves the cause in errno, and the store as it was.
#pragma once

#include "base/base.h"

typedef enum { JOB_QUEUED, JOB_RUNNING, JOB_DONE, JOB_FAILED, JOB_CANCELLED } JobState;

// Hexadecimal. Ids sort in the order in which their jobs came.
enum { JOB_ID_LENGTH = 24 };

typedef struct {
    char id[JOB_ID_LENGTH + 1];
    JobState state;
} JobRecord;

typedef VEC(JobRecord) JobRecords;

typedef enum {
    PART_JOB,     // the job file
    PART_REPORT,  // a JSON object that says how the job ended
    PART_PLAN,    // plan.json
    PART_ARCHIVE, // bundle.tar.gz
    PART_COUNT,
} JobPart;

typedef struct {
    JobState state;
    File parts[PART_COUNT]; // those that the job has produced; the others have no bytes
} JobResult;

typedef struct Store Store;

// Jobs that were running when the store was last open are queued again. The arena closes it.
MUST_CHECK Store *store_open(Arena *arena, const char *folder, Diagnostics *diagnostics);

MUST_CHECK bool store_add(Store *store, File job, JobRecord *record);
// Marks the oldest queued job as running. Returns false if there is none.
MUST_CHECK bool store_claim(Store *store, JobRecord *record);
// Ends a job that is queued or running. If the result cannot be kept, the job counts as failed,
// with no report, until the store is next opened.
MUST_CHECK bool store_end(Store *store, const char *id, const JobResult *result);
// Removes a job that has ended.
MUST_CHECK bool store_remove(Store *store, const char *id);

MUST_CHECK bool store_find(const Store *store, const char *id, JobRecord *record);
MUST_CHECK bool store_read(Arena *arena, const Store *store, const char *id, JobPart part,
                           File *file);
// Newest first, starting after the id `after`, or at the newest if that is NULL.
JobRecords store_list(Arena *arena, const Store *store, const char *after, size_t limit);
size_t store_queued_count(const Store *store);

const char *job_state_name(JobState state);

static inline bool job_has_ended(JobState state) {
    return state != JOB_QUEUED && state != JOB_RUNNING;
}
