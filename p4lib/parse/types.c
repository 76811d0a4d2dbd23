// References to types.
#include "p4lib/check/check.h"

static bool starts_builtin_type(P4TokenKind kind) {
    return kind == P4_TOKEN_BIT || kind == P4_TOKEN_INT || kind == P4_TOKEN_VARBIT ||
           kind == P4_TOKEN_BOOL || kind == P4_TOKEN_ERROR || kind == P4_TOKEN_STRING ||
           kind == P4_TOKEN_MATCH_KIND || kind == P4_TOKEN_TUPLE || kind == P4_TOKEN_VOID;
}

static bool at_list_type(const P4Parser *parser) {
    return p4_peek(parser) == P4_TOKEN_LIST && p4_peek_second(parser) == P4_TOKEN_LESS;
}

bool p4_at_type(const P4Parser *parser) {
    if (starts_builtin_type(p4_peek(parser)) || at_list_type(parser))
        return true;
    bool is_global = p4_peek(parser) == P4_TOKEN_DOT;
    const P4Decl *decl = p4_lookup(parser, parser->next + is_global, is_global);
    return decl && p4_declares_type(decl);
}

// The token after the brackets that open at `at`. Angles count only outside other brackets.
static int skip_brackets(const P4Token *tokens, int at) {
    int angles = 0, others = 0;
    do {
        P4TokenKind kind = tokens[at].kind;
        if (kind == P4_TOKEN_END || kind == P4_TOKEN_SEMICOLON)
            break;
        others += (kind == P4_TOKEN_OPEN_PAREN || kind == P4_TOKEN_OPEN_BRACKET) -
                  (kind == P4_TOKEN_CLOSE_PAREN || kind == P4_TOKEN_CLOSE_BRACKET);
        if (!others)
            angles += (kind == P4_TOKEN_LESS) -
                      (kind == P4_TOKEN_GREATER || kind == P4_TOKEN_GREATER_JOINED);
        at++;
    } while (others > 0 || (angles > 0 && !others));
    return at;
}

int p4_skip_type(const P4Parser *parser) {
    const P4Token *tokens = parser->tokens;
    int at = parser->next + (p4_peek(parser) == P4_TOKEN_DOT);
    at += tokens[at].kind != P4_TOKEN_END;
    if (tokens[at].kind == P4_TOKEN_LESS)
        at = skip_brackets(tokens, at);
    while (tokens[at].kind == P4_TOKEN_OPEN_BRACKET)
        at = skip_brackets(tokens, at);
    return at;
}

// typeArguments: "<" [(type | "_") {"," (type | "_")}] ">"
P4Types p4_parse_type_arguments(P4Parser *parser) {
    P4Types arguments = {0};
    p4_expect(parser, P4_TOKEN_LESS);
    if (p4_peek(parser) != P4_TOKEN_GREATER && p4_peek(parser) != P4_TOKEN_GREATER_JOINED)
        do {
            bool is_any = p4_accept(parser, P4_TOKEN_UNDERSCORE);
            PUSH(parser->arena, &arguments,
                 (P4Type *)(is_any ? p4_plain_type(P4_TYPE_ANY) : p4_parse_type(parser)));
        } while (p4_accept(parser, P4_TOKEN_COMMA));
    p4_expect_closing_angle(parser);
    return arguments;
}

// width: "<" expression ">"
static const P4Type *parse_width(P4Parser *parser, P4TypeKind kind) {
    p4_expect(parser, P4_TOKEN_LESS);
    int width = p4_require_size(parser, p4_parse_width(parser), "a width");
    p4_expect_closing_angle(parser);
    return p4_new_type(parser, (P4Type){kind, .size = width});
}

