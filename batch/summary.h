// A batch's folder, and the summary in it. summary.jsonl is also the journal that a later run
// resumes from, so each record is added as soon as its job ends.
#pragma once

#include "batch/batch.h"

#define BUNDLES_FOLDER "bundles"

enum { SUMMARY_FORMAT = 1 };

// A job's record, as it stands in each file. Text takes a tenth of the memory that values would.
typedef struct {
    const char *json, *csv;
} Row;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Batch *batch;
    const char *folder;
    // By job.
    const char **earlier; // its line from an earlier run, or NULL
    Row *rows;            // unset until it has ended
    json_t *names;        // as from names_settle
    int lock;
} Summary;

// Takes a folder that is new, empty or an earlier batch's, for as long as the arena lives. Settles
// the jobs' names, and reads the records that it has for this batch's jobs.
MUST_CHECK Summary *summary_open(Arena *arena, const Batch *batch, const char *folder,
                                 Diagnostics *diagnostics);
// Gives the job its record.
void summary_keep(Summary *summary, size_t job, json_t *record);
// The same for a job that has just ended, whose record also goes to the journal.
MUST_CHECK bool summary_add(Summary *summary, size_t job, json_t *record);
// Replaces the folder's files with the names, and the records so far in the batch's order.
MUST_CHECK bool summary_write(const Summary *summary);

// Why a job failed or has no placement; otherwise empty.
const char *record_message(Arena *arena, const json_t *record);
// Lines of CSV, in which no cell can act as a formula.
void csv_append_headings(Text *csv, const Batch *batch);
void csv_append_row(Text *csv, const Batch *batch, const json_t *record);
