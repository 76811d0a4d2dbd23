// The P4-16 front end: text in, a resolved syntax tree out. It needs no P4 toolchain.
#pragma once

#include "p4lib/syntax.h"
#include "p4lib/tokens.h"

enum {
    // How deep a walk of the tree can go, counting statements, operands and the bodies of what
    // they call. Types have the same limit.
    P4_MAX_DEPTH = 2000,
    P4_MAX_TYPE_PARTS = 1 << 18, // the fields of one type, with those of its fields
    P4_MAX_TEXT_BYTES = 64 << 20,
    P4_MAX_TOKENS = 4000000, // also of the tokens that macros produce on the way
    P4_MAX_INCLUDE_DEPTH = 64,
    P4_MAX_INCLUDES = 10000,
    P4_MAX_MACRO_DEPTH = 200, // of macro uses in the arguments of others
};

// Offsets into P4Program.text.
typedef struct {
    size_t start, end;
} P4Span;

// A token after preprocessing. All the tokens of one macro use have the place and span of that use.
typedef struct {
    int kind;   // a P4TokenKind
    int symbol; // the same number for tokens with the same text
    const char *text;
    Place place;
    P4Span span;          // empty for a library token
    bool in_library;      // from the description of core.p4 or of an architecture
    const P4Decl *refers; // the declaration that this name uses, if any
} P4Token;

// A comment in the user's code, outside the branches that #if leaves out.
typedef struct {
    Place place;
    P4Span span;    // with its // or /* */
    int next_token; // the index of the first token after it
} P4Comment;

typedef struct {
    // The user's program as one file that compiles by itself with the same meaning: the options'
    // defines come first, and each #include of a user's file is replaced by that file's text.
    const char *text;
    size_t length;
    VEC(P4Token) tokens; // the last one marks the end
    VEC(P4Comment) comments;
    VEC(P4Span) directives; // the preprocessor lines that `text` still has, in order
    P4Decls declarations;
    const P4Decl *main; // the package instance, or NULL
} P4Program;

typedef struct {
    const Files *files;
    Strings include_folders;
    Strings defines; // "NAME" or "NAME=VALUE"
} P4Options;

MUST_CHECK const P4Program *p4_read(Arena *arena, const Source *source, const P4Options *options,
                                    Diagnostics *diagnostics);

Place p4_place(const P4Program *program, P4Range range);
// The type as P4 source writes it: "bit<8>", "bool", "ipv4_t".
const char *p4_type_name(Arena *arena, const P4Type *type);
// What a serialisable enum or a `type` is made of in the end; any other type as it is.
const P4Type *p4_representation(const P4Type *type);
// The bits that a value takes in a packet (the most, with a varbit), or -1 if it has no such form.
int p4_type_bits(const P4Type *type);
// Whether the expression is a compile-time number, bool or serialisable enum member that fits.
MUST_CHECK bool p4_constant(const P4Expr *expr, int64_t *value);
// The parser or control that an argument of a package constructs or names, or NULL.
const P4Decl *p4_block_of(const P4Expr *argument);
// The first annotation of that name, or NULL.
const P4Annotation *p4_annotation(const P4Annotations *annotations, const char *name);
// The value of a property such as `size`, or NULL.
const P4Expr *p4_table_property(const P4Table *table, const char *name);
