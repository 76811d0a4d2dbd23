// Prints a program's tokens with changes. Macros come out expanded, so that one program's cannot
// capture another's names, while comments and layout stay. The text is tagged with where each token
// came from; printer_read turns the tags back into places.
#pragma once

#include "p4lib/p4lib.h"

typedef struct {
    const char *name;           // on a declaration's name: what it and its uses are called now
    const char *before, *after; // text around the token
    const char *replacement;    // for the tokens from this one up to `replaces_until`
    int replaces_until;
    int first_comment; // of those before it
    bool is_removed;
} TokenEdit;

typedef struct {
    Arena *arena;
    const P4Program *program;
    int first_tag;
    TokenEdit *tokens;
    const char **comments; // by comment: other text for it, or NULL
} Printer;

// `earlier` is NULL, or the other printer whose text this one's will be mixed with.
Printer printer_create(Arena *arena, const P4Program *program, const Printer *earlier);

const char *printer_name(const Printer *printer, const P4Decl *decl);
void printer_rename(Printer *printer, const P4Decl *decl, const char *name);
void printer_replace(Printer *printer, P4Range range, const char *text);
// Its comments go too, except those that hold markers.
void printer_remove(Printer *printer, P4Range range);
// Later calls wrap around what earlier ones added.
void printer_wrap(Printer *printer, P4Range range, const char *before, const char *after);
// Adds lines before a token, which may be a closing brace.
void printer_insert_lines(Printer *printer, int token, const char *lines);
// Forgets the changes in the range, except new names.
void printer_reset(Printer *printer, P4Range range);

// The white space that starts the token's line.
const char *printer_indent(const Printer *printer, int token);
// The lines, to go where the token is: all but the first get its indent, and the last has no end.
const char *printer_indented(const Printer *printer, int token, const char *lines);
// The comment's text as it now stands.
const char *printer_comment(const Printer *printer, int comment);
const char *printer_text(const Printer *printer, P4Range range);
// Appends the range with the comments and white space before it.
void printer_append(const Printer *printer, P4Range range, Text *text);
// Appends what is left of the range when it is removed.
void printer_append_markers(const Printer *printer, P4Range range, Text *text);
// The range as the user's program has it, without changes, white space or tags.
const char *printer_plain(const Printer *printer, P4Range range);

// Reads text from the two printers as a program, with the places of theirs. `moved[i]` gets, for
// each token of printer i, its index in the result, or -1.
MUST_CHECK const P4Program *printer_read(const char *text, const Printer *printers[2],
                                         int *moved[2], Diagnostics *diagnostics);
