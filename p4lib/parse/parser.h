// The parser. P4 declares each name before its use, so one pass builds the tree and resolves it:
// the p4_parse_ functions read the grammar, and hand each node to a check in check/.
#pragma once

#include "p4lib/reader.h"

typedef struct {
    P4Reader *reader;
    Arena *arena;
    P4Token *tokens;
    int next;           // the index of the token to read
    P4Decl *owner;      // the declaration being read
    const P4Type *this; // the extern whose abstract methods are being defined
    int depth;          // of the rule being read
    int loop_depth;
    Ints bound;        // the symbols that the open scopes declare
    Ints scope_starts; // indices into `bound`
    Map member_indices;
    P4Decls members;
    size_t specialised_parts;
} P4Parser;

#define P4_FAIL_AT(parser, token, ...)                                                             \
    P4_FAIL((parser)->reader, (parser)->tokens[token].place, __VA_ARGS__)

// Tokens (cursor.c).

static inline P4TokenKind p4_peek(const P4Parser *parser) {
    return parser->tokens[parser->next].kind;
}

static inline bool p4_accept(P4Parser *parser, P4TokenKind kind) {
    bool matches = p4_peek(parser) == kind;
    parser->next += matches;
    return matches;
}

// The kind of the token after the next.
static inline P4TokenKind p4_peek_second(const P4Parser *parser) {
    return p4_peek(parser) == P4_TOKEN_END ? P4_TOKEN_END : parser->tokens[parser->next + 1].kind;
}

_Noreturn void p4_fail_expecting(P4Parser *parser, const char *wanted);
void p4_expect(P4Parser *parser, P4TokenKind kind);
// The one copy of a name's text, which compares by address.
const char *p4_name(P4Parser *parser, const char *text);
// Returns the name's token.
int p4_expect_name(P4Parser *parser);
void p4_expect_closing_angle(P4Parser *parser);
// Reads the '}' if it is next, and says whether the braces hold more.
bool p4_more_in_braces(P4Parser *parser);
// Counts one more level of nesting, until p4_ascend.
void p4_descend(P4Parser *parser);
void p4_ascend(P4Parser *parser);
// Records that a walk can go `depth` further from here.
void p4_reach(P4Parser *parser, int depth);
P4Annotations p4_parse_annotations(P4Parser *parser);

// Types (types.c).

bool p4_at_type(const P4Parser *parser);
// The token after the type that comes next, found without resolving it.
int p4_skip_type(const P4Parser *parser);
const P4Type *p4_parse_type(P4Parser *parser);
P4Types p4_parse_type_arguments(P4Parser *parser);
const P4Type *p4_parse_array_suffixes(P4Parser *parser, const P4Type *element);

// Expressions (expressions.c).

P4Expr *p4_parse_expression(P4Parser *parser);
// An expression that a '>' ends.
P4Expr *p4_parse_width(P4Parser *parser);
// An expression with no operator outside brackets.
P4Expr *p4_parse_postfix(P4Parser *parser);
P4Expr *p4_parse_construction(P4Parser *parser);
// An expression, a mask, a range or a don't-care.
P4Expr *p4_parse_key(P4Parser *parser);
// One key for each subject, or a lone don't-care.
P4Exprs p4_parse_keyset(P4Parser *parser, P4Exprs subjects);
// With `is_partial`, the control plane supplies the directionless arguments.
P4Expr *p4_parse_action_use(P4Parser *parser, bool is_partial);

// Statements (statements.c).

P4Stmt *p4_new_statement(P4Parser *parser, P4StmtKind kind);
P4Stmt *p4_parse_block_item(P4Parser *parser);
P4Stmt *p4_parse_block(P4Parser *parser);

// Declarations (declarations.c). The lead is what has been read of one: its annotations.

typedef struct {
    int first;
    P4Annotations annotations;
} P4Lead;

P4Lead p4_parse_lead(P4Parser *parser);
// What is read until p4_end_declaration is inside the new declaration.
P4Decl *p4_begin_declaration(P4Parser *parser, P4DeclKind kind, P4Lead lead);
P4Decl *p4_end_declaration(P4Parser *parser, P4Decl *decl);
void p4_parse_declared_name(P4Parser *parser, P4Decl *decl);
void p4_parse_declarator(P4Parser *parser, P4Decl *decl, const P4Type *type);
void p4_parse_type_parameters(P4Parser *parser, P4Decl *decl);
P4Decls p4_parse_parameters(P4Parser *parser);
// A variable, without its ';'.
P4Decl *p4_parse_variable(P4Parser *parser, P4Lead lead);
bool p4_at_local(const P4Parser *parser);
// A constant, variable or instance.
P4Decl *p4_parse_local(P4Parser *parser, P4Lead lead);
P4Decl *p4_parse_action(P4Parser *parser, P4Lead lead);

// Declarations of data types (data_types.c), of parsers, controls and packages (blocks.c), and of
// tables (tables.c).

P4Decl *p4_parse_data_type(P4Parser *parser, P4Lead lead);
P4Decl *p4_parse_block_declaration(P4Parser *parser, P4Lead lead);
P4Decl *p4_parse_table(P4Parser *parser, P4Lead lead);
// Fails unless `name` names one of the table's actions.
void p4_check_listed(P4Parser *parser, const P4Decl *table, const P4Expr *name);
