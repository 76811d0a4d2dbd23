// What gives the parser's nodes their meaning: scopes, types and constant values.
#pragma once

#include "p4lib/parse/parser.h"

// Names (scope.c).

void p4_open_scope(P4Parser *parser);
void p4_close_scope(P4Parser *parser);
void p4_declare(P4Parser *parser, P4Decl *decl);
// What the token names, or NULL. With `is_global`, only the top level counts.
const P4Decl *p4_lookup(const P4Parser *parser, int token, bool is_global);
// The same, but it must be found, and the token then refers to it.
const P4Decl *p4_resolve(P4Parser *parser, int token, bool is_global, const char *what);
bool p4_declares_type(const P4Decl *decl);

// Members belong to a `space`: a declaration, or the type of all errors or of all match kinds.
void p4_add_member(P4Parser *parser, const void *space, P4Decl *member);
const P4Decl *p4_find_member(const P4Parser *parser, const void *space, const char *name);
// Fails with "`owner` has no `what` 'name'", and suggests one of the space's members.
_Noreturn void p4_fail_no_member(P4Parser *parser, const void *space, int token, const char *owner,
                                 const char *what);

// Types (types.c).

// The one type of a kind that has no size, declaration or parts.
const P4Type *p4_plain_type(P4TypeKind kind);
// A copy of `shape` that is checked against the limits.
P4Type *p4_new_type(P4Parser *parser, P4Type shape);
// The type that a serialisable enum converts to by itself; any other type as it is.
const P4Type *p4_underlying(const P4Type *type);
bool p4_is_fixed_width(const P4Type *type);
bool p4_is_number(const P4Type *type);
// P4_TYPE_ANY is the same as every type.
bool p4_same_type(const P4Type *a, const P4Type *b);
// The fewest or the most bits that a value takes in a packet, or -1.
int p4_size_in_bits(const P4Type *type, bool is_most);

// Generics (generics.c).

// Type parameters and what they stand for. A NULL type is still to be inferred.
typedef struct {
    P4Decls parameters;
    P4Types types;
} P4Substitution;

// The first parameters stand for `given`.
P4Substitution p4_substitution(P4Parser *parser, P4Decls parameters, P4Types given);
// A parameter that is not inferred becomes P4_TYPE_ANY.
const P4Type *p4_substitute(P4Parser *parser, const P4Type *type, const P4Substitution *by);
const P4Type *p4_specialise(P4Parser *parser, const P4Type *generic, P4Types arguments);
// The type of one of an object's methods or parameters, given the object's type arguments.
const P4Type *p4_type_within(P4Parser *parser, const P4Type *object, const P4Type *type);
// Learns what it can from a value of type `actual` being passed as a `wanted`.
void p4_infer(P4Parser *parser, P4Substitution *into, const P4Type *wanted, const P4Type *actual);

// Conversions (conversions.c).

bool p4_is_optional(const P4Decl *parameter);
bool p4_converts(P4Parser *parser, const P4Type *from, const P4Type *to);
// Fails unless the value can be used as a `type` without a cast.
void p4_check_value(P4Parser *parser, P4Expr *value, const P4Type *type);
void p4_check_condition(P4Parser *parser, const P4Expr *condition);
void p4_check_writable(P4Parser *parser, const P4Expr *target);
void p4_check_key(P4Parser *parser, P4Expr *key, const P4Type *subject);

// Expressions (operators.c, members.c, calls.c). Each sets the type of a node that has its
// operands.

const P4Type *p4_binary_type(P4Parser *parser, P4Operator op, P4Expr *left, P4Expr *right);
void p4_check_operation(P4Parser *parser, P4Expr *expr);
// A MEMBER whose name is its last token. `is_called` says that arguments follow.
void p4_check_member(P4Parser *parser, P4Expr *member, bool is_called);
// The TYPE_MEMBER of an enum or of `error`.
void p4_check_type_member(P4Parser *parser, P4Expr *member, const P4Type *type);
void p4_check_builtin_call(P4Parser *parser, P4Expr *call);
// With `is_partial`, directionless arguments may be left out.
void p4_check_call(P4Parser *parser, P4Expr *expr, P4Types type_arguments, bool is_partial);
void p4_check_construction(P4Parser *parser, P4Expr *construction, const P4Type *type);

// Constants (constants.c).

// Gives a NUMBER its type and value.
void p4_check_number(P4Parser *parser, P4Expr *number);
// Works out the value of a checked expression from those of its operands, if it has one.
void p4_fold(P4Expr *expr);
// The value of a width, size or index, which must be a constant.
int p4_require_size(P4Parser *parser, const P4Expr *expr, const char *what);
