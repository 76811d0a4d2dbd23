// A job as text.
#pragma once

#include "base/base.h"
#include "base/json.h"

// The job, a JSON object, with `members` in place of its own of those names. "files" are merged.
// Its other members keep their lines and columns, which errors name.
File job_text_merge(Arena *arena, const JsonDocument *job, json_t *members);
