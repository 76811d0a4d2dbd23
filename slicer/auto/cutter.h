// What the files of automatic slicing share.
#pragma once

#include "slicer/auto/auto.h"
#include "slicer/estimate.h"

// Statements that stay together.
typedef struct {
    P4Range range;
    const Region *region; // in the cutter's trace
} Piece;

// Neighbouring statements of one block.
typedef struct {
    P4Stmt *const *at;
    size_t count;
} Run;

struct Cutter {
    AutoRequest request;
    Markers markers; // the user's own
    VEC(Run) automatic;
    Trace trace; // with a region for each piece
    VEC(Piece) pieces;
    Map piece_by_token; // from a piece's first token
    Strings forwarding_lines;
    Estimator *estimator;
};

// The runs inside a statement, if segments may start and end between their statements.
typedef struct {
    Run at[2];
    size_t count;
} InnerRuns;

InnerRuns inner_runs(const P4Program *program, P4Stmt *const *statement);
// Takes out the control's pieces that forward, and those that they depend on. Fails if none is
// left.
MUST_CHECK bool cutter_leave_forwarding(Arena *arena, Cutter *cutter, const P4Decl *control,
                                        Diagnostics *diagnostics);
// The new segments' regions, each as large as it can be. Their segments count from 0.
MarkedList cutter_regions(Arena *arena, const Cutter *cutter, const Cuts *cuts);
int cutter_first_id(const Cutter *cutter);
