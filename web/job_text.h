// Adding to a job's text while its own members keep their lines and columns, which errors name.
#pragma once

#include "base/base.h"
#include "base/json.h"

// The job, a JSON object, with `members` in place of its own of those names. "files" are merged.
File job_text_merge(Arena *arena, const JsonDocument *job, json_t *members);
