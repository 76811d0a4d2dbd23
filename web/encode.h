// JSON as the service sends and stores it.
#pragma once

#include "base/base.h"
#include "base/json.h"

// The value's compact text, followed by a NUL. Releases the value.
File encode_json(Arena *arena, const char *name, json_t *value);
// A value for a job's "files": the text, or {"base64": ...} for bytes that are not UTF-8 text.
json_t *encode_file(Arena *arena, File file);
