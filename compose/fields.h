// Rewrites the service's uses of its headers and metadata for the merged program's.
#pragma once

#include "compose/merge.h"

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

Rewriter parser_rewriter(Merge *merge, const Found *found);
// These report to the merge's diagnostics.
void rewrite_expression(Rewriter *rewriter, const P4Expr *expr);
void rewrite_statement(Rewriter *rewriter, const P4Stmt *statement);
// All that stays of the service, but the states of its parser.
MUST_CHECK bool rewrite_declarations(Merge *merge);

// An expression of that type for the placement's bits from `start` on.
const char *read_bits(Merge *merge, const Placement *placement, const char *headers, int start,
                      const P4Type *type);
// Where a field starts in its header.
int field_start(const P4Type *header, const char *field);
