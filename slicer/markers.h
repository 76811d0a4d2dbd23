// Reads the @!...!@ markers in a program's comments.
#pragma once

#include "slicer/slicer.h"

// Statements between a `slice` marker and its `end`.
typedef struct {
    int segment; // an index
    P4Range range;
    Place place;
} Marked;

// A `state` marker. It belongs to a segment, or to the declaration that follows it.
typedef struct {
    int segment; // an index, or -1
    int next_token;
    StateScope scope;
    Place place;
} ScopeMarker;

typedef struct {
    Segments segments; // with their declared needs and predecessors
    VEC(Marked) regions;
    VEC(ScopeMarker) scopes;
} Markers;

MUST_CHECK bool markers_read(Arena *arena, const P4Program *program, Markers *markers,
                             Diagnostics *diagnostics);
