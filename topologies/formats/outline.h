// Reading with igraph. Its readers keep no places and lose some things silently, so a format first
// walks the text to note its nodes and links, and to edit a copy into what igraph reads faithfully.
#pragma once

#include "topologies/topology.h"

// A stretch of the source's text.
typedef struct {
    const char *start;
    size_t length;
} Span;

typedef struct {
    const char *start;
    Span ends[2];
    Span ports[2]; // GraphML's own, which igraph passes over
} OutlinedLink;

typedef struct {
    Arena *arena;
    const Source *source;
    Diagnostics *diagnostics;
    Map node_offsets; // by id, as the text spells it
    VEC(OutlinedLink) links;
    size_t node_columns, link_columns; // igraph gives every node or link a cell in each
    bool is_directed;
    // The copy has the source's lines, and is always directed: igraph swaps the ends of undirected
    // edges, which would swap their ports. An attribute's name may start with "TAG:" to be unique.
    Text copy;
    const char *copied_to;
} Outline;

typedef enum { SYNTAX_GRAPHML, SYNTAX_GML } GraphSyntax;

Outline outline_start(Arena *arena, const Source *source, Diagnostics *diagnostics);
Place outline_place(const Outline *outline, const char *at);
// Edits come in the order of the text.
void outline_replace(Outline *outline, Span span, const char *replacement);
// Makes the '&' an entity, unless it starts one.
void outline_mend_ampersand(Outline *outline, const char *ampersand);
MUST_CHECK bool outline_add_node(Outline *outline, const char *start, Span id);
MUST_CHECK bool outline_add_link(Outline *outline, OutlinedLink link);
MUST_CHECK Topology *outline_read(Arena *arena, Outline *outline, GraphSyntax syntax);

static inline bool span_is(Span span, const char *word) {
    return span.length == strlen(word) && !memcmp(span.start, word, span.length);
}
