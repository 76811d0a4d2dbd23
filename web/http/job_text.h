// Adding to a job's text while its own members keep their lines and columns, which errors name.
#pragma once

#include "web/http/multipart.h"

// The job, a JSON object, with `members` in place of its own of those names. "files" are merged.
File job_text_merge(Arena *arena, const JsonDocument *job, json_t *members);

// Parts the form into the text of its "job" and the members that its other parts stand for.
MUST_CHECK bool job_from_form(Arena *arena, const Form *form, File *job, json_t *members,
                              Diagnostics *diagnostics);
