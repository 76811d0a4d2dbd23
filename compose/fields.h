// Rewrites the service's uses of its headers and metadata for the merged program's.
#pragma once

#include "compose/bits.h"

// A copy of a field that cannot be written where it lies, made around one statement.
typedef struct {
    Text before, after;
} Copies;

typedef struct {
    Merge *merge;
    const Found *found;             // in a parser: where some headers are known to lie
    const char *metadata;           // how code here names the service's metadata; NULL if it cannot
    Copies *copies;                 // NULL outside an assignment or a call
    bool only_looks;                // it lists the lookaheads, and changes nothing
    VEC(const P4Expr *) lookaheads; // the calls, or the fields that are taken from them
} Rewriter;

// All of these report to the merge's diagnostics.

// rewriting.c
Rewriter parser_rewriter(Merge *merge, const Found *found);
void rewrite_statement(Rewriter *rewriter, const P4Stmt *statement);
// All that stays of the service, but the states of its parser.
MUST_CHECK bool rewrite_declarations(Merge *merge);

// fields.c
void rewrite_expression(Rewriter *rewriter, const P4Expr *expr);
// What is written. `keeps_some` says that its old value matters.
void rewrite_target(Rewriter *rewriter, const P4Expr *target, bool keeps_some);
// Repeats a checksum of a header that may lie in several places. Returns whether it is one.
bool rewrite_checksum_per_placement(Rewriter *rewriter, const P4Stmt *statement);
const Loan *find_loan(const Merge *merge, const P4Decl *parameter);
// Whether it is that of one of the blocks of `main`, which now get the base's metadata.
bool is_metadata_parameter(const Merge *merge, const P4Decl *decl);
// How code names the service's metadata, given a parameter that was of its type.
const char *metadata_text(const Merge *merge, const P4Decl *parameter);
