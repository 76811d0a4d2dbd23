// The kinds of JSON, which are told apart by their keys.
#include "base/json_size.h"
#include "topologies/formats/formats.h"

typedef struct {
    JsonTest *recognises;
    JsonReader *read;
} JsonFormat;

// Anything else is taken for node-link JSON, whose errors then say what is missing.
static const JsonFormat JSON_FORMATS[] = {
    {mininet_is, mininet_read},
    {onos_is, onos_read},
    {opendaylight_is, opendaylight_read},
};

Topology *topology_from_json(Arena *arena, const JsonDocument *document, const json_t *value,
                             Diagnostics *diagnostics) {
    JsonReader *read = node_link_read;
    for (size_t i = 0; i < COUNT_OF(JSON_FORMATS) && !json_object_get(value, "nodes"); i++)
        if (JSON_FORMATS[i].recognises(value))
            read = JSON_FORMATS[i].read;
    Arena *scratch = arena_child(arena);
    Topology *topology = read(arena, scratch, document, value, diagnostics);
    arena_destroy(scratch);
    return topology;
}

static const char *string_end(const char *quote) {
    const char *at = quote + 1;
    while (*(at += strcspn(at, "\"\\")) == '\\')
        at += at[1] ? 2 : 1;
    return at;
}

// "} {" at the top level becomes ",  ", which moves no place.
static const Source *join_objects(Arena *arena, const Source *source) {
    char *joined = NULL;
    int depth = 0;
    for (const char *at = source->text; *(at += strcspn(at, "\"{}")); at++) {
        if (*at == '"' && !*(at = string_end(at)))
            break;
        depth += (*at == '{') - (*at == '}');
        if (*at != '}' || depth)
            continue;
        const char *next = at + 1 + strspn(at + 1, " \t\n");
        if (*next != '{')
            break;
        joined = joined ? joined : arena_copy(arena, source->text, source->length + 1);
        joined[at - source->text] = ',';
        joined[next - source->text] = ' ';
    }
    Source copy = {source->name, joined, source->length};
    return joined ? arena_copy(arena, &copy, sizeof copy) : source;
}

const JsonDocument *json_file_parse(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    if (!json_check_size(source, MAX_FILE_VALUES, diagnostics))
        return NULL;
    const JsonDocument *document = json_document_parse(arena, source, diagnostics_create(arena));
    if (document)
        return document;
    // Places point into the joined text, so it must live as long as they do.
    return json_document_parse(arena, join_objects(diagnostics->arena, source), diagnostics);
}

// A list, a comment or a Markdown fence is a try at JSON, and JSON's errors explain it best.
bool json_file_is(const char *text) {
    return strspn(text, "{[/`") > 0;
}

Topology *json_file_read(Arena *arena, Arena *scratch, const Source *source,
                         Diagnostics *diagnostics) {
    const JsonDocument *document = json_file_parse(scratch, source, diagnostics);
    return document ? topology_from_json(arena, document, document->root, diagnostics) : NULL;
}