// namedType: ["."] NAME [typeArguments]
static const P4Type *parse_named_type(P4Parser *parser) {
    bool is_global = p4_accept(parser, P4_TOKEN_DOT);
    if (!p4_is_name(p4_peek(parser)))
        p4_fail_expecting(parser, "a type");
    int name = parser->next++;
    const P4Decl *decl = p4_resolve(parser, name, is_global, "type");
    if (!p4_declares_type(decl))
        P4_FAIL_AT(parser, name, "'%s' is not a type", decl->name);
    if (p4_peek(parser) != P4_TOKEN_LESS)
        return decl->type;
    P4Types arguments = p4_parse_type_arguments(parser);
    size_t wanted = decl->type->decl ? decl->type->decl->type_parameters.count : 0;
    if (arguments.count != wanted)
        P4_FAIL_AT(parser, name, "'%s' takes %zu type argument%s, not %zu", decl->name, wanted,
                   wanted == 1 ? "" : "s", arguments.count);
    return wanted ? p4_specialise(parser, decl->type, arguments) : decl->type;
}

// listType: "list" "<" type ">"
static const P4Type *parse_list_type(P4Parser *parser) {
    int keyword = parser->next++;
    P4Types arguments = p4_parse_type_arguments(parser);
    if (arguments.count != 1)
        P4_FAIL_AT(parser, keyword, "'list' takes one type argument");
    return p4_new_type(parser, (P4Type){P4_TYPE_LIST, .element = arguments.at[0]});
}

// simpleType: "bit" [width] | "int" [width] | "varbit" width | "tuple" typeArguments | "bool"
//           | "error" | "string" | "match_kind" | "void" | listType | namedType
static const P4Type *parse_simple_type(P4Parser *parser) {
    if (!starts_builtin_type(p4_peek(parser)))
        return at_list_type(parser) ? parse_list_type(parser) : parse_named_type(parser);
    bool has_width = p4_peek_second(parser) == P4_TOKEN_LESS;
    switch (parser->tokens[parser->next++].kind) {
    case P4_TOKEN_BIT:
        return has_width ? parse_width(parser, P4_TYPE_BIT)
                         : p4_new_type(parser, (P4Type){P4_TYPE_BIT, .size = 1});
    case P4_TOKEN_INT:
        return has_width ? parse_width(parser, P4_TYPE_SIGNED) : p4_plain_type(P4_TYPE_INTEGER);
    case P4_TOKEN_VARBIT:
        return parse_width(parser, P4_TYPE_VARBIT);
    case P4_TOKEN_TUPLE:
        return p4_new_type(parser,
                           (P4Type){P4_TYPE_TUPLE, .arguments = p4_parse_type_arguments(parser)});
    case P4_TOKEN_BOOL:
        return p4_plain_type(P4_TYPE_BOOL);
    case P4_TOKEN_ERROR:
        return p4_plain_type(P4_TYPE_ERROR);
    case P4_TOKEN_STRING:
        return p4_plain_type(P4_TYPE_STRING);
    case P4_TOKEN_MATCH_KIND:
        return p4_plain_type(P4_TYPE_MATCH_KIND);
    default:
        return p4_plain_type(P4_TYPE_VOID);
    }
}

// arraySuffix: "[" expression "]"
static int parse_array_size(P4Parser *parser) {
    int size = p4_require_size(parser, p4_parse_expression(parser), "a stack's size");
    p4_expect(parser, P4_TOKEN_CLOSE_BRACKET);
    return size;
}

// After a declared name, as in C, the first suffix is the outermost.
const P4Type *p4_parse_array_suffixes(P4Parser *parser, const P4Type *element) {
    if (!p4_accept(parser, P4_TOKEN_OPEN_BRACKET))
        return element;
    int size = parse_array_size(parser);
    p4_descend(parser);
    element = p4_parse_array_suffixes(parser, element);
    p4_ascend(parser);
    return p4_new_type(parser, (P4Type){P4_TYPE_STACK, size, .element = element});
}

// type: simpleType {arraySuffix}
const P4Type *p4_parse_type(P4Parser *parser) {
    p4_descend(parser);
    const P4Type *type = parse_simple_type(parser);
    while (p4_accept(parser, P4_TOKEN_OPEN_BRACKET))
        type =
            p4_new_type(parser, (P4Type){P4_TYPE_STACK, parse_array_size(parser), .element = type});
    p4_ascend(parser);
    return type;
}
