// What the routes under /v1/jobs share.
#pragma once

#include "web/http/request.h"

// Reads ?wait=, which is 0 by default.
Reply request_wait(const Request *request, double *seconds);
// The job once it has ended, or as it stands after that long. NULL if there is none, or trouble.
const JobRecord *await_job(Request *request, const char *id, double seconds);
// Reads a part of the job in the request's path, which must be done, and sets `file`.
Reply read_result(Request *request, const char *part, File *file);
const char *job_path(Arena *arena, const JobRecord *job);
json_t *job_to_json(Arena *arena, const JobRecord *job);
