// The job that a form stands for.
#pragma once

#include "web/http/multipart.h"

// Parts the form into the text of its "job" and the members that its other parts stand for.
MUST_CHECK bool job_from_form(Arena *arena, const Form *form, File *job, json_t *members,
                              Diagnostics *diagnostics);
