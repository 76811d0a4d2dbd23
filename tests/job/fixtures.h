// Small jobs and scratch folders, for the tests of the pipeline and of both front ends.
// JSON is written here with ' in place of ".
#pragma once

#include "job/pipeline.h"
#include "tests/support/test.h"

// Two segments, one to a switch, on the line a - b - c with traffic from a to c. `changes` is the
// inside of a JSON object, whose members replace the job's; null removes one.
const char *segments_job(const char *changes);
// The same with data/two_steps.p4, supplied inline, in place of the segments.
const char *program_job(const char *changes);
// Changes that give a job no proof of its best plan for a long time.
extern const char SLOW_SEARCH[];

// Runs a job that can read no file.
const Outcome *run_job(const char *text);
const char *bundle_file(const Outcome *outcome, const char *name);

// The test's arena owns the value.
json_t *parse_json(const char *text);
// The value at a path such as "switches/a/segments/0", or NULL.
json_t *json_at(json_t *root, const char *path);
void assert_json(json_t *root, const char *path, const char *expected);

// A new folder that goes with the test's arena.
const char *scratch_folder(void);
// Makes the folders above the file too. Returns its path.
const char *write_file(const char *folder, const char *name, const char *text);
// NULL if there is no such file.
const char *read_file(const char *folder, const char *name);
// The files and folders under `folder`, in order, with a space between them.
const char *list_folder(const char *folder);
