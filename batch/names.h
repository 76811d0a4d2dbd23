// Names for a batch's jobs that tell them apart, and are safe as the names of folders.
#pragma once

#include "base/base.h"
#include "base/json.h"

// Start with `Names names = {.arena = arena}`.
typedef struct {
    Arena *arena;
    Map uses; // of each name, in lower case
} Names;

// A name that has not been taken, such as "firewall_Abilene_stage5-memory4".
const char *names_take(Names *names, const char *title, json_t *choices);
// "firewall", for "firewall.json" and for "firewall/job.json".
const char *job_file_title(Arena *arena, const char *path);
// After the job's program or model.
const char *written_job_title(Arena *arena, json_t *job);
