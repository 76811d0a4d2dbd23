// YAML, read with libyaml into JSON values. Scalars stay text, whatever they look like.
#pragma once

#include "base/json.h"

typedef struct {
    const json_t *value;
    size_t line, column; // from 0
} YamlMark;

typedef struct {
    const Source *source;
    // Freed with the arena. An alias shares its anchor's value, so a walk of the whole may take
    // far longer than the text suggests.
    json_t *root;
    VEC(YamlMark) marks;
} YamlDocument;

// Reads the first document. Refuses a key that a mapping has twice.
MUST_CHECK const YamlDocument *yaml_read(Arena *arena, const Source *source,
                                         Diagnostics *diagnostics);
// Scans the document, so call it only to report.
Place yaml_place(const YamlDocument *document, const json_t *value);
