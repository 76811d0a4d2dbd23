// Parsers, controls and packages.
#include "p4lib/check/check.h"

// A transition may name a state that comes later, so it is resolved when the parser ends.
typedef struct {
    P4Transition *transition;
    size_t index; // of the case
    int token;
} StateUse;

typedef VEC(StateUse) StateUses;

// target: NAME ";"
static void parse_target(P4Parser *parser, P4Transition *transition, P4Exprs keys,
                         StateUses *uses) {
    PUSH(parser->reader->scratch, uses,
         (StateUse){transition, transition->cases.count, p4_expect_name(parser)});
    PUSH(parser->arena, &transition->cases, (P4SelectCase){.keys = keys});
    p4_expect(parser, P4_TOKEN_SEMICOLON);
}

// select: "select" "(" expression {"," expression} ")" "{" {keyset ":" target} "}"
static void parse_select(P4Parser *parser, P4Transition *transition, StateUses *uses) {
    p4_expect(parser, P4_TOKEN_OPEN_PAREN);
    if (p4_peek(parser) != P4_TOKEN_CLOSE_PAREN)
        do
            PUSH(parser->arena, &transition->subjects, p4_parse_expression(parser));
        while (p4_accept(parser, P4_TOKEN_COMMA));
    p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
    if (transition->subjects.count == 1 && transition->subjects.at[0]->kind == P4_EXPR_LIST)
        transition->subjects = transition->subjects.at[0]->operands;
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    while (p4_more_in_braces(parser)) {
        P4Exprs keys = p4_parse_keyset(parser, transition->subjects);
        p4_expect(parser, P4_TOKEN_COLON);
        parse_target(parser, transition, keys, uses);
    }
}

// state: "state" NAME "{" {blockItem} ["transition" (select | target)] "}"
static P4Decl *parse_state(P4Parser *parser, P4Lead lead, StateUses *uses) {
    const P4Decl *reject = p4_find_member(parser, parser->owner, p4_name(parser, "reject"));
    P4Decl *state = p4_begin_declaration(parser, P4_DECL_STATE, lead);
    parser->next++;
    p4_parse_declared_name(parser, state);
    p4_add_member(parser, state->parent, state);
    state->has_body = true;
    state->body = p4_new_statement(parser, P4_STMT_BLOCK);
    state->transition = NEW(parser->arena, P4Transition);
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    p4_open_scope(parser);
    while (p4_peek(parser) != P4_TOKEN_TRANSITION && p4_peek(parser) != P4_TOKEN_CLOSE_BRACE)
        PUSH(parser->arena, &state->body->block, p4_parse_block_item(parser));
    if (!p4_accept(parser, P4_TOKEN_TRANSITION))
        PUSH(parser->arena, &state->transition->cases, (P4SelectCase){.state = reject});
    else if (p4_accept(parser, P4_TOKEN_SELECT))
        parse_select(parser, state->transition, uses);
    else
        parse_target(parser, state->transition, (P4Exprs){0}, uses);
    p4_close_scope(parser);
    state->body->range.last = parser->next;
    p4_expect(parser, P4_TOKEN_CLOSE_BRACE);
    return p4_end_declaration(parser, state);
}

// valueSet: "value_set" "<" type ">" "(" expression ")" NAME ";"
static P4Decl *parse_value_set(P4Parser *parser, P4Lead lead) {
    P4Decl *set = p4_begin_declaration(parser, P4_DECL_VALUE_SET, lead);
    parser->next++;
    p4_expect(parser, P4_TOKEN_LESS);
    set->type = p4_new_type(parser, (P4Type){P4_TYPE_SET, .element = p4_parse_type(parser)});
    p4_expect_closing_angle(parser);
    p4_expect(parser, P4_TOKEN_OPEN_PAREN);
    set->value = p4_parse_expression(parser);
    p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
    p4_parse_declared_name(parser, set);
    p4_expect(parser, P4_TOKEN_SEMICOLON);
    p4_declare(parser, set);
    return p4_end_declaration(parser, set);
}

// `accept` and `reject` have no text, so they borrow the place of their parser's name.
static void add_final_state(P4Parser *parser, const P4Decl *owner, const char *name) {
    P4Decl *state = NEW(parser->arena, P4Decl);
    *state = (P4Decl){.kind = P4_DECL_STATE,
                      .range = {owner->name_token, owner->name_token},
                      .name = p4_name(parser, name),
                      .name_token = owner->name_token,
                      .parent = owner,
                      .type = p4_plain_type(P4_TYPE_VOID)};
    p4_add_member(parser, owner, state);
}

