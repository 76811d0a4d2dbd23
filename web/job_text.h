// A job as text.
#pragma once

#include "base/base.h"
#include "base/json.h"

// About how many values JSON text has, without parsing it. An empty list or object counts twice.
size_t job_text_count_values(File text);

// The job, a JSON object, with `members` in place of its own of those names. "files" are merged.
// Its other members keep their lines and columns, which errors name.
File job_text_merge(Arena *arena, const JsonDocument *job, json_t *members);
