// GML. igraph builds the graph; this walks the lists to outline it.
#include <ctype.h>

#include "topologies/formats/formats.h"
#include "topologies/formats/outline.h"
#include "topologies/formats/references.h"

enum { MAX_DEPTH = 32, MAX_FLAT_NAME = 256 };

// What a list describes.
typedef enum { LIST_FILE, LIST_GRAPH, LIST_NODE, LIST_EDGE, LIST_INNER } ListKind;

typedef struct {
    ListKind kind;
    int depth;
    const char *start;
    const char *prefix; // "capacity_" inside `capacity [ ... ]`
    ListKind owner;     // what its values belong to
    Span ids[2];        // a node's id, or an edge's source and target
} List;

typedef struct {
    Outline outline;
    const char *cursor;
    int graph_count;
    Map node_keys, link_keys;
    Text flat_key;
} Walk;

#define REFUSE(walk, at, ...)                                                                      \
    FAIL((walk)->outline.diagnostics, outline_place(&(walk)->outline, at), __VA_ARGS__)

// token = '[' | ']' | string | word. It is empty at the end, and at a string that is not closed.
static Span take_token(Walk *walk) {
    const char *at = walk->cursor;
    while (*(at += strspn(at, " \t\n")) == '#')
        at += strcspn(at, "\n");
    Span token = {at, *at == '[' || *at == ']' ? 1 : strcspn(at, " \t\n[]\"")};
    const char *closing_quote = *at == '"' ? strchr(at + 1, '"') : NULL;
    if (closing_quote)
        token.length = (size_t)(closing_quote + 1 - at);
    walk->cursor = at + token.length;
    return token;
}

// NetworkX writes every character outside ASCII as "&#252;", which igraph leaves as it is.
static void decode_reference(Outline *outline, const char *start) {
    Text character = {.arena = outline->arena};
    size_t length = reference_decode(&character, start);
    const char *text = text_string(&character);
    if (length && (unsigned char)*text >= ' ')
        outline_replace(outline, (Span){start, length},
                        *text == '"'   ? "&quot;"
                        : *text == '&' ? "&amp;"
                                       : text);
}

// Every value becomes a string, so that igraph neither rounds it nor converts a mixed column.
static void edit_value(Outline *outline, Span value) {
    const char *end = value.start + value.length;
    if (*value.start != '"') {
        outline_replace(outline, (Span){value.start, 0}, "\"");
        outline_replace(outline, (Span){end, 0}, "\"");
        return;
    }
    for (const char *at = value.start; (at = memchr(at, '&', end - at)); at++) {
        if (at[1] == '#')
            decode_reference(outline, at);
        else
            outline_mend_ampersand(outline, at);
    }
}

static void count_column(Walk *walk, const List *list, Span key) {
    if (list->owner != LIST_NODE && list->owner != LIST_EDGE)
        return;
    Text *name = &walk->flat_key;
    name->length = 0;
    text_append(name, list->prefix);
    text_append_bytes(name, key.start, key.length);
    map_intern(name->arena, list->owner == LIST_NODE ? &walk->node_keys : &walk->link_keys,
               name->bytes, name->length, 0);
    walk->outline.node_columns = walk->node_keys.count;
    walk->outline.link_columns = walk->link_keys.count;
}

static void visit_value(Walk *walk, List *list, Span key, Span value) {
    if (list->kind == LIST_GRAPH && span_is(key, "directed")) {
        walk->outline.is_directed = span_is(value, "1");
        outline_replace(&walk->outline, value, "1");
    } else if ((list->kind == LIST_NODE && span_is(key, "id")) ||
               (list->kind == LIST_EDGE && span_is(key, "source"))) {
        list->ids[0] = value;
    } else if (list->kind == LIST_EDGE && span_is(key, "target")) {
        list->ids[1] = value;
    } else if (list->kind != LIST_FILE) {
        outline_replace(&walk->outline, (Span){key.start, 0}, list->prefix);
        edit_value(&walk->outline, value);
        count_column(walk, list, key);
    }
}

