// All that verification assumes of generated code: what p4span adds has "p4span" in its names, and
// a segment's statements stand under an `if`, its guard. Code that breaks this fails to verify.
#pragma once

#include "slicer/markers.h"

typedef struct {
    const P4Program *program;
    const Segments *segments;
    Markers markers; // as far as they survive in the generated text
} Guards;

bool is_added_name(const char *name);
// An added `if` may have the user's statements under it.
bool is_added_statement(const P4Program *program, const P4Stmt *statement);

Guards guards_create(Arena *arena, const P4Program *program, const Segments *segments);
// The index of the segment that an added statement is a guard of, or -1.
int guarded_segment(const Guards *guards, const P4Stmt *statement);
