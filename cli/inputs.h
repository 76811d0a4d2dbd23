// The jobs and plans that a command line names.
#pragma once

#include "cli/cli.h"
#include "job/job.h"

// `deployed` is as for job_read_deployed.
MUST_CHECK const Job *read_operand_as_job(Invocation *call, const StoredPlan *deployed);
// The same, for the bundle that the second operand names, whose faults it leaves to the caller.
MUST_CHECK const Job *read_job_of_bundle(Invocation *call);
// Takes a plan.json, or the bundle that has it.
MUST_CHECK const StoredPlan *read_named_plan(Invocation *call, const char *name);