static ListKind kind_of(const List *outer, Span key) {
    if (outer->kind == LIST_FILE && span_is(key, "graph"))
        return LIST_GRAPH;
    if (outer->kind == LIST_GRAPH && span_is(key, "node"))
        return LIST_NODE;
    return outer->kind == LIST_GRAPH && span_is(key, "edge") ? LIST_EDGE : LIST_INNER;
}

static bool visit_pairs(Walk *walk, List *list);

// igraph drops inner lists, so `capacity [ stage 5 ]` becomes `capacity_stage 5`.
static bool visit_list(Walk *walk, const List *outer, Span key, Span bracket) {
    Outline *outline = &walk->outline;
    List list = {kind_of(outer, key), outer->depth + 1, key.start, .prefix = ""};
    list.owner = list.kind == LIST_INNER ? outer->owner : list.kind;
    if (list.depth > MAX_DEPTH)
        return REFUSE(walk, key.start, "lists nest deeper than the limit of %d", MAX_DEPTH);
    if (strlen(outer->prefix) + key.length > MAX_FLAT_NAME)
        return REFUSE(walk, key.start,
                      "the names of these nested lists are past the limit of %d bytes together",
                      MAX_FLAT_NAME);
    if (list.kind == LIST_GRAPH && walk->graph_count++)
        return REFUSE(walk, key.start, "a topology is one graph; remove this second one");
    if (list.kind == LIST_GRAPH)
        outline_replace(outline, bracket, "[ directed 1 ");
    if (list.kind == LIST_INNER) {
        list.prefix =
            string_format(outline->arena, "%s%.*s_", outer->prefix, (int)key.length, key.start);
        outline_replace(outline, key, "");
        outline_replace(outline, bracket, " ");
    }
    if (!visit_pairs(walk, &list))
        return false;
    if (list.kind == LIST_INNER)
        outline_replace(outline, (Span){walk->cursor - 1, 1}, " ");
    if (list.kind == LIST_EDGE)
        return outline_add_link(
            outline, (OutlinedLink){.start = key.start, .ends = {list.ids[0], list.ids[1]}});
    return list.kind != LIST_NODE || outline_add_node(outline, key.start, list.ids[0]);
}

// pairs = { key ( value | '[' pairs ']' ) }
static bool visit_pairs(Walk *walk, List *list) {
    while (true) {
        Span key = take_token(walk);
        if (*key.start == (list->kind == LIST_FILE ? '\0' : ']'))
            return true;
        if (!*key.start)
            return REFUSE(walk, list->start, "this list is never closed with ']'");
        if (!isalpha((unsigned char)*key.start) && *key.start != '_')
            return REFUSE(walk, key.start, "expected the name of an attribute");
        Span value = take_token(walk);
        if (!value.length || span_is(value, "]"))
            return REFUSE(walk, key.start, "'%.*s' has no value, or a string that is never closed",
                          (int)key.length, key.start);
        if (!span_is(value, "["))
            visit_value(walk, list, key, value);
        else if (!visit_list(walk, list, key, value))
            return false;
    }
}

bool gml_is(const char *text) {
    for (const char *at = text; (at = strstr(at, "graph"));) {
        at += strlen("graph");
        at += strspn(at, " \t\n");
        if (*at == '[')
            return true;
    }
    return false;
}

Topology *gml_read(Arena *arena, Arena *scratch, const Source *source, Diagnostics *diagnostics) {
    Walk walk = {.outline = outline_start(scratch, source, diagnostics),
                 .cursor = source->text,
                 .flat_key.arena = scratch};
    List file = {.kind = LIST_FILE, .prefix = ""};
    return visit_pairs(&walk, &file) ? outline_read(arena, &walk.outline, SYNTAX_GML) : NULL;
}
