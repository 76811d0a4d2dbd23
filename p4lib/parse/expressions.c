// Expressions, by precedence climbing.
#include "p4lib/check/check.h"

typedef enum {
    NO_OPERATOR,
    CONDITIONAL,
    LOGICAL_OR,
    LOGICAL_AND,
    EQUALITY,
    ORDER,
    BITWISE_OR,
    BITWISE_XOR,
    BITWISE_AND,
    SHIFT,
    SUM,
    PRODUCT,
    PREFIX,
} Precedence;

static const struct {
    Precedence precedence;
    P4Operator op;
} infixes[P4_TOKEN_CLOSE_BRACE + 1] = {
    [P4_TOKEN_QUESTION] = {.precedence = CONDITIONAL},
    [P4_TOKEN_OR] = {LOGICAL_OR, P4_OP_OR},
    [P4_TOKEN_AND] = {LOGICAL_AND, P4_OP_AND},
    [P4_TOKEN_EQUAL] = {EQUALITY, P4_OP_EQUAL},
    [P4_TOKEN_NOT_EQUAL] = {EQUALITY, P4_OP_NOT_EQUAL},
    [P4_TOKEN_LESS] = {ORDER, P4_OP_LESS},
    [P4_TOKEN_LESS_EQUAL] = {ORDER, P4_OP_LESS_EQUAL},
    [P4_TOKEN_GREATER] = {ORDER, P4_OP_GREATER},
    [P4_TOKEN_GREATER_EQUAL] = {ORDER, P4_OP_GREATER_EQUAL},
    [P4_TOKEN_BAR] = {BITWISE_OR, P4_OP_BIT_OR},
    [P4_TOKEN_CARET] = {BITWISE_XOR, P4_OP_BIT_XOR},
    [P4_TOKEN_AMPERSAND] = {BITWISE_AND, P4_OP_BIT_AND},
    [P4_TOKEN_SHIFT_LEFT] = {SHIFT, P4_OP_SHIFT_LEFT},
    [P4_TOKEN_GREATER_JOINED] = {SHIFT, P4_OP_SHIFT_RIGHT},
    [P4_TOKEN_CONCATENATE] = {SUM, P4_OP_CONCATENATE},
    [P4_TOKEN_PLUS] = {SUM, P4_OP_ADD},
    [P4_TOKEN_MINUS] = {SUM, P4_OP_SUBTRACT},
    [P4_TOKEN_ADD_SATURATING] = {SUM, P4_OP_ADD_SATURATING},
    [P4_TOKEN_SUBTRACT_SATURATING] = {SUM, P4_OP_SUBTRACT_SATURATING},
    [P4_TOKEN_STAR] = {PRODUCT, P4_OP_MULTIPLY},
    [P4_TOKEN_SLASH] = {PRODUCT, P4_OP_DIVIDE},
    [P4_TOKEN_PERCENT] = {PRODUCT, P4_OP_MODULO}};

static P4Expr *parse_operators(P4Parser *parser, Precedence weakest, bool ends_at_angle);

// A node that starts at the next token.
static P4Expr *begin(P4Parser *parser, P4ExprKind kind) {
    P4Expr *expr = NEW(parser->arena, P4Expr);
    expr->kind = kind;
    expr->range.first = parser->next;
    return expr;
}

static void add_operand(P4Parser *parser, P4Expr *expr, P4Expr *operand) {
    PUSH(parser->arena, &expr->operands, operand);
    expr->depth = MAX(expr->depth, operand->depth + 1);
}

// A node that starts with its first operand.
static P4Expr *extend(P4Parser *parser, P4ExprKind kind, P4Expr *operand) {
    P4Expr *expr = begin(parser, kind);
    expr->range.first = operand->range.first;
    add_operand(parser, expr, operand);
    return expr;
}

// Completes a node that has its type and ends at the token just read.
static P4Expr *finish(P4Parser *parser, P4Expr *expr) {
    expr->range.last = parser->next - 1;
    p4_fold(expr);
    if (expr->decl && !expr->is_constant && expr->decl->kind != P4_DECL_VARIABLE)
        expr->depth = MAX(expr->depth, expr->decl->depth + 1);
    p4_reach(parser, expr->depth);
    return expr;
}

