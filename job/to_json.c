#include "job/to_json.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

// Every decimal of this many digits survives a double, so 0.1 prints as 0.1.
enum { SIGNIFICANT_DIGITS = 15 };

json_t *text_to_json(const char *text) {
    json_t *value = json_string(text);
    char *ascii = value ? NULL : strdup(text);
    if (!ascii)
        return value;
    for (char *at = ascii; *at; at++)
        if (!isascii(*at))
            *at = '?';
    value = json_string(ascii);
    free(ascii);
    return value;
}

json_t *amounts_to_json(const Resources *resources) {
    json_t *amounts = json_object();
    EACH (resource, *resources)
        json_object_set_new(amounts, resource->name, number_to_json(resource->amount));
    return amounts;
}

json_t *segment_ids_to_json(const Segments *segments, Bits set) {
    json_t *ids = json_array();
    EACH_BIT (index, set)
        json_array_append_new(ids, json_integer(segments->at[index].id));
    return ids;
}

json_t *segment_to_json(const Segments *segments, int index) {
    const Segment *segment = &segments->at[index];
    json_t *object = json_pack("{si so so}", "id", segment->id, "after",
                               segment_ids_to_json(segments, segment->after), "needs",
                               amounts_to_json(&segment->needs));
    if (segment->scope != SCOPE_LOCAL)
        json_object_set_new(object, "scope", json_string(scope_name(segment->scope)));
    if (segment->first_switch_only)
        json_object_set_new(object, "first_switch_only", json_true());
    if (segment->together)
        json_object_set_new(object, "together", segment_ids_to_json(segments, segment->together));
    return object;
}

json_t *digest_to_json(Digest digest) {
    return json_sprintf("%016" PRIx64, digest);
}

Digest digest_from_json(const json_t *value) {
    return json_is_string(value) ? strtoull(json_string_value(value), NULL, 16) : 0;
}

void place_into_json(json_t *object, Place place) {
    Position position = place_position(place);
    if (place.source)
        json_object_set_new(object, "file", text_to_json(place.source->name));
    if (position.line) {
        json_object_set_new(object, "line", json_integer(position.line));
        json_object_set_new(object, "column", json_integer(position.column));
    }
}

static json_t *message_to_json(const Diagnostic *diagnostic) {
    json_t *object = json_pack("{so}", "detail", text_to_json(diagnostic->message));
    place_into_json(object, diagnostic->place);
    return object;
}

json_t *diagnostic_to_json(const Diagnostic *diagnostic) {
    json_t *object = message_to_json(diagnostic);
    if (diagnostic->note) {
        json_t *notes = json_array();
        for (const Diagnostic *note = diagnostic->note; note; note = note->note)
            json_array_append_new(notes, message_to_json(note));
        json_object_set_new(object, "notes", notes);
    }
    return object;
}

static int append_chunk(const char *bytes, size_t length, void *text) {
    text_append_bytes(text, bytes, length);
    return 0;
}

void text_append_json(Text *text, json_t *value, size_t flags) {
    flags |= JSON_ENCODE_ANY | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS);
    // jansson fails here only when it has had no memory, which the arena knows how to report.
    if (json_dump_callback(value, append_chunk, text, flags) != 0)
        arena_allocate(text->arena, SIZE_MAX, 1);
    json_decref(value);
}
