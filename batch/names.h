// Names for a batch's jobs that tell them apart, are safe as the names of folders, and stay with
// their jobs from run to run.
#pragma once

#include "batch/batch.h"

// "firewall", for "firewall.json" and for "firewall/job.json".
const char *job_file_title(Arena *arena, const char *path);
// Its "name", or else after its program or model.
const char *written_job_title(Arena *arena, json_t *job);
// "stage5 memory4", for that value of "capacity".
const char *choice_title(Arena *arena, const char *key, json_t *value);
// The name that a job asks for, such as "firewall_Abilene_stage5-memory4".
const char *name_from_titles(Arena *arena, const Strings *titles);

// Replaces the names that the jobs ask for with ones that differ in any letter case. Returns an
// object from those to the jobs' identities, which the arena owns, to be the next run's `earlier`.
json_t *names_settle(Arena *arena, const Batch *batch, json_t *earlier);
