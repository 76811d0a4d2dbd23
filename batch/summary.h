// A batch's folder, and the summary in it. summary.jsonl is also the journal that a later run
// resumes from, so each record is added as soon as its job ends.
#pragma once

#include "batch/batch.h"

#define BUNDLES_FOLDER "bundles"

enum { SUMMARY_FORMAT = 1 };

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Batch *batch;
    const char *folder;
    json_t **records; // by job; NULL for one that has not ended
    json_t *names;    // as from names_settle
    int lock;
} Summary;

// Takes a folder that is new, empty or an earlier batch's, for as long as the arena lives. Settles
// the jobs' names, and reads the records that it has for this batch's jobs.
MUST_CHECK Summary *summary_open(Arena *arena, const Batch *batch, const char *folder,
                                 Diagnostics *diagnostics);
// Takes the record's reference.
MUST_CHECK bool summary_add(Summary *summary, size_t job, json_t *record);
// Replaces the folder's files with the names, and the records so far in the batch's order.
MUST_CHECK bool summary_write(const Summary *summary);

// Why a job failed or has no placement; otherwise empty.
const char *record_message(Arena *arena, const json_t *record);
// The records that are not NULL as CSV, in which no cell can act as a formula.
Text records_to_csv(Arena *arena, const Batch *batch, json_t *const *records);