// Outside statements, this can only be a misspelt type.
static bool at_unknown_name(const P4Parser *parser) {
    return p4_peek(parser) == P4_TOKEN_NAME && !p4_lookup(parser, parser->next, false);
}

// parserBody: {valueSet | local} {state} "}"
static void parse_parser_body(P4Parser *parser, P4Decl *decl) {
    StateUses uses = {0};
    add_final_state(parser, decl, "accept");
    add_final_state(parser, decl, "reject");
    while (p4_more_in_braces(parser)) {
        P4Lead lead = p4_parse_lead(parser);
        if (p4_peek(parser) == P4_TOKEN_STATE)
            PUSH(parser->arena, &decl->members, parse_state(parser, lead, &uses));
        else if (p4_peek(parser) == P4_TOKEN_VALUE_SET)
            PUSH(parser->arena, &decl->members, parse_value_set(parser, lead));
        else if (p4_at_local(parser) || at_unknown_name(parser))
            PUSH(parser->arena, &decl->members, p4_parse_local(parser, lead));
        else
            p4_fail_expecting(parser, "a state or a declaration");
    }
    if (!p4_find_member(parser, decl, p4_name(parser, "start")))
        P4_FAIL_AT(parser, decl->name_token, "parser '%s' has no state 'start'", decl->name);
    EACH (use, uses) {
        P4Token *name = &parser->tokens[use->token];
        name->refers = use->transition->cases.at[use->index].state =
            p4_find_member(parser, decl, name->text);
        if (!name->refers)
            p4_fail_no_member(parser, decl, use->token, decl->name, "state");
    }
}

// controlBody: {action | table | local} "apply" block "}"
static void parse_control_body(P4Parser *parser, P4Decl *decl) {
    while (!p4_accept(parser, P4_TOKEN_APPLY)) {
        P4Lead lead = p4_parse_lead(parser);
        if (p4_peek(parser) == P4_TOKEN_ACTION)
            PUSH(parser->arena, &decl->members, p4_parse_action(parser, lead));
        else if (p4_peek(parser) == P4_TOKEN_TABLE)
            PUSH(parser->arena, &decl->members, p4_parse_table(parser, lead));
        else if (p4_at_local(parser) || at_unknown_name(parser))
            PUSH(parser->arena, &decl->members, p4_parse_local(parser, lead));
        else
            p4_fail_expecting(parser, "a declaration or 'apply'");
    }
    decl->body = p4_parse_block(parser);
    p4_expect(parser, P4_TOKEN_CLOSE_BRACE);
}

// blockDeclaration: ("parser" | "control" | "package") NAME typeParameters parameters
//                   (";" | [parameters] "{" (parserBody | controlBody))
P4Decl *p4_parse_block_declaration(P4Parser *parser, P4Lead lead) {
    P4Decl *decl = p4_begin_declaration(parser, P4_DECL_PACKAGE, lead);
    P4Type shape = {P4_TYPE_PACKAGE, .decl = decl};
    if (!p4_accept(parser, P4_TOKEN_PACKAGE)) {
        bool is_parser = parser->tokens[parser->next++].kind == P4_TOKEN_PARSER;
        decl->kind = is_parser ? P4_DECL_PARSER : P4_DECL_CONTROL;
        shape.kind = is_parser ? P4_TYPE_PARSER : P4_TYPE_CONTROL;
    }
    p4_parse_declared_name(parser, decl);
    decl->type = p4_new_type(parser, shape);
    p4_open_scope(parser);
    p4_parse_type_parameters(parser, decl);
    decl->parameters = p4_parse_parameters(parser);
    decl->parameters_end = parser->next - 1;
    decl->has_body = decl->kind != P4_DECL_PACKAGE && p4_peek(parser) != P4_TOKEN_SEMICOLON;
    if (decl->has_body) {
        if (p4_peek(parser) == P4_TOKEN_OPEN_PAREN)
            decl->constructor_parameters = p4_parse_parameters(parser);
        p4_expect(parser, P4_TOKEN_OPEN_BRACE);
        p4_open_scope(parser);
        (decl->kind == P4_DECL_PARSER ? parse_parser_body : parse_control_body)(parser, decl);
        p4_close_scope(parser);
    } else {
        p4_expect(parser, P4_TOKEN_SEMICOLON);
    }
    p4_close_scope(parser);
    if (decl->kind == P4_DECL_PACKAGE)
        decl->constructor_parameters = decl->parameters;
    p4_declare(parser, decl);
    return p4_end_declaration(parser, decl);
}
