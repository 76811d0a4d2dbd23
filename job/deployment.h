// What the code generator needs to know of a job and its plan.
#pragma once

#include "job/job.h"

// `required` is as in the Deployment.
Deployment job_deployment(Arena *arena, const Job *job, const Plan *plan, Bits required);
