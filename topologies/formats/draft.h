// Records under construction, for the formats that do not have them ready. Each record remembers
// its origin in the input, from which a place is worked out only if there is something to report.
#pragma once

#include "topologies/records.h"

typedef Place OriginLocator(const void *input, const void *origin);

typedef struct {
    const json_t *record;
    const void *origin;
} Origin;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Source *source;
    OriginLocator *locate;
    const void *input;
    json_t *nodes, *links;
    VEC(Origin) origins;
    Map node_by_id;
    size_t copied_attributes;
    // As in Records. With a view, the links are the input's own values, and their own origins.
    LinkView *view_link;
    bool is_directed, lists_cables, is_simple, is_discovered;
} Draft;

// Origins are pointers into the text. NULL if that is not UTF-8.
MUST_CHECK Draft *draft_of_text(Arena *arena, const Source *source, Diagnostics *diagnostics);
// Origins are the document's values.
Draft *draft_of_json(Arena *arena, const JsonDocument *document, Diagnostics *diagnostics);

// A NULL origin is the file as a whole.
Place draft_place(const Draft *draft, const void *origin);
#define DRAFT_FAIL(draft, origin, ...)                                                             \
    FAIL((draft)->diagnostics, draft_place(draft, origin), __VA_ARGS__)

// These return the record. An id that is NULL or repeated is refused by draft_finish.
json_t *draft_node(Draft *draft, const void *origin, const char *id);
json_t *draft_link(Draft *draft, const void *origin, const char *source, const char *target);
// NULL if no node has that id.
json_t *draft_find(const Draft *draft, const char *id);
// The node of that id, which is added if it is new.
json_t *draft_mention(Draft *draft, const void *origin, const char *id);
// Refuses an `owner[key]` that is there and is no list.
MUST_CHECK bool draft_check_list(const Draft *draft, const json_t *owner, const char *key);
// Counts attributes that have been copied, and lets a reader stop as soon as it has too much.
MUST_CHECK bool draft_check_size(Draft *draft, const void *origin, size_t copied);
MUST_CHECK Topology *draft_finish(Arena *arena, const Draft *draft);

// Does nothing for NULL or empty text.
void record_set(json_t *record, const char *name, const char *text);
// Copies the attributes that the record lacks, up to just past the limit on their number.
void record_inherit(json_t *record, const json_t *attributes);

// NULL unless `object[key]` is a string.
static inline const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

MUST_CHECK bool check_utf8(const Source *source, Diagnostics *diagnostics);