static P4Expr *finish_operation(P4Parser *parser, P4Expr *expr) {
    p4_check_operation(parser, expr);
    return finish(parser, expr);
}

static P4Expr *parse_single_token(P4Parser *parser, P4ExprKind kind, const P4Type *type) {
    P4Expr *expr = begin(parser, kind);
    const P4Token *token = &parser->tokens[parser->next++];
    expr->name = token->text;
    expr->type = type;
    expr->is_constant = kind == P4_EXPR_BOOL;
    expr->constant = token->kind == P4_TOKEN_TRUE;
    if (kind == P4_EXPR_NUMBER)
        p4_check_number(parser, expr);
    return finish(parser, expr);
}

static bool at_dont_care(const P4Parser *parser) {
    return p4_peek(parser) == P4_TOKEN_UNDERSCORE || p4_peek(parser) == P4_TOKEN_DEFAULT;
}

// element: [NAME "="] (expression | "_")
static P4Expr *parse_element(P4Parser *parser) {
    const char *label = NULL;
    if (p4_is_name(p4_peek(parser)) && p4_peek_second(parser) == P4_TOKEN_ASSIGN) {
        label = parser->tokens[parser->next].text;
        parser->next += 2;
    }
    P4Expr *value = at_dont_care(parser) ? p4_parse_key(parser) : p4_parse_expression(parser);
    value->label = label;
    return value;
}

// arguments: "(" [element {"," element}] ")"
static void parse_arguments(P4Parser *parser, P4Expr *call) {
    p4_expect(parser, P4_TOKEN_OPEN_PAREN);
    if (p4_peek(parser) != P4_TOKEN_CLOSE_PAREN)
        do
            add_operand(parser, call, parse_element(parser));
        while (p4_accept(parser, P4_TOKEN_COMMA));
    p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
}

// braces: "{" [element {"," element} [","]] "}"
static P4Expr *parse_braces(P4Parser *parser) {
    P4Expr *expr = begin(parser, P4_EXPR_LIST);
    parser->next++;
    while (p4_peek(parser) != P4_TOKEN_CLOSE_BRACE) {
        P4Expr *element = parse_element(parser);
        if (!expr->operands.count && element->label)
            expr->kind = P4_EXPR_RECORD;
        if ((expr->kind == P4_EXPR_RECORD) != !!element->label && element->kind != P4_EXPR_DOTS)
            P4_FAIL_AT(parser, element->range.first, "name every value in these braces, or none");
        add_operand(parser, expr, element);
        if (!p4_accept(parser, P4_TOKEN_COMMA))
            break;
    }
    p4_expect(parser, P4_TOKEN_CLOSE_BRACE);
    return finish_operation(parser, expr);
}

// name: ["."] NAME
static P4Expr *parse_name(P4Parser *parser, const char *what) {
    P4Expr *expr = begin(parser, P4_EXPR_NAME);
    bool is_global = p4_accept(parser, P4_TOKEN_DOT);
    const P4Decl *decl = expr->decl = p4_resolve(parser, p4_expect_name(parser), is_global, what);
    bool is_callable = decl->kind == P4_DECL_ACTION || decl->kind == P4_DECL_FUNCTION ||
                       decl->kind == P4_DECL_METHOD;
    expr->name = decl->name;
    expr->type =
        is_callable ? p4_new_type(parser, (P4Type){P4_TYPE_CALLABLE, .decl = decl}) : decl->type;
    return finish(parser, expr);
}

// construction: type arguments
P4Expr *p4_parse_construction(P4Parser *parser) {
    P4Expr *expr = begin(parser, P4_EXPR_CONSTRUCT);
    const P4Type *type = p4_parse_type(parser);
    parse_arguments(parser, expr);
    p4_check_construction(parser, expr, type);
    return finish(parser, expr);
}

