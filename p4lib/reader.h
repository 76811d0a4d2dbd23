// What the stages of p4_read share. The first error ends the reading with a jump back to p4_read.
#pragma once

#include <setjmp.h>

#include "p4lib/p4lib.h"

// A distinct token text. Two names are the same exactly when their `text` pointers are.
typedef struct {
    const char *text;
    P4TokenKind kind;
    struct P4Macro *macro;
    struct P4Binding *binding; // the innermost declaration of this name
} P4Symbol;

typedef struct {
    Arena *arena;
    Arena *scratch; // goes when the reading ends
    Diagnostics *diagnostics;
    P4Program *program;
    VEC(P4Symbol) symbols;
    Map symbol_of_text;
    // The first include of a Tofino architecture sets this and gives up, so that the whole program
    // is read again with that compiler's macros.
    bool is_for_tofino;
    jmp_buf escape;
} P4Reader;

// The index of the text's symbol, which gets `kind` if it is new.
int p4_intern(P4Reader *reader, const char *text, size_t length, P4TokenKind kind);
const char *p4_spelling(P4TokenKind kind);

// Ends the reading.
_Noreturn void p4_give_up(P4Reader *reader);
#define P4_FAIL(reader, ...) (report_error((reader)->diagnostics, __VA_ARGS__), p4_give_up(reader))

// The stages, in order. The first fills in the program's text, tokens, comments and directives.
void p4_preprocess(P4Reader *reader, const Source *source, const P4Options *options);
void p4_parse(P4Reader *reader);
