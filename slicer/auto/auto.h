// Automatic slicing: cuts the code between @!auto!@ and @!end!@, or a whole control, into segments.
#pragma once

#include "slicer/slicer.h"

// The automatic code is a list of pieces, in order of execution, and a segment is a run of them.
typedef struct Cutter Cutter;
// The index of each segment's first piece, ascending from 0.
typedef Ints Cuts;
typedef VEC(Cuts) CutsList;

typedef struct {
    const P4Program *program;
    const char *control; // all of it but its forwarding is automatic too; may be NULL
    Place control_named_at;
    Between between;
} AutoRequest;

// Sets `cutter` to NULL if no code is automatic.
MUST_CHECK bool cutter_create(Arena *arena, const AutoRequest *request, Cutter **cutter,
                              Diagnostics *diagnostics);
int cutter_piece_count(const Cutter *cutter);
// The statements of the request's control that stay unmarked, since every switch must forward.
const Strings *cutter_forwarding_lines(const Cutter *cutter);

// The fewest segments that each fit the room, as far as the pieces allow, and then one more. Each
// proposal needs the least in all and, of those that do, carries the fewest bits.
CutsList cutter_propose(Arena *arena, Cutter *cutter, Estimate room);
// The first proposal that can be sliced, for this room or else a larger one. The last resort is one
// segment, which fails only if the program itself is at fault.
Cuts cutter_fit(Arena *arena, Cutter *cutter, Estimate room);
MUST_CHECK const Slicing *cutter_slice(Arena *arena, const Cutter *cutter, const Cuts *cuts,
                                       Diagnostics *diagnostics);

typedef enum {
    MARKERS_ON_OWN_LINES,
    MARKERS_INLINE, // every statement keeps its line number
} MarkerStyle;

// The program's files that change, with ordinary markers in place of the automatic ones.
FileList cutter_write(Arena *arena, const Cutter *cutter, const Cuts *cuts, MarkerStyle style);
