// Tables and their properties.
#include "p4lib/check/check.h"

void p4_check_listed(P4Parser *parser, const P4Decl *table, const P4Expr *name) {
    EACH (use, table->table->actions)
        if (use->call->decl == name->decl)
            return;
    // A table that names no default action gets NoAction added to its list.
    if (name->kind != P4_EXPR_NAME || !string_equal(name->name, "NoAction"))
        P4_FAIL_AT(parser, name->range.first, "this is not among the actions of table '%s'",
                   table->name);
}

// keys: "{" {expression ":" NAME annotations ";"} "}"
static void parse_keys(P4Parser *parser, P4Table *table) {
    const P4Type *match_kinds = p4_plain_type(P4_TYPE_MATCH_KIND);
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    while (p4_more_in_braces(parser)) {
        P4Key key = {.value = p4_parse_expression(parser)};
        p4_expect(parser, P4_TOKEN_COLON);
        int name = p4_expect_name(parser);
        key.match_kind = parser->tokens[name].text;
        parser->tokens[name].refers = p4_find_member(parser, match_kinds, key.match_kind);
        if (!parser->tokens[name].refers)
            p4_fail_no_member(parser, match_kinds, name, "the architecture", "match kind");
        key.annotations = p4_parse_annotations(parser);
        p4_expect(parser, P4_TOKEN_SEMICOLON);
        PUSH(parser->arena, &table->keys, key);
    }
}

// actions: "{" {annotations actionUse ";"} "}"
static void parse_actions(P4Parser *parser, P4Table *table) {
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    while (p4_more_in_braces(parser)) {
        P4ActionUse use = {.annotations = p4_parse_annotations(parser)};
        use.call = p4_parse_action_use(parser, true);
        p4_expect(parser, P4_TOKEN_SEMICOLON);
        PUSH(parser->arena, &table->actions, use);
    }
}

// entries: "{" {["const"] ["priority" "=" postfix ":"] keyset ":" actionUse annotations ";"} "}"
static void parse_entries(P4Parser *parser, P4Table *table) {
    P4Exprs subjects = {0};
    EACH (key, table->keys)
        PUSH(parser->reader->scratch, &subjects, key->value);
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    while (p4_more_in_braces(parser)) {
        P4TableEntry entry = {0};
        p4_accept(parser, P4_TOKEN_CONST);
        if (p4_peek(parser) == P4_TOKEN_PRIORITY && p4_peek_second(parser) == P4_TOKEN_ASSIGN) {
            parser->next += 2;
            entry.priority = p4_parse_postfix(parser);
            p4_expect(parser, P4_TOKEN_COLON);
        }
        entry.keys = p4_parse_keyset(parser, subjects);
        p4_expect(parser, P4_TOKEN_COLON);
        entry.action.call = p4_parse_action_use(parser, false);
        entry.action.annotations = p4_parse_annotations(parser);
        p4_expect(parser, P4_TOKEN_SEMICOLON);
        PUSH(parser->arena, &table->entries, entry);
    }
}

// property: annotations ["const"] ("key" "=" keys | "actions" "=" actions | "entries" "=" entries
//         | "default_action" "=" actionUse ";" | NAME "=" expression ";")
static void parse_property(P4Parser *parser, P4Table *table, Map *seen) {
    P4Annotations annotations = p4_parse_annotations(parser);
    bool is_const = p4_accept(parser, P4_TOKEN_CONST);
    const P4Token *name = &parser->tokens[p4_expect_name(parser)];
    if (map_intern_name(parser->reader->scratch, seen, name->text, parser->next) != parser->next)
        P4_FAIL(parser->reader, name->place, "this table sets '%s' twice", name->text);
    p4_expect(parser, P4_TOKEN_ASSIGN);
    if (name->kind == P4_TOKEN_KEY) {
        parse_keys(parser, table);
    } else if (name->kind == P4_TOKEN_ACTIONS) {
        parse_actions(parser, table);
    } else if (name->kind == P4_TOKEN_ENTRIES) {
        table->entries_are_const = is_const;
        parse_entries(parser, table);
    } else if (string_equal(name->text, "default_action")) {
        table->default_is_const = is_const;
        table->default_action = p4_parse_action_use(parser, false);
        p4_expect(parser, P4_TOKEN_SEMICOLON);
    } else {
        PUSH(parser->arena, &table->properties,
             (P4Property){name->text, p4_parse_expression(parser), annotations});
        p4_expect(parser, P4_TOKEN_SEMICOLON);
    }
}

// table: "table" NAME "{" {property} "}"
P4Decl *p4_parse_table(P4Parser *parser, P4Lead lead) {
    P4Decl *decl = p4_begin_declaration(parser, P4_DECL_TABLE, lead);
    P4Table *table = decl->table = NEW(parser->arena, P4Table);
    parser->next++;
    p4_parse_declared_name(parser, decl);
    decl->type = p4_new_type(parser, (P4Type){P4_TYPE_TABLE, .decl = decl});
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    Map seen = {0};
    while (p4_more_in_braces(parser))
        parse_property(parser, table, &seen);
    if (map_get_name(&seen, "actions") < 0)
        P4_FAIL_AT(parser, decl->name_token, "table '%s' has no 'actions'", decl->name);
    if (table->default_action)
        p4_check_listed(parser, decl, table->default_action->operands.at[0]);
    EACH (entry, table->entries)
        p4_check_listed(parser, decl, entry->action.call->operands.at[0]);
    p4_declare(parser, decl);
    return p4_end_declaration(parser, decl);
}
