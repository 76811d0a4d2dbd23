// One task of a runner process. It returns its report, or NULL after an error.
#pragma once

#include "job/pipeline.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const File *inputs; // as channel.h lists them
    const json_t *settings;
    FileList reply; // the first is kept for the report
    const char *phase;
    double reported_at;
} Task;

void task_add_part(Task *task, File part);
// For the job that is the first input.
JobRequest task_job_request(Task *task);

// operate_tasks.c
json_t *check_plan(Task *task);
json_t *compare_plans(Task *task);
// Adds PART_DIFF to the reply.
MUST_CHECK bool task_add_diff(Task *task, const StoredPlan *old, File new);