// typeUse: construction | type "." NAME
// In `Type.method()`, as when a control is applied directly, the type is the object's NAME.
static P4Expr *parse_type_use(P4Parser *parser) {
    if (parser->tokens[p4_skip_type(parser)].kind == P4_TOKEN_OPEN_PAREN)
        return p4_parse_construction(parser);
    P4Expr *expr = begin(parser, P4_EXPR_NAME);
    const P4Token *name = &parser->tokens[parser->next + (p4_peek(parser) == P4_TOKEN_DOT)];
    const P4Type *type = expr->type = p4_parse_type(parser);
    if (p4_peek(parser) != P4_TOKEN_DOT || (!name->refers && type->kind != P4_TYPE_ERROR))
        P4_FAIL_AT(parser, expr->range.first, "expected a value, but '%s' is a type", name->text);
    parser->next++;
    int member = p4_expect_name(parser);
    if (name->refers && p4_peek(parser) == P4_TOKEN_OPEN_PAREN) {
        parser->next -= 2;
        expr->name = name->text;
        expr->decl = type->decl ? type->decl : name->refers;
        return finish(parser, expr);
    }
    if (type->kind != P4_TYPE_ENUM && type->kind != P4_TYPE_ERROR)
        P4_FAIL_AT(parser, expr->range.first, "expected a value, but '%s' is a type", name->text);
    expr->kind = P4_EXPR_TYPE_MEMBER;
    expr->name = parser->tokens[member].text;
    expr->range.last = member;
    p4_check_type_member(parser, expr, type);
    return finish(parser, expr);
}

// primary: NUMBER | STRING | "true" | "false" | "this" | "..." | "{#}" | braces | typeUse | name
//        | "(" expression ")"
static P4Expr *parse_primary(P4Parser *parser) {
    switch (p4_peek(parser)) {
    case P4_TOKEN_NUMBER:
        return parse_single_token(parser, P4_EXPR_NUMBER, NULL);
    case P4_TOKEN_QUOTED:
        return parse_single_token(parser, P4_EXPR_STRING, p4_plain_type(P4_TYPE_STRING));
    case P4_TOKEN_TRUE:
    case P4_TOKEN_FALSE:
        return parse_single_token(parser, P4_EXPR_BOOL, p4_plain_type(P4_TYPE_BOOL));
    case P4_TOKEN_DOTS:
        return parse_single_token(parser, P4_EXPR_DOTS, p4_plain_type(P4_TYPE_ANY));
    case P4_TOKEN_INVALID:
        return parse_single_token(parser, P4_EXPR_INVALID, p4_plain_type(P4_TYPE_ANY));
    case P4_TOKEN_THIS:
        if (!parser->this)
            P4_FAIL_AT(parser, parser->next, "'this' has a meaning only in an abstract method");
        return parse_single_token(parser, P4_EXPR_THIS, parser->this);
    case P4_TOKEN_OPEN_BRACE:
        return parse_braces(parser);
    case P4_TOKEN_OPEN_PAREN: {
        int first = parser->next++;
        P4Expr *inner = p4_parse_expression(parser);
        p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
        inner->range = (P4Range){first, parser->next - 1};
        return inner;
    }
    default:
        if (p4_at_type(parser))
            return parse_type_use(parser);
        if (!p4_is_name(p4_peek(parser)) && p4_peek(parser) != P4_TOKEN_DOT)
            p4_fail_expecting(parser, "an expression");
        return parse_name(parser, "name");
    }
}

// member: "." NAME
static P4Expr *parse_member(P4Parser *parser, P4Expr *object) {
    P4Expr *expr = extend(parser, P4_EXPR_MEMBER, object);
    expr->range.last = p4_expect_name(parser);
    expr->name = parser->tokens[expr->range.last].text;
    p4_check_member(parser, expr, p4_peek(parser) == P4_TOKEN_OPEN_PAREN);
    return finish(parser, expr);
}

// subscript: "[" expression [(":" | "+:") expression] "]"
static P4Expr *parse_subscript(P4Parser *parser, P4Expr *whole) {
    P4Expr *expr = extend(parser, P4_EXPR_INDEX, whole);
    add_operand(parser, expr, p4_parse_expression(parser));
    if (p4_accept(parser, P4_TOKEN_COLON))
        expr->kind = P4_EXPR_SLICE;
    else if (p4_accept(parser, P4_TOKEN_PLUS_COLON))
        expr->kind = P4_EXPR_PLUS_SLICE;
    if (expr->kind != P4_EXPR_INDEX)
        add_operand(parser, expr, p4_parse_expression(parser));
    p4_expect(parser, P4_TOKEN_CLOSE_BRACKET);
    return finish_operation(parser, expr);
}

