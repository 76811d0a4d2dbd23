// Matches each pair of markers with the code that it encloses.
#pragma once

#include "slicer/markers.h"

typedef enum { CONTENTS_UNSTATED, CONTENTS_DECLARATIONS, CONTENTS_STATEMENTS } Contents;

// A `slice` marker and its `end`.
typedef struct {
    int id;
    Place place;
    P4Range range;
    Contents contents; // as a `position` marker says
} Bracket;

// Adds the brackets that hold statements to the markers' regions. Those around declarations only
// add needs: what a switch keeps follows from what its statements use.
MUST_CHECK bool regions_find(Arena *arena, const P4Program *program, const Bracket *brackets,
                             size_t count, Markers *markers, Diagnostics *diagnostics);

// Whether any token outside the declaration's own `scope` uses it, up to the token `last`.
bool is_used_after(const P4Program *program, const P4Decl *decl, P4Range scope, int last);
