// Finds the @!...!@ markers in a program's comments.
#pragma once

#include "p4lib/p4lib.h"

typedef enum {
    P4_MARKER_SLICE,
    P4_MARKER_AUTO,
    P4_MARKER_END,
    P4_MARKER_PREVIOUS,
    P4_MARKER_POSITION,
    P4_MARKER_STATE,
    P4_MARKER_HEADER_COUNTS,
    P4_MARKER_SERVICE,
    P4_MARKER_HINT,
    P4_MARKER_NEED, // any other word names a resource
    P4_MARKER_UNCLOSED,
} P4MarkerKind;

typedef struct {
    P4MarkerKind kind;
    Strings words; // split at the commas; at least one, unless it is unclosed
    P4Span span;   // in its comment, from "@!" to "!@"
    int comment;   // an index
    int next_token;
    Place place;
} P4Marker;

typedef VEC(P4Marker) P4Markers;

// In the order of the text.
P4Markers p4_markers(Arena *arena, const P4Program *program);
// The same for any text. They have no comment, token or place.
P4Markers p4_markers_in(Arena *arena, const char *text);
