// What a program's markers say.
#pragma once

#include "p4lib/markers.h"
#include "slicer/slicer.h"

// Statements between a `slice` marker and its `end`.
typedef struct {
    int segment; // an index
    P4Range range;
    Place place;
} Marked;

typedef VEC(Marked) MarkedList;

// Statements between an `auto` marker and its `end`, and the places of those two.
typedef struct {
    P4Range range;
    Place start, end;
} AutoRegion;

// A `state` marker. It belongs to a segment, or to the declaration that follows it.
typedef struct {
    int segment; // an index, or -1
    int next_token;
    StateScope scope;
    Place place;
} ScopeMarker;

typedef struct {
    Segments segments; // with their declared needs and predecessors
    MarkedList regions;
    VEC(AutoRegion) automatic;
    VEC(ScopeMarker) scopes;
    P4Markers header_counts; // each before a counter or meter that may count the header's bytes
} Markers;

MUST_CHECK bool markers_read(Arena *arena, const P4Program *program, Markers *markers,
                             Diagnostics *diagnostics);
