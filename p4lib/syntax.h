// The syntax tree of a P4-16 program, with names and types resolved.
#pragma once

#include "base/base.h"

typedef struct P4Type P4Type;
typedef struct P4Expr P4Expr;
typedef struct P4Stmt P4Stmt;
typedef struct P4Decl P4Decl;
typedef VEC(P4Type *) P4Types;
typedef VEC(P4Expr *) P4Exprs;
typedef VEC(P4Stmt *) P4Stmts;
typedef VEC(P4Decl *) P4Decls;

// The indices of a node's first and last token, annotations and the closing ';' or '}' included.
typedef struct {
    int first, last;
} P4Range;

typedef struct {
    const char *name;
    P4Range body; // the tokens between its brackets; first > last if there are none
} P4Annotation;

typedef VEC(P4Annotation) P4Annotations;

// Types. A typedef is resolved to the type that it names.

typedef enum {
    P4_TYPE_VOID,
    P4_TYPE_BOOL,
    P4_TYPE_BIT,
    P4_TYPE_SIGNED,
    P4_TYPE_VARBIT,
    P4_TYPE_INTEGER, // `int`, of any size
    P4_TYPE_STRING,
    P4_TYPE_ERROR,
    P4_TYPE_MATCH_KIND,
    P4_TYPE_ENUM,
    P4_TYPE_NEW, // made by `type`
    P4_TYPE_HEADER,
    P4_TYPE_UNION,
    P4_TYPE_STRUCT,
    P4_TYPE_STACK,
    P4_TYPE_TUPLE,
    P4_TYPE_LIST,
    P4_TYPE_SET,
    P4_TYPE_EXTERN,
    P4_TYPE_PARSER,
    P4_TYPE_CONTROL,
    P4_TYPE_PACKAGE,
    P4_TYPE_TABLE,
    P4_TYPE_TABLE_RESULT, // what apply() returns
    P4_TYPE_ACTION_RUN,
    P4_TYPE_CALLABLE,
    P4_TYPE_VARIABLE, // a type parameter
    P4_TYPE_ANY,      // `_`, or a type that only a later specialisation fixes
} P4TypeKind;

typedef struct {
    const char *name;
    const P4Type *type; // with the type arguments filled in
    const P4Decl *decl;
} P4Field;

struct P4Type {
    P4TypeKind kind;
    int size;              // bits of BIT, SIGNED and VARBIT; elements of STACK
    const P4Decl *decl;    // of a type that has a name, and of a TABLE, its result and a CALLABLE
    const P4Type *element; // of STACK, LIST and SET; what a NEW or serialisable ENUM is made of
    P4Types arguments;     // of a generic type; the components of a TUPLE
    VEC(P4Field) fields;   // of HEADER, UNION and STRUCT
    int depth, parts;      // how deep and how many the types inside it are
    bool is_open;          // a type parameter occurs in it
};

// Expressions.

__extension__ typedef __int128 P4Integer;

typedef enum {
    P4_OP_NOT,
    P4_OP_COMPLEMENT,
    P4_OP_NEGATE,
    P4_OP_PLUS,
    P4_OP_MULTIPLY,
    P4_OP_DIVIDE,
    P4_OP_MODULO,
    P4_OP_ADD,
    P4_OP_SUBTRACT,
    P4_OP_ADD_SATURATING,
    P4_OP_SUBTRACT_SATURATING,
    P4_OP_CONCATENATE,
    P4_OP_SHIFT_LEFT,
    P4_OP_SHIFT_RIGHT,
    P4_OP_BIT_AND,
    P4_OP_BIT_XOR,
    P4_OP_BIT_OR,
    P4_OP_LESS,
    P4_OP_LESS_EQUAL,
    P4_OP_GREATER,
    P4_OP_GREATER_EQUAL,
    P4_OP_EQUAL,
    P4_OP_NOT_EQUAL,
    P4_OP_AND,
    P4_OP_OR,
    P4_OP_MASK,  // &&&
    P4_OP_RANGE, // ..
} P4Operator;

// Beside each kind are its `operands`, in order.
typedef enum {
    P4_EXPR_NUMBER,
    P4_EXPR_BOOL,
    P4_EXPR_STRING,
    P4_EXPR_NAME,
    P4_EXPR_THIS,
    P4_EXPR_TYPE_MEMBER, // Colour.red, error.NoMatch
    P4_EXPR_MEMBER,      // the object
    P4_EXPR_INDEX,       // the stack or tuple, the index
    P4_EXPR_SLICE,       // the value, the high bit, the low bit
    P4_EXPR_PLUS_SLICE,  // the value, the low bit, the width
    P4_EXPR_UNARY,       // the operand
    P4_EXPR_BINARY,      // left, right
    P4_EXPR_CONDITIONAL, // the condition, then, else
    P4_EXPR_CAST,        // the value
    P4_EXPR_LIST,        // the elements; also a tuple of keys in a select or a table entry
    P4_EXPR_RECORD,      // the fields' values, each with its `label`
    P4_EXPR_CALL,        // the callee, then the arguments as written
    P4_EXPR_CONSTRUCT,   // the arguments as written
    P4_EXPR_DONT_CARE,   // `_` or `default`
    P4_EXPR_DOTS,        // `...`
    P4_EXPR_INVALID,     // {#}
} P4ExprKind;

