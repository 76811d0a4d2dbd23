#include "topologies/formats/yaml.h"

#include <yaml.h>

#include "base/lazy_library.h"
#include "topologies/topology.h"

// clang-format off
#define YAML_FUNCTIONS(X)                                                                          \
    X(yaml_parser_initialize) X(yaml_parser_set_input_string) X(yaml_parser_parse)                 \
    X(yaml_parser_delete) X(yaml_event_delete)
// clang-format on
LAZY_LIBRARY(Yaml, yaml_load, "libyaml-0.so.2", YAML_FUNCTIONS)

// Aliases nest values too, so the number of anchors also bounds how deep freeing them recurses.
enum { MAX_DEPTH = 32, MAX_ANCHORS = 1000, MAX_MERGED_KEYS = 4000000 };

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    YamlDocument *document;
    Yaml yaml;
    yaml_parser_t parser;
    yaml_event_t event;
    json_t *anchors;
    size_t value_count, anchor_count, merged_keys;
} Reader;

static Place place_at(const Source *source, size_t line, size_t column) {
    const char *at = source->text;
    for (; line && strchr(at, '\n'); line--)
        at = strchr(at, '\n') + 1;
    for (; *at && (column || !starts_character(*at)); at++)
        column -= starts_character(*at);
    return (Place){source, (size_t)(at - source->text)};
}

Place yaml_place(const YamlDocument *document, const json_t *value) {
    EACH (mark, document->marks)
        if (mark->value == value)
            return place_at(document->source, mark->line, mark->column);
    return (Place){document->source, WHOLE_FILE};
}

#define REFUSE(reader, mark, ...)                                                                  \
    FAIL((reader)->diagnostics, place_at((reader)->document->source, (mark).line, (mark).column),  \
         __VA_ARGS__)

static bool advance(Reader *reader) {
    reader->yaml.yaml_event_delete(&reader->event);
    if (reader->yaml.yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    const char *problem = reader->parser.problem;
    return REFUSE(reader, reader->parser.problem_mark, "this is not valid YAML: %s",
                  problem ? problem : "it cannot be read");
}

static bool read_value(Reader *reader, int depth, json_t **value);

static bool read_items(Reader *reader, int depth, json_t *list) {
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        json_t *item = NULL;
        bool is_read = read_value(reader, depth + 1, &item);
        json_array_append_new(list, item);
        if (!is_read)
            return false;
    }
    return false;
}

// "<<" names a mapping, or a list of them, whose keys fill the gaps.
static bool merge(Reader *reader, json_t *object) {
    json_t *merged = json_object_get(object, "<<");
    if (!merged)
        return true;
    json_owned_by(reader->arena, json_incref(merged));
    json_object_del(object, "<<");
    for (size_t i = 0; i < MAX(json_array_size(merged), 1); i++) {
        json_t *other = json_is_array(merged) ? json_array_get(merged, i) : merged;
        reader->merged_keys += json_object_size(other) + 1;
        if (reader->merged_keys > MAX_MERGED_KEYS)
            return REFUSE(reader, reader->event.start_mark,
                          "'<<' copies more keys than the limit of %d", MAX_MERGED_KEYS);
        json_object_update_missing(object, other);
    }
    return true;
}

static bool read_pairs(Reader *reader, int depth, json_t *object) {
    while (advance(reader)) {
        const yaml_event_t *event = &reader->event;
        if (event->type == YAML_MAPPING_END_EVENT)
            return merge(reader, object);
        if (event->type != YAML_SCALAR_EVENT)
            return REFUSE(reader, event->start_mark,
                          "a key must be plain text; if this is a template, render it first");
        const char *key = string_copy(reader->arena, (const char *)event->data.scalar.value,
                                      event->data.scalar.length);
        if (json_object_get(object, key))
            return REFUSE(reader, event->start_mark, "'%s' is given twice", key);
        json_t *value = NULL;
        bool is_read = advance(reader) && read_value(reader, depth + 1, &value);
        json_object_set_new(object, key, value);
        if (!is_read)
            return false;
    }
    return false;
}

static json_t *scalar_value(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!*text || string_equal(text, "~") || string_equal(text, "null"));
    return is_null ? json_null() : json_string_nocheck(text);
}

// The caller owns `*value`, even after a failure.
static bool read_value(Reader *reader, int depth, json_t **value) {
    const yaml_event_t *event = &reader->event;
    yaml_event_type_t type = event->type;
    // Every kind of event that comes here has the anchor first.
    const char *name = (const char *)event->data.alias.anchor;
    if (type == YAML_ALIAS_EVENT) {
        *value = json_incref(json_object_get(reader->anchors, name));
        return *value || REFUSE(reader, event->start_mark, "no anchor is called '%s'", name);
    }
    if (depth > MAX_DEPTH)
        return REFUSE(reader, event->start_mark, "this nests deeper than the limit of %d",
                      MAX_DEPTH);
    if (++reader->value_count > MAX_FILE_VALUES)
        return REFUSE(reader, event->start_mark, "this is past the limit of %d values",
                      MAX_FILE_VALUES);
    const char *anchor = name ? string_copy(reader->arena, name, strlen(name)) : NULL;
    *value = type == YAML_SCALAR_EVENT           ? scalar_value(event)
             : type == YAML_SEQUENCE_START_EVENT ? json_array()
                                                 : json_object();
    if (!json_is_null(*value))
        PUSH(reader->arena, &reader->document->marks,
             (YamlMark){*value, event->start_mark.line, event->start_mark.column});
    if ((json_is_array(*value) && !read_items(reader, depth, *value)) ||
        (json_is_object(*value) && !read_pairs(reader, depth, *value)))
        return false;
    if (anchor && ++reader->anchor_count > MAX_ANCHORS)
        return REFUSE(reader, event->start_mark, "this is past the limit of %d anchors",
                      MAX_ANCHORS);
    if (anchor)
        json_object_set(reader->anchors, anchor, *value);
    return true;
}

static bool read_document(Reader *reader) {
    do
        if (!advance(reader))
            return false;
    while (reader->event.type == YAML_STREAM_START_EVENT ||
           reader->event.type == YAML_DOCUMENT_START_EVENT);
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return true;
    bool is_read = read_value(reader, 0, &reader->document->root);
    json_owned_by(reader->arena, reader->document->root);
    // Reading on shows up text that is left over, such as a line indented too little.
    return is_read && advance(reader) && advance(reader);
}

const YamlDocument *yaml_read(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    Reader reader = {arena, diagnostics, NEW(arena, YamlDocument),
                     .anchors = json_owned_by(arena, json_object())};
    const char *failure = yaml_load(arena, &reader.yaml);
    if (failure || !reader.yaml.yaml_parser_initialize(&reader.parser)) {
        report_fault(diagnostics, "%s", failure ? failure : "libyaml cannot start");
        return NULL;
    }
    reader.document->source = source;
    reader.yaml.yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source->text,
                                             source->length);
    bool is_read = read_document(&reader);
    reader.yaml.yaml_event_delete(&reader.event);
    reader.yaml.yaml_parser_delete(&reader.parser);
    return is_read ? reader.document : NULL;
}
