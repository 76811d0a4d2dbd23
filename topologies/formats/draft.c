#include "topologies/formats/draft.h"

static bool is_utf8(const char *text, size_t length) {
    json_t *string = json_stringn(text, length);
    json_decref(string);
    return string != NULL;
}

bool check_utf8(const Source *source, Diagnostics *diagnostics) {
    if (is_utf8(source->text, source->length))
        return true;
    const char *line = source->text;
    while (strchr(line, '\n') && is_utf8(line, strcspn(line, "\n")))
        line = strchr(line, '\n') + 1;
    return FAIL(diagnostics, ((Place){source, (size_t)(line - source->text)}),
                "this line is not UTF-8; save the file as UTF-8");
}

static Draft *create(Arena *arena, const Source *source, OriginLocator *locate, const void *input,
                     Diagnostics *diagnostics) {
    Draft *draft = NEW(arena, Draft);
    *draft = (Draft){arena,
                     diagnostics,
                     source,
                     locate,
                     input,
                     .nodes = json_owned_by(arena, json_array()),
                     .links = json_owned_by(arena, json_array())};
    return draft;
}

static Place locate_in_text(const void *input, const void *origin) {
    const Source *source = input;
    return (Place){source, (size_t)((const char *)origin - source->text)};
}

Draft *draft_of_text(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    return check_utf8(source, diagnostics)
               ? create(arena, source, locate_in_text, source, diagnostics)
               : NULL;
}

static Place locate_in_json(const void *document, const void *value) {
    return json_place(document, value);
}

Draft *draft_of_json(Arena *arena, const JsonDocument *document, Diagnostics *diagnostics) {
    return create(arena, document->source, locate_in_json, document, diagnostics);
}

Place draft_place(const Draft *draft, const void *origin) {
    return origin ? draft->locate(draft->input, origin) : (Place){draft->source, WHOLE_FILE};
}

void record_set(json_t *record, const char *name, const char *text) {
    if (text && *text)
        json_object_set_new_nocheck(record, name, json_string_nocheck(text));
}

void record_inherit(json_t *record, const json_t *attributes) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)attributes, key, value) {
        if (json_object_size(record) > MAX_ATTRIBUTES)
            return;
        if (!json_object_get(record, key))
            json_object_set_nocheck(record, key, value);
    }
}

static json_t *add_record(Draft *draft, json_t *list, const void *origin) {
    json_t *record = json_object();
    json_array_append_new(list, record);
    PUSH(draft->arena, &draft->origins, (Origin){record, origin});
    return record;
}

json_t *draft_node(Draft *draft, const void *origin, const char *id) {
    if (id)
        map_intern_name(draft->arena, &draft->node_by_id, id, (int)json_array_size(draft->nodes));
    json_t *node = add_record(draft, draft->nodes, origin);
    record_set(node, "id", id);
    return node;
}

json_t *draft_find(const Draft *draft, const char *id) {
    int index = id ? map_get_name(&draft->node_by_id, id) : -1;
    return index < 0 ? NULL : json_array_get(draft->nodes, index);
}

json_t *draft_mention(Draft *draft, const void *origin, const char *id) {
    json_t *node = draft_find(draft, id);
    return node ? node : draft_node(draft, origin, id);
}

json_t *draft_link(Draft *draft, const void *origin, const char *source, const char *target) {
    json_t *link = add_record(draft, draft->links, origin);
    record_set(link, END_KEYS[0], source);
    record_set(link, END_KEYS[1], target);
    return link;
}

bool draft_check_list(const Draft *draft, const json_t *owner, const char *key) {
    const json_t *list = json_object_get(owner, key);
    return !list || json_is_array(list) || json_is_null(list) ||
           DRAFT_FAIL(draft, list, "\"%s\" must be a list", key);
}

bool draft_check_size(Draft *draft, const void *origin, size_t copied) {
    draft->copied_attributes += copied;
    return topology_fits(json_array_size(draft->nodes), json_array_size(draft->links),
                         draft->copied_attributes) ||
           DRAFT_FAIL(draft, origin, PAST_THE_LIMIT);
}

static Place locate_record(const void *input, const json_t *record,
                           const char *key __attribute__((unused))) {
    const Draft *draft = input;
    EACH (entry, draft->origins)
        if (entry->record == record)
            return draft_place(draft, entry->origin);
    return draft_place(draft, draft->view_link && json_is_object(record) ? record : NULL);
}

Topology *draft_finish(Arena *arena, const Draft *draft) {
    Records records = {
        .nodes = draft->nodes,
        .links = draft->links,
        .view_link = draft->view_link,
        .is_directed = draft->is_directed,
        .lists_cables = draft->lists_cables,
        .is_simple = draft->is_simple,
        .numbers_are_text = true,
        .is_discovered = draft->is_discovered,
        .locate = locate_record,
        .input = draft,
    };
    return records_to_topology(arena, &records, draft->diagnostics);
}
