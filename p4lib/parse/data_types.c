// Declarations of headers, structs, enums, errors, match kinds and other names for types.
#include "p4lib/check/check.h"

// field: annotations type declarator ";"
static P4Decl *parse_field(P4Parser *parser) {
    P4Decl *field = p4_begin_declaration(parser, P4_DECL_FIELD, p4_parse_lead(parser));
    p4_parse_declarator(parser, field, p4_parse_type(parser));
    p4_expect(parser, P4_TOKEN_SEMICOLON);
    p4_add_member(parser, field->parent, field);
    return p4_end_declaration(parser, field);
}

// record: ("header" | "header_union" | "struct") NAME typeParameters "{" {field} "}"
static void parse_record(P4Parser *parser, P4Decl *decl, P4TypeKind kind) {
    P4Type shape = {kind, .decl = decl};
    p4_parse_declared_name(parser, decl);
    p4_open_scope(parser);
    p4_parse_type_parameters(parser, decl);
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    while (p4_more_in_braces(parser)) {
        P4Decl *field = parse_field(parser);
        PUSH(parser->arena, &decl->members, field);
        PUSH(parser->arena, &shape.fields, (P4Field){field->name, field->type, field});
    }
    p4_close_scope(parser);
    decl->type = p4_new_type(parser, shape);
}

// members: "{" member {"," member} [","] "}"
// member: NAME ["=" expression]
static void parse_members(P4Parser *parser, P4Decl *decl, const P4Type *type) {
    const void *space = decl->kind == P4_DECL_ENUM ? (const void *)decl : type;
    decl->type = type;
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    p4_open_scope(parser);
    do {
        P4Decl *member = p4_begin_declaration(parser, P4_DECL_MEMBER, p4_parse_lead(parser));
        p4_parse_declared_name(parser, member);
        member->type = type;
        if (type->element) {
            p4_expect(parser, P4_TOKEN_ASSIGN);
            member->value = p4_parse_expression(parser);
            p4_check_value(parser, member->value, type->element);
        }
        p4_add_member(parser, space, member);
        p4_declare(parser, member);
        PUSH(parser->arena, &decl->members, p4_end_declaration(parser, member));
    } while (p4_accept(parser, P4_TOKEN_COMMA) && p4_peek(parser) != P4_TOKEN_CLOSE_BRACE);
    p4_close_scope(parser);
    p4_expect(parser, P4_TOKEN_CLOSE_BRACE);
}

// enum: "enum" [type] NAME members
static void parse_enum(P4Parser *parser, P4Decl *decl) {
    P4Type shape = {P4_TYPE_ENUM, .decl = decl};
    if (p4_peek_second(parser) != P4_TOKEN_OPEN_BRACE)
        shape.element = p4_parse_type(parser);
    p4_parse_declared_name(parser, decl);
    parse_members(parser, decl, p4_new_type(parser, shape));
}

// typedef: ("typedef" | "type") (type | record | enum) declarator ";"
static void parse_typedef(P4Parser *parser, P4Decl *decl) {
    P4TokenKind next = p4_peek(parser);
    if (next == P4_TOKEN_HEADER || next == P4_TOKEN_HEADER_UNION || next == P4_TOKEN_STRUCT ||
        next == P4_TOKEN_ENUM)
        PUSH(parser->arena, &decl->members, p4_parse_data_type(parser, p4_parse_lead(parser)));
    p4_parse_declarator(parser, decl,
                        decl->members.count ? decl->members.at[0]->type : p4_parse_type(parser));
    if (decl->kind == P4_DECL_NEW_TYPE)
        decl->type =
            p4_new_type(parser, (P4Type){P4_TYPE_NEW, .decl = decl, .element = decl->type});
    p4_expect(parser, P4_TOKEN_SEMICOLON);
}

// dataType: record | enum | typedef | "error" members | "match_kind" members
P4Decl *p4_parse_data_type(P4Parser *parser, P4Lead lead) {
    P4Decl *decl = p4_begin_declaration(parser, P4_DECL_TYPEDEF, lead);
    decl->name_token = parser->next++;
    decl->name = parser->tokens[decl->name_token].text;
    switch (parser->tokens[decl->name_token].kind) {
    case P4_TOKEN_HEADER:
        decl->kind = P4_DECL_HEADER;
        parse_record(parser, decl, P4_TYPE_HEADER);
        break;
    case P4_TOKEN_HEADER_UNION:
        decl->kind = P4_DECL_UNION;
        parse_record(parser, decl, P4_TYPE_UNION);
        break;
    case P4_TOKEN_STRUCT:
        decl->kind = P4_DECL_STRUCT;
        parse_record(parser, decl, P4_TYPE_STRUCT);
        break;
    case P4_TOKEN_ENUM:
        decl->kind = P4_DECL_ENUM;
        parse_enum(parser, decl);
        break;
    case P4_TOKEN_ERROR:
        decl->kind = P4_DECL_ERRORS;
        parse_members(parser, decl, p4_plain_type(P4_TYPE_ERROR));
        break;
    case P4_TOKEN_MATCH_KIND:
        decl->kind = P4_DECL_MATCH_KINDS;
        parse_members(parser, decl, p4_plain_type(P4_TYPE_MATCH_KIND));
        break;
    case P4_TOKEN_TYPE:
        decl->kind = P4_DECL_NEW_TYPE;
        parse_typedef(parser, decl);
        break;
    default:
        parse_typedef(parser, decl);
    }
    if (p4_declares_type(decl))
        p4_declare(parser, decl);
    return p4_end_declaration(parser, decl);
}
