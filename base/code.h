// Writes indented lines of P4, and fills in templates.
#pragma once

#include "base/base.h"

enum { INDENT = 4 };

typedef struct {
    Text text;
    int depth;
} Code;

static inline Code code_start(Arena *arena) {
    return (Code){.text.arena = arena};
}

// Adds a line. One that ends with a brace indents what follows, until one that starts with a brace.
void code_line(Code *code, const char *format, ...) PRINTF_LIKE(2);
// Adds lines whose braces balance.
void code_block(Code *code, const char *lines);
// The lines, with no line end after the last.
const char *code_string(const Code *code);

const char *decimal(Arena *arena, int number);
const char *hexadecimal(Arena *arena, Bits set);
const char *in_braces(Arena *arena, const char *lines);

// Appends the lines, each but the first and the empty ones after `indent`.
void append_indented(Text *out, const char *lines, const char *indent);

typedef struct {
    const char *name, *text;
} Blank;

// Replaces each ${name}, less the end of the text's last line. A blank that is alone on its line
// takes the line with it if it is empty. `blanks` must have every name that the template uses, or
// end with one that has no name, which leaves the others empty.
const char *template_fill(Arena *arena, const char *template, const Blank *blanks);