// call: [typeArguments] arguments
static P4Expr *parse_call(P4Parser *parser, P4Expr *callee) {
    P4Expr *call = extend(parser, P4_EXPR_CALL, callee);
    P4Types types =
        p4_peek(parser) == P4_TOKEN_LESS ? p4_parse_type_arguments(parser) : (P4Types){0};
    parse_arguments(parser, call);
    p4_check_call(parser, call, types, false);
    return finish(parser, call);
}

// postfix: primary {member | subscript | call}
P4Expr *p4_parse_postfix(P4Parser *parser) {
    for (P4Expr *expr = parse_primary(parser);;) {
        if (p4_accept(parser, P4_TOKEN_DOT))
            expr = parse_member(parser, expr);
        else if (p4_accept(parser, P4_TOKEN_OPEN_BRACKET))
            expr = parse_subscript(parser, expr);
        else if (p4_peek(parser) == P4_TOKEN_OPEN_PAREN ||
                 (p4_peek(parser) == P4_TOKEN_LESS && expr->type->kind == P4_TYPE_CALLABLE))
            expr = parse_call(parser, expr);
        else
            return expr;
    }
}

static bool at_cast(const P4Parser *parser) {
    if (p4_peek(parser) != P4_TOKEN_OPEN_PAREN)
        return false;
    P4Parser ahead = *parser;
    ahead.next++;
    return p4_at_type(&ahead) && parser->tokens[p4_skip_type(&ahead)].kind == P4_TOKEN_CLOSE_PAREN;
}

// cast: "(" type ")" prefix
static P4Expr *parse_cast(P4Parser *parser) {
    P4Expr *cast = begin(parser, P4_EXPR_CAST);
    parser->next++;
    cast->type = p4_parse_type(parser);
    p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
    P4Expr *value = parse_operators(parser, PREFIX, false);
    if (value->kind == P4_EXPR_LIST || value->kind == P4_EXPR_RECORD ||
        value->kind == P4_EXPR_INVALID)
        p4_check_value(parser, value, cast->type);
    add_operand(parser, cast, value);
    return finish(parser, cast);
}

// prefix: ("!" | "~" | "-" | "+") prefix | cast | postfix
static P4Expr *parse_prefix(P4Parser *parser) {
    P4Operator op;
    switch (p4_peek(parser)) {
    case P4_TOKEN_NOT:
        op = P4_OP_NOT;
        break;
    case P4_TOKEN_TILDE:
        op = P4_OP_COMPLEMENT;
        break;
    case P4_TOKEN_MINUS:
        op = P4_OP_NEGATE;
        break;
    case P4_TOKEN_PLUS:
        op = P4_OP_PLUS;
        break;
    default:
        return at_cast(parser) ? parse_cast(parser) : p4_parse_postfix(parser);
    }
    P4Expr *expr = begin(parser, P4_EXPR_UNARY);
    parser->next++;
    expr->op = op;
    add_operand(parser, expr, parse_operators(parser, PREFIX, false));
    return finish_operation(parser, expr);
}

// expression: prefix | expression INFIX expression | expression "?" expression ":" expression
static P4Expr *parse_operators(P4Parser *parser, Precedence weakest, bool ends_at_angle) {
    p4_descend(parser);
    P4Expr *left = parse_prefix(parser);
    for (P4TokenKind kind; infixes[kind = p4_peek(parser)].precedence >= weakest;) {
        if (ends_at_angle && (kind == P4_TOKEN_GREATER || kind == P4_TOKEN_GREATER_JOINED))
            break;
        parser->next++;
        if (kind == P4_TOKEN_GREATER_JOINED)
            p4_expect_closing_angle(parser);
        left =
            extend(parser, kind == P4_TOKEN_QUESTION ? P4_EXPR_CONDITIONAL : P4_EXPR_BINARY, left);
        left->op = infixes[kind].op;
        if (kind == P4_TOKEN_QUESTION) {
            add_operand(parser, left, p4_parse_expression(parser));
            p4_expect(parser, P4_TOKEN_COLON);
        }
        Precedence right = infixes[kind].precedence + (kind != P4_TOKEN_QUESTION);
        add_operand(parser, left, parse_operators(parser, right, ends_at_angle));
        finish_operation(parser, left);
    }
    p4_ascend(parser);
    return left;
}

