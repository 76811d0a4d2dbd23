// JSON forms that plan.json, the command line and the server share. Each returns a new reference.
#pragma once

#include "base/json.h"
#include "base/segment.h"
#include "codegen/digest.h"

// Text that is not UTF-8, which JSON cannot hold, gets '?' for each byte outside ASCII.
json_t *text_to_json(const char *text);
json_t *amounts_to_json(const Resources *resources);
json_t *segment_ids_to_json(const Segments *segments, Bits set);
json_t *segment_to_json(const Segments *segments, int index);
json_t *digest_to_json(Digest digest);
// 0 for what is not a digest.
Digest digest_from_json(const json_t *value);
// Adds "file", and "line" and "column", as far as the place has them.
void place_into_json(json_t *object, Place place);
// "detail", the place, and the "notes" in the same form.
json_t *diagnostic_to_json(const Diagnostic *diagnostic);

// Appends a value with jansson's `flags`, and releases it.
void text_append_json(Text *text, json_t *value, size_t flags);
