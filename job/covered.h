// What a best-effort plan promises.
#pragma once

#include "job/job.h"

// The job without the pairs that the plan, as in plan.json, lists as uncovered. A job that has not
// asked for best effort is returned as it is, since it excuses none.
const Job *job_covered_by(Arena *arena, const Job *job, const json_t *plan);
