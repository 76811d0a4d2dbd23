// GraphML. igraph parses the XML; this walks the tags to outline it.
#include "topologies/formats/formats.h"
#include "topologies/formats/outline.h"

static const char SPACE[] = " \t\n";

typedef struct {
    Outline outline;
    const char *cursor;
    int key_count, graph_count;
} Walk;

typedef struct {
    Span name, value;
} Attribute;

static Span take_name(Walk *walk) {
    walk->cursor += strspn(walk->cursor, SPACE);
    Span name = {walk->cursor, strcspn(walk->cursor, " \t\n=/<>")};
    walk->cursor += name.length;
    return name;
}

// attribute = name '=' quoted value. At the end of the tag, or at bad XML, the cursor stays.
static bool take_attribute(Walk *walk, Attribute *attribute) {
    const char *start = walk->cursor;
    attribute->name = take_name(walk);
    const char *quote = walk->cursor + strspn(walk->cursor, " \t\n=");
    const char *end = *quote == '"' || *quote == '\'' ? strchr(quote + 1, *quote) : NULL;
    walk->cursor = end ? end + 1 : start;
    if (end)
        attribute->value = (Span){quote + 1, (size_t)(end - quote - 1)};
    return end != NULL;
}

// Looks ahead in the current tag. The span is empty, and starts nowhere, if it is missing.
static Span peek_value(Walk *walk, const char *name) {
    const char *start = walk->cursor;
    Span value = {0};
    for (Attribute attribute; !value.start && take_attribute(walk, &attribute);)
        if (span_is(attribute.name, name))
            value = attribute.value;
    walk->cursor = start;
    return value;
}

// Every key becomes a string, since igraph refuses some types ("integer") and reports a bad number
// without its place. A tag makes its name unique: NetworkX has a key for each type of a name.
static bool edit_key(Walk *walk, const char *start) {
    Span domain = peek_value(walk, "for"), name = peek_value(walk, "attr.name");
    if (name.length && (!domain.length || span_is(domain, "all")))
        return FAIL(walk->outline.diagnostics, outline_place(&walk->outline, start),
                    "the key '%.*s' must say for=\"node\" or for=\"edge\"", (int)name.length,
                    name.start);
    walk->outline.node_columns += span_is(domain, "node");
    walk->outline.link_columns += span_is(domain, "edge");
    if (!peek_value(walk, "attr.type").start)
        outline_replace(&walk->outline, (Span){walk->cursor, 0}, " attr.type=\"string\"");
    Span id = peek_value(walk, "id");
    if (!name.start && span_is(id, "id")) // igraph would take its data for the nodes' ids
        outline_replace(&walk->outline, (Span){walk->cursor, 0}, " attr.name=\"key:id\"");
    for (Attribute attribute; take_attribute(walk, &attribute);) {
        if (span_is(attribute.name, "attr.type"))
            outline_replace(&walk->outline, attribute.value, "string");
        else if (span_is(attribute.name, "attr.name"))
            outline_replace(&walk->outline, (Span){attribute.value.start, 0},
                            string_format(walk->outline.arena, "%d:", walk->key_count++));
    }
    return true;
}

static bool edit_graph(Walk *walk, const char *start) {
    if (walk->graph_count++)
        return FAIL(walk->outline.diagnostics, outline_place(&walk->outline, start),
                    "a topology is one graph; remove or ungroup this second one");
    Span direction = peek_value(walk, "edgedefault");
    walk->outline.is_directed = span_is(direction, "directed");
    if (direction.start) {
        outline_replace(&walk->outline, direction, "directed");
        walk->cursor = direction.start + direction.length;
    } else {
        outline_replace(&walk->outline, (Span){walk->cursor, 0}, " edgedefault=\"directed\"");
    }
    return true;
}

static bool visit_edge(Walk *walk, const char *start) {
    const char *cursor = walk->cursor;
    OutlinedLink link = {.start = start};
    for (Attribute attribute; take_attribute(walk, &attribute);) {
        for (int end = 0; end < 2; end++) {
            if (span_is(attribute.name, end ? "target" : "source"))
                link.ends[end] = attribute.value;
            else if (span_is(attribute.name, end ? "targetport" : "sourceport"))
                link.ports[end] = attribute.value;
        }
        walk->outline.is_directed |=
            span_is(attribute.name, "directed") && span_is(attribute.value, "true");
    }
    walk->cursor = cursor;
    return outline_add_link(&walk->outline, link);
}

static bool visit_tag(Walk *walk) {
    const char *start = walk->cursor++;
    Span name = take_name(walk);
    Outline *outline = &walk->outline;
    if (span_is(name, "edge"))
        return visit_edge(walk, start);
    if (span_is(name, "node"))
        return outline_add_node(outline, start, peek_value(walk, "id"));
    if (span_is(name, "key"))
        return edit_key(walk, start);
    if (span_is(name, "graph"))
        return edit_graph(walk, start);
    if (span_is(name, "hyperedge"))
        return FAIL(outline->diagnostics, outline_place(outline, start),
                    "a link joins two nodes; replace this hyperedge with edges");
    return true;
}

static bool skip_between(Walk *walk, const char *opening, const char *closing) {
    if (!string_starts_with(walk->cursor, opening))
        return false;
    const char *end = strstr(walk->cursor, closing);
    walk->cursor = end ? end : strchr(walk->cursor, '\0');
    return true;
}

bool graphml_is(const char *text) {
    return *text == '<' && strstr(text, "<graphml");
}

Topology *graphml_read(Arena *arena, Arena *scratch, const Source *source,
                       Diagnostics *diagnostics) {
    Walk walk = {.outline = outline_start(scratch, source, diagnostics), .cursor = source->text};
    while (*(walk.cursor += strcspn(walk.cursor, "<&"))) {
        if (*walk.cursor == '&')
            outline_mend_ampersand(&walk.outline, walk.cursor++);
        else if (!skip_between(&walk, "<!--", "-->") && !skip_between(&walk, "<![CDATA[", "]]>") &&
                 !visit_tag(&walk))
            return NULL;
    }
    if (!strstr(walk.outline.copied_to, "</graphml")) {
        report_error(diagnostics, outline_place(&walk.outline, walk.cursor),
                     "the file ends before </graphml>");
        return NULL;
    }
    return outline_read(arena, &walk.outline, SYNTAX_GRAPHML);
}
