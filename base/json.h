// JSON input whose values can be traced to their place in the text, which jansson does not keep.
#pragma once

#include <jansson.h>

#include "base/diagnostics.h"

typedef struct {
    const Source *source; // NULL for values that were never text
    json_t *root;         // freed with the arena
} JsonDocument;

// Refuses a key that an object has twice.
MUST_CHECK const JsonDocument *json_document_parse(Arena *arena, const Source *source,
                                                   Diagnostics *diagnostics);

// These scan the document, so call them only to report. true, false and null have no identity
// of their own: find those by their key.
Place json_place(const JsonDocument *document, const json_t *value);
// The place of `key` in `object`, or of the object if it has no such key.
Place json_key_place(const JsonDocument *document, const json_t *object, const char *key);

// A whole number has no fraction, and what is not finite is null.
json_t *number_to_json(double number);
// Gives the value's reference to the arena, and returns the value.
json_t *json_owned_by(Arena *arena, json_t *value);
// A child arena that, until it is destroyed, holds every value that this thread makes. That is far
// quicker for large documents. Meanwhile, values made earlier must not be changed or released.
Arena *json_scratch_create(Arena *parent) __attribute__((returns_nonnull));
