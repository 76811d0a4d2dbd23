// Tasks that a request waits for. They take no place in the queue, but run apart like jobs, and
// stop if the client leaves.
#pragma once

#include "web/http/request.h"
#include "web/work/runner.h"

// `task` is as for runner_begin. Sets `run`, which lives in `scratch`, or refuses the request. The
// request holds a turn until `scratch` is destroyed.
Reply run_errand(Request *request, Arena *scratch, FileList task, Run *run);
// The first part of its result, which is JSON. The reply outlives the run.
Reply reply_part(const Request *request, const Run *run);
