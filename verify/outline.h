// Which code of a program, original or generated, belongs to which segment.
#pragma once

#include "base/segment.h"
#include "p4lib/p4lib.h"

// What a token belongs to, where that is not the index of a segment.
enum { OWNER_UNMARKED = -1, OWNER_ADDED = -2 };

typedef struct {
    const P4Program *program;
    const char *name;
    // By token.
    int *owner;
    bool *marked;         // it is not unmarked code
    bool *serves_segment; // of an original: it is in a segment, or a control that one applies
    bool *is_guard;       // an `if` starts here, whose first arm is a generated program's segment
    // An unmarked drop here is not one for want of a route, which steering would undo: it is in a
    // block that ends with `exit` or `return`.
    bool *drops_for_good;
    Bits held; // the segments that have statements here
} Outline;

// Goes by the markers.
MUST_CHECK const Outline *outline_original(Arena *arena, const P4Program *program,
                                           const Segments *segments, Diagnostics *diagnostics);
// Goes by the code itself: see guards.h.
const Outline *outline_generated(Arena *arena, const P4Program *program, const char *name,
                                 const Segments *segments);

// By token, whether it belongs to one of the segments.
const bool *outline_tokens_of(Arena *arena, const Outline *outline, Bits segments);
// An original program's text without the statements of the segments. Their variables stay.
const char *outline_text_without(Arena *arena, const Outline *outline, Bits segments);
