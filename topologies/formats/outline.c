#include "topologies/formats/outline.h"

#include <ctype.h>
#include <stdlib.h>

#include "topologies/formats/igraph_reader.h"
#include "topologies/records.h"
#include "topologies/values.h"

Outline outline_start(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    return (Outline){arena, source, diagnostics, .copy = {.arena = arena},
                     .copied_to = source->text};
}

Place outline_place(const Outline *outline, const char *at) {
    return (Place){outline->source, (size_t)(at - outline->source->text)};
}

void outline_replace(Outline *outline, Span span, const char *replacement) {
    text_append_bytes(&outline->copy, outline->copied_to, span.start - outline->copied_to);
    text_append(&outline->copy, replacement);
    outline->copied_to = span.start + span.length;
}

void outline_mend_ampersand(Outline *outline, const char *ampersand) {
    const char *end = ampersand + 1;
    while (isalnum((unsigned char)*end) || *end == '#')
        end++;
    if (*end != ';' || end == ampersand + 1)
        outline_replace(outline, (Span){ampersand, 1}, "&amp;");
}

static bool check_size(const Outline *outline, const char *at) {
    size_t nodes = outline->node_offsets.count, links = outline->links.count;
    if (MAX(outline->node_columns, outline->link_columns) > MAX_ATTRIBUTES)
        return FAIL(outline->diagnostics, outline_place(outline, at),
                    "the nodes or links are past the limit of %d attributes", MAX_ATTRIBUTES);
    return topology_fits(nodes, links,
                         nodes * outline->node_columns + links * outline->link_columns) ||
           FAIL(outline->diagnostics, outline_place(outline, at), PAST_THE_LIMIT);
}

bool outline_add_link(Outline *outline, OutlinedLink link) {
    PUSH(outline->arena, &outline->links, link);
    return check_size(outline, link.start);
}

bool outline_add_node(Outline *outline, const char *start, Span id) {
    Place place = outline_place(outline, start);
    if (!id.length)
        return FAIL(outline->diagnostics, place, "a node needs an id");
    int first =
        map_intern(outline->arena, &outline->node_offsets, id.start, id.length, (int)place.offset);
    if (first == (int)place.offset)
        return check_size(outline, start);
    report_error(outline->diagnostics, place, "two nodes have the id '%.*s'", (int)id.length,
                 id.start);
    report_note(outline->diagnostics, (Place){outline->source, first}, "the first is here");
    return false;
}

// igraph would invent the nodes that a GraphML edge names.
static bool check_ends(const Outline *outline) {
    EACH (link, outline->links)
        for (int end = 0; end < 2; end++) {
            Span id = link->ends[end];
            if (!id.length)
                return FAIL(outline->diagnostics, outline_place(outline, link->start),
                            "a link needs a %s", END_KEYS[end]);
            if (map_get(&outline->node_offsets, id.start, id.length) < 0)
                return FAIL(outline->diagnostics, outline_place(outline, id.start),
                            "the link's %s '%.*s' is not a declared node", END_KEYS[end],
                            (int)id.length, id.start);
        }
    return true;
}

typedef struct {
    const Outline *outline;
    const json_t *links;
} Locator;

static Place locate(const void *input, const json_t *record,
                    const char *key __attribute__((unused))) {
    const Locator *locator = input;
    const Outline *outline = locator->outline;
    size_t index;
    const json_t *link;
    json_array_foreach (locator->links, index, link)
        if (link == record)
            return outline_place(outline, outline->links.at[index].start);
    const char *id = json_string_value(json_object_get(record, "id"));
    int offset = id ? map_get_name(&outline->node_offsets, id) : -1;
    return (Place){outline->source, offset < 0 ? WHOLE_FILE : (size_t)offset};
}

// igraph's messages give a line, if anything.
static Place place_in_message(const Source *source, const char *message) {
    const char *mention = strcasestr(message, "line "), *at = source->text;
    long line = mention ? strtol(mention + strlen("line "), NULL, 10) : 0;
    for (long passed = 1; passed < line && strchr(at, '\n'); passed++)
        at = strchr(at, '\n') + 1;
    return (Place){source, line > 0 ? (size_t)(at - source->text) : WHOLE_FILE};
}

static void add_ports(const Outline *outline, const json_t *links) {
    EACH (link, outline->links)
        for (int end = 0; end < 2; end++) {
            json_t *record = json_array_get(links, link - outline->links.at);
            Span port = link->ports[end];
            if (port.length && !value_of(record, PORT_KEYS[end]))
                json_object_set_new(record, PORT_KEYS[end], json_stringn(port.start, port.length));
        }
}

Topology *outline_read(Arena *arena, Outline *outline, GraphSyntax syntax) {
    if (!check_size(outline, outline->copied_to) || !check_ends(outline))
        return NULL;
    text_append(&outline->copy, outline->copied_to);
    json_t *nodes = json_owned_by(outline->arena, json_array());
    json_t *links = json_owned_by(outline->arena, json_array());
    const char *failure = igraph_reader_run(&outline->copy, syntax, nodes, links);
    if (!failure && (json_array_size(nodes) != outline->node_offsets.count ||
                     json_array_size(links) != outline->links.count))
        failure = "some nodes or edges are repeated, or lie outside the graph";
    if (failure) {
        report_error(outline->diagnostics, place_in_message(outline->source, failure),
                     "this is not valid %s: %s", syntax == SYNTAX_GML ? "GML" : "GraphML", failure);
        return NULL;
    }
    add_ports(outline, links);
    Records records = {
        .nodes = nodes,
        .links = links,
        .is_directed = outline->is_directed,
        .numbers_are_text = true,
        .has_no_link_order = true,
        .locate = locate,
        .input = &(Locator){outline, links},
    };
    return records_to_topology(arena, &records, outline->diagnostics);
}