struct P4Expr {
    P4ExprKind kind;
    P4Range range;
    const P4Type *type;
    P4Operator op;
    P4Exprs operands;
    const char *name;  // of a NAME or member; the text of a literal
    const char *label; // `label = value`, as a named argument or in a RECORD
    // NAME, TYPE_MEMBER: what it names. MEMBER: the field or extern method, or NULL for a built-in
    // (isValid, apply, hit, next, ...). CONSTRUCT: the type. CALL: the action, function, extern
    // function or method; for apply(), the table, or the control or parser that the object is an
    // instance of; NULL for the other built-ins.
    const P4Decl *decl;
    // CALL, CONSTRUCT: the argument for each of decl's parameters (constructor parameters for
    // CONSTRUCT), in their order: the default if left out, or NULL if there is none.
    P4Exprs arguments;
    P4Integer constant; // the value, if `is_constant`
    bool is_constant;   // a number or bool known at compile time, of at most 127 bits
    int depth;          // of the tree below it, with the bodies of what it calls
};

// Statements.

typedef enum {
    P4_STMT_EMPTY,
    P4_STMT_BLOCK,
    P4_STMT_DECLARATION,
    P4_STMT_ASSIGN,
    P4_STMT_CALL,
    P4_STMT_IF,
    P4_STMT_SWITCH,
    P4_STMT_FOR,
    P4_STMT_FOR_IN,
    P4_STMT_BREAK,
    P4_STMT_CONTINUE,
    P4_STMT_RETURN,
    P4_STMT_EXIT,
} P4StmtKind;

typedef struct {
    P4Expr *label; // DONT_CARE for `default`
    P4Stmt *body;  // NULL falls through
} P4SwitchCase;

struct P4Stmt {
    P4StmtKind kind;
    P4Range range;
    union {
        P4Stmts block;
        P4Decl *declaration;
        struct {
            P4Expr *target, *value;
            bool is_compound; // target op= value
            P4Operator op;
        } assign;
        P4Expr *call;
        struct {
            P4Expr *condition;
            P4Stmt *then, *otherwise; // the latter may be NULL
        } branch;
        struct {
            P4Expr *subject;
            VEC(P4SwitchCase) cases;
        } choice;
        struct {
            P4Stmts start, step; // FOR_IN: `start` declares the variable
            P4Expr *over;        // FOR: the condition; FOR_IN: the collection
            P4Stmt *body;
        } loop;
        P4Expr *result; // of RETURN; may be NULL
    };
};

// Declarations.

typedef enum {
    P4_DECL_CONSTANT,
    P4_DECL_VARIABLE,
    P4_DECL_PARAMETER,
    P4_DECL_FIELD,
    P4_DECL_MEMBER, // of an enum, of `error` or of `match_kind`
    P4_DECL_INSTANCE,
    P4_DECL_VALUE_SET,
    P4_DECL_TYPE_PARAMETER,
    P4_DECL_TYPEDEF,
    P4_DECL_NEW_TYPE,
    P4_DECL_HEADER,
    P4_DECL_UNION,
    P4_DECL_STRUCT,
    P4_DECL_ENUM,
    P4_DECL_ERRORS,
    P4_DECL_MATCH_KINDS,
    P4_DECL_EXTERN,
    P4_DECL_METHOD, // an extern's method or constructor, or an extern function
    P4_DECL_FUNCTION,
    P4_DECL_ACTION,
    P4_DECL_TABLE,
    P4_DECL_STATE,
    P4_DECL_PARSER,  // without a body, a parser type
    P4_DECL_CONTROL, // without a body, a control type
    P4_DECL_PACKAGE,
} P4DeclKind;

typedef enum { P4_DIRECTIONLESS, P4_IN, P4_OUT, P4_INOUT } P4Direction;

typedef struct {
    P4Expr *value;
    const char *match_kind;
    P4Annotations annotations;
} P4Key;

// An action in a table. It is always a CALL, even where the text has no brackets.
typedef struct {
    P4Expr *call;
    P4Annotations annotations;
} P4ActionUse;

typedef struct {
    P4Exprs keys;
    P4ActionUse action;
    P4Expr *priority; // may be NULL
} P4TableEntry;

typedef struct {
    const char *name;
    P4Expr *value;
    P4Annotations annotations;
} P4Property;

typedef struct {
    VEC(P4Key) keys;
    VEC(P4ActionUse) actions;
    P4Expr *default_action; // a CALL, or NULL
    VEC(P4TableEntry) entries;
    bool default_is_const, entries_are_const;
    VEC(P4Property) properties; // the rest: size, counters, meters, implementation, ...
} P4Table;

typedef struct {
    P4Exprs keys;        // one for each subject, or a lone DONT_CARE
    const P4Decl *state; // `accept` and `reject` are states that have no transition
} P4SelectCase;

// A plain `transition next;` has no subjects, and one case that has no keys.
typedef struct {
    P4Exprs subjects;
    VEC(P4SelectCase) cases;
} P4Transition;

struct P4Decl {
    P4DeclKind kind;
    P4Range range;
    const char *name;
    int name_token;
    const P4Decl *parent; // the declaration that this one is inside; NULL at the top level
    P4Annotations annotations;
    const P4Type *type; // of a value; the type that this declares; what a callable returns
    P4Direction direction;
    P4Expr *value; // an initialiser or default; the CONSTRUCT of an INSTANCE; a VALUE_SET's size
    P4Decls type_parameters, parameters, constructor_parameters;
    int parameters_end; // the token that closes `parameters`
    P4Decls members;    // fields, enum members, methods; a parser's or control's locals and states
    P4Stmt *body;       // a BLOCK: of an action, function or state, or a control's `apply`
    bool has_body;
    P4Table *table;
    P4Transition *transition;
    const P4Decl *overload; // an earlier declaration of the same name in the same scope
    int depth;              // of the tree below it, with the bodies of what it calls
};
