// The jobs and plans that a command line names.
#pragma once

#include "cli/cli.h"
#include "job/job.h"

MUST_CHECK const Job *read_operand_as_job(Invocation *call);
// Takes a plan.json, or the bundle that has it.
MUST_CHECK const StoredPlan *read_named_plan(Invocation *call, const char *name);
