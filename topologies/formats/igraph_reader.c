#include "topologies/formats/igraph_reader.h"

#include <ctype.h>
#include <igraph.h>
#include <math.h>

// igraph's error handler takes no context, and the default one aborts.
static _Thread_local char first_failure[256];

static void note_failure(const char *reason, const char *file __attribute__((unused)),
                         int line __attribute__((unused)),
                         igraph_error_t code __attribute__((unused))) {
    if (!*first_failure)
        snprintf(first_failure, sizeof first_failure, "%.*s", (int)strcspn(reason, "\n"), reason);
    IGRAPH_FINALLY_FREE();
}

static bool set_text(json_t *record, const char *name, const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return !length || json_object_set_new(record, name, json_stringn(text, length)) == 0;
}

// igraph leaves each '&' of a GraphML id as "&#38;".
static const char *decode_id(Arena *arena, const char *id) {
    Text decoded = {.arena = arena};
    for (const char *entity; (entity = strstr(id, "&#38;")); id = entity + strlen("&#38;"))
        text_append_bytes(&decoded, id, entity + 1 - id);
    text_append(&decoded, id);
    return text_string(&decoded);
}

// igraph fills the gaps in a column with "" or NaN. Returns false for text that is not UTF-8.
static bool copy_column(Arena *arena, const igraph_t *graph, bool of_edges, const char *column,
                        igraph_attribute_type_t type, json_t *records) {
    const char *tag_end = strchr(column, ':'), *name = tag_end ? tag_end + 1 : column;
    bool is_node_id = !of_edges && string_equal(name, "id");
    if (is_node_id && tag_end)
        return true; // the Topology Zoo has data of this name beside the node's own id
    size_t index;
    json_t *record;
    json_array_foreach (records, index, record) {
        const char *text = "";
        if (type == IGRAPH_ATTRIBUTE_STRING)
            text = of_edges ? EAS(graph, column, index) : VAS(graph, column, index);
        else if (type == IGRAPH_ATTRIBUTE_NUMERIC && !of_edges && !isnan(VAN(graph, column, index)))
            text = string_format(arena, "%.17g", VAN(graph, column, index));
        if (!set_text(record, name, is_node_id ? decode_id(arena, text) : text))
            return false;
    }
    return true;
}

static bool copy_columns(Arena *arena, const igraph_t *graph, bool of_edges, json_t *records) {
    for (igraph_integer_t left = of_edges ? igraph_ecount(graph) : igraph_vcount(graph); left;
         left--)
        json_array_append_new(records, json_object());
    igraph_strvector_t names = {0};
    igraph_vector_int_t types = {0};
    bool succeeded =
        !igraph_strvector_init(&names, 0) && !igraph_vector_int_init(&types, 0) &&
        !(of_edges ? igraph_cattribute_list(graph, NULL, NULL, NULL, NULL, &names, &types)
                   : igraph_cattribute_list(graph, NULL, NULL, &names, &types, NULL, NULL));
    for (igraph_integer_t i = 0; succeeded && i < igraph_strvector_size(&names); i++)
        succeeded = copy_column(arena, graph, of_edges, igraph_strvector_get(&names, i),
                                VECTOR(types)[i], records);
    igraph_strvector_destroy(&names);
    igraph_vector_int_destroy(&types);
    return succeeded;
}

static void copy_ends(const igraph_t *graph, const json_t *nodes, json_t *links) {
    size_t index;
    json_t *link;
    json_array_foreach (links, index, link) {
        const json_t *source = json_array_get(nodes, IGRAPH_FROM(graph, index));
        const json_t *target = json_array_get(nodes, IGRAPH_TO(graph, index));
        json_object_set(link, "source", json_object_get(source, "id"));
        json_object_set(link, "target", json_object_get(target, "id"));
    }
}

static bool read_graph(const Text *text, GraphSyntax syntax, json_t *nodes, json_t *links) {
    FILE *stream = fmemopen(text->bytes, text->length, "r");
    if (!stream)
        return false;
    igraph_t graph;
    igraph_error_t failed = syntax == SYNTAX_GML ? igraph_read_graph_gml(&graph, stream)
                                                 : igraph_read_graph_graphml(&graph, stream, 0);
    fclose(stream);
    if (failed)
        return false;
    bool succeeded = copy_columns(text->arena, &graph, false, nodes) &&
                     copy_columns(text->arena, &graph, true, links);
    copy_ends(&graph, nodes, links);
    igraph_destroy(&graph);
    return succeeded;
}

const char *igraph_reader_run(const Text *text, GraphSyntax syntax, json_t *nodes, json_t *links) {
    *first_failure = '\0';
    igraph_attribute_table_t *table = igraph_set_attribute_table(&igraph_cattribute_table);
    igraph_error_handler_t *on_error = igraph_set_error_handler(note_failure);
    igraph_warning_handler_t *on_warning =
        igraph_set_warning_handler(igraph_warning_handler_ignore);
    bool succeeded = read_graph(text, syntax, nodes, links);
    igraph_set_warning_handler(on_warning);
    igraph_set_error_handler(on_error);
    igraph_set_attribute_table(table);
    if (succeeded)
        return NULL;
    return *first_failure ? first_failure : "its text is not UTF-8; save it as UTF-8";
}