P4Expr *p4_parse_expression(P4Parser *parser) {
    return parse_operators(parser, CONDITIONAL, false);
}

P4Expr *p4_parse_width(P4Parser *parser) {
    return parse_operators(parser, CONDITIONAL, true);
}

// key: "_" | "default" | expression [("&&&" | "..") expression]
P4Expr *p4_parse_key(P4Parser *parser) {
    if (at_dont_care(parser))
        return parse_single_token(parser, P4_EXPR_DONT_CARE, p4_plain_type(P4_TYPE_ANY));
    P4Expr *first = p4_parse_expression(parser);
    bool is_mask = p4_accept(parser, P4_TOKEN_MASK);
    if (!is_mask && !p4_accept(parser, P4_TOKEN_RANGE))
        return first;
    P4Expr *set = extend(parser, P4_EXPR_BINARY, first);
    set->op = is_mask ? P4_OP_MASK : P4_OP_RANGE;
    add_operand(parser, set, p4_parse_expression(parser));
    return finish_operation(parser, set);
}

// Whether the next token is a '(' that holds the whole keyset, unlike the one in "(1) + 2:".
static bool at_key_tuple(const P4Parser *parser) {
    if (p4_peek(parser) != P4_TOKEN_OPEN_PAREN)
        return false;
    const P4Token *token = &parser->tokens[parser->next + 1];
    for (int depth = 1; depth && token->kind != P4_TOKEN_END; token++)
        depth += (token->kind == P4_TOKEN_OPEN_PAREN) - (token->kind == P4_TOKEN_CLOSE_PAREN);
    return token->kind == P4_TOKEN_COLON || token->kind == P4_TOKEN_END;
}

// keyset: key | "(" key {"," key} ")"
P4Exprs p4_parse_keyset(P4Parser *parser, P4Exprs subjects) {
    P4Exprs keys = {0};
    int first = parser->next;
    bool is_tuple = at_key_tuple(parser);
    parser->next += is_tuple;
    do
        PUSH(parser->arena, &keys, p4_parse_key(parser));
    while (is_tuple && p4_accept(parser, P4_TOKEN_COMMA));
    if (is_tuple)
        p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
    if (keys.count == 1 && keys.at[0]->kind == P4_EXPR_LIST && subjects.count > 1)
        keys = keys.at[0]->operands;
    bool matches_all =
        keys.count == 1 &&
        (keys.at[0]->kind == P4_EXPR_DONT_CARE ||
         (keys.at[0]->kind == P4_EXPR_NAME && keys.at[0]->type->kind == P4_TYPE_SET));
    if (keys.count != subjects.count && !matches_all)
        P4_FAIL_AT(parser, first, "expected %zu key%s here, not %zu", subjects.count,
                   subjects.count == 1 ? "" : "s", keys.count);
    for (size_t i = 0; keys.count == subjects.count && i < keys.count; i++)
        p4_check_key(parser, keys.at[i], subjects.at[i]->type);
    return keys;
}

// actionUse: name [arguments]
P4Expr *p4_parse_action_use(P4Parser *parser, bool is_partial) {
    P4Expr *name = parse_name(parser, "action");
    if (name->decl->kind != P4_DECL_ACTION)
        P4_FAIL_AT(parser, name->range.last, "'%s' is not an action", name->name);
    P4Expr *call = extend(parser, P4_EXPR_CALL, name);
    if (p4_peek(parser) == P4_TOKEN_OPEN_PAREN)
        parse_arguments(parser, call);
    p4_check_call(parser, call, (P4Types){0}, is_partial);
    return finish(parser, call);
}
