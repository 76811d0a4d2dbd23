// Changes a program's text by ranges of tokens, and keeps the rest as the user wrote it.
// Text that goes in is indented to fit, and text that comes out has that indent removed.
#pragma once

#include "p4lib/p4lib.h"

typedef struct {
    P4Span span;
    const char *text;
    size_t order;
} Edit;

typedef struct {
    Arena *arena;
    const P4Program *program;
    Diagnostics *diagnostics; // gets an error for an edit that would split a macro's use
    VEC(Edit) edits;
    bool *has_start; // by offset: whether an edit has started there
} Editor;

Editor editor_create(Arena *arena, const P4Program *program, Diagnostics *diagnostics);
// Whether the range starts and ends outside any macro's use.
bool editor_can_edit(const P4Program *program, P4Range range);
// The range's text with the edits inside it, which are used up.
const char *editor_take(Editor *editor, P4Range range);
// Replaces the range and any edits inside it.
void editor_replace(Editor *editor, P4Range range, const char *text);
// The same, for text that is not moved elsewhere: its preprocessor lines stay.
void editor_remove(Editor *editor, P4Range range, const char *text);
// Removes its lines too, if they hold nothing else.
void editor_remove_declaration(Editor *editor, P4Range range);
void editor_insert_before(Editor *editor, int token, const char *text);
void editor_insert_after(Editor *editor, int token, const char *text);
// Adds lines at the start or the end of what the braces at the ends of the range hold.
void editor_prepend_to_block(Editor *editor, P4Range braces, const char *lines);
void editor_append_to_block(Editor *editor, P4Range braces, const char *lines);
// Adds, after the token, lines that close the block around it and open another.
void editor_break_block(Editor *editor, int token, const char *lines);
const char *editor_result(Editor *editor);
