// Statements.
#include "p4lib/check/check.h"

static P4Stmt *parse_statement(P4Parser *parser);

P4Stmt *p4_new_statement(P4Parser *parser, P4StmtKind kind) {
    P4Stmt *statement = NEW(parser->arena, P4Stmt);
    statement->kind = kind;
    statement->range.first = parser->next;
    return statement;
}

static P4Stmt *finish(const P4Parser *parser, P4Stmt *statement) {
    statement->range.last = parser->next - 1;
    return statement;
}

static P4Stmt *declaration_statement(P4Parser *parser, P4Decl *decl) {
    P4Stmt *statement = p4_new_statement(parser, P4_STMT_DECLARATION);
    statement->declaration = decl;
    statement->range = decl->range;
    return statement;
}

// block: annotations "{" {blockItem} "}"
P4Stmt *p4_parse_block(P4Parser *parser) {
    P4Stmt *block = p4_new_statement(parser, P4_STMT_BLOCK);
    p4_parse_annotations(parser);
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    p4_open_scope(parser);
    while (p4_more_in_braces(parser))
        PUSH(parser->arena, &block->block, p4_parse_block_item(parser));
    p4_close_scope(parser);
    return finish(parser, block);
}

static bool accept_compound_assignment(P4Parser *parser, P4Operator *op) {
    static const struct {
        P4TokenKind token;
        P4Operator op;
    } compounds[] = {{P4_TOKEN_ASSIGN_ADD, P4_OP_ADD},
                     {P4_TOKEN_ASSIGN_SUBTRACT, P4_OP_SUBTRACT},
                     {P4_TOKEN_ASSIGN_ADD_SATURATING, P4_OP_ADD_SATURATING},
                     {P4_TOKEN_ASSIGN_SUBTRACT_SATURATING, P4_OP_SUBTRACT_SATURATING},
                     {P4_TOKEN_ASSIGN_MULTIPLY, P4_OP_MULTIPLY},
                     {P4_TOKEN_ASSIGN_DIVIDE, P4_OP_DIVIDE},
                     {P4_TOKEN_ASSIGN_MODULO, P4_OP_MODULO},
                     {P4_TOKEN_ASSIGN_SHIFT_LEFT, P4_OP_SHIFT_LEFT},
                     {P4_TOKEN_ASSIGN_SHIFT_RIGHT, P4_OP_SHIFT_RIGHT},
                     {P4_TOKEN_ASSIGN_BIT_AND, P4_OP_BIT_AND},
                     {P4_TOKEN_ASSIGN_BIT_OR, P4_OP_BIT_OR},
                     {P4_TOKEN_ASSIGN_BIT_XOR, P4_OP_BIT_XOR}};
    for (size_t i = 0; i < COUNT_OF(compounds); i++)
        if (p4_accept(parser, compounds[i].token)) {
            *op = compounds[i].op;
            return true;
        }
    return false;
}

// simpleStatement: postfix ("=" | COMPOUND_ASSIGNMENT) expression | postfix call
static P4Stmt *parse_simple_statement(P4Parser *parser) {
    P4Stmt *statement = p4_new_statement(parser, P4_STMT_ASSIGN);
    P4TokenKind start = p4_peek(parser);
    if (!p4_is_name(start) && start != P4_TOKEN_DOT && start != P4_TOKEN_THIS &&
        start != P4_TOKEN_OPEN_PAREN)
        p4_fail_expecting(parser, "a statement");
    P4Expr *target = p4_parse_postfix(parser);
    if (target->kind == P4_EXPR_CALL) {
        statement->kind = P4_STMT_CALL;
        statement->call = target;
        return finish(parser, statement);
    }
    statement->assign.is_compound = accept_compound_assignment(parser, &statement->assign.op);
    if (!statement->assign.is_compound && !p4_accept(parser, P4_TOKEN_ASSIGN))
        p4_fail_expecting(parser, "'=' or a call");
    p4_check_writable(parser, target);
    statement->assign.target = target;
    P4Expr *value = statement->assign.value = p4_parse_expression(parser);
    if (statement->assign.is_compound)
        p4_binary_type(parser, statement->assign.op, target, value);
    else
        p4_check_value(parser, value, target->type);
    return finish(parser, statement);
}

// subject: "(" expression ")"
static P4Expr *parse_subject(P4Parser *parser) {
    p4_expect(parser, P4_TOKEN_OPEN_PAREN);
    P4Expr *subject = p4_parse_expression(parser);
    p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
    return subject;
}

// if: "if" subject statement ["else" statement]
static void parse_if(P4Parser *parser, P4Stmt *statement) {
    statement->branch.condition = parse_subject(parser);
    p4_check_condition(parser, statement->branch.condition);
    statement->branch.then = parse_statement(parser);
    if (p4_accept(parser, P4_TOKEN_ELSE))
        statement->branch.otherwise = parse_statement(parser);
}

static void check_label(P4Parser *parser, P4Expr *label, const P4Type *subject) {
    if (subject->kind != P4_TYPE_ACTION_RUN || label->kind == P4_EXPR_DONT_CARE)
        p4_check_key(parser, label, subject);
    else
        p4_check_listed(parser, subject->decl, label);
}

// switch: "switch" subject "{" {key ":" [block]} "}"
static void parse_switch(P4Parser *parser, P4Stmt *statement) {
    statement->choice.subject = parse_subject(parser);
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    while (p4_more_in_braces(parser)) {
        P4SwitchCase choice = {.label = p4_parse_key(parser)};
        check_label(parser, choice.label, statement->choice.subject->type);
        p4_expect(parser, P4_TOKEN_COLON);
        P4TokenKind next = p4_peek(parser);
        if (next == P4_TOKEN_OPEN_BRACE || next == P4_TOKEN_AT || next == P4_TOKEN_PRAGMA)
            choice.body = parse_statement(parser);
        PUSH(parser->arena, &statement->choice.cases, choice);
    }
}

// forItems: [(variable | simpleStatement) {"," (variable | simpleStatement)}]
static P4Stmts parse_for_items(P4Parser *parser, P4TokenKind end) {
    P4Stmts items = {0};
    if (p4_peek(parser) != end)
        do {
            P4Lead lead = p4_parse_lead(parser);
            PUSH(parser->arena, &items,
                 p4_at_local(parser)
                     ? declaration_statement(parser, p4_parse_variable(parser, lead))
                     : parse_simple_statement(parser));
        } while (p4_accept(parser, P4_TOKEN_COMMA));
    return items;
}

// for: "for" "(" (forItems ";" expression ";" forItems | variable "in" key) ")" statement
static void parse_for(P4Parser *parser, P4Stmt *statement) {
    p4_expect(parser, P4_TOKEN_OPEN_PAREN);
    p4_open_scope(parser);
    P4Stmts start = statement->loop.start = parse_for_items(parser, P4_TOKEN_SEMICOLON);
    if (start.count == 1 && start.at[0]->kind == P4_STMT_DECLARATION &&
        p4_peek(parser) == P4_TOKEN_IN) {
        parser->next++;
        statement->kind = P4_STMT_FOR_IN;
        statement->loop.over = p4_parse_key(parser);
    } else {
        p4_expect(parser, P4_TOKEN_SEMICOLON);
        statement->loop.over = p4_parse_expression(parser);
        p4_check_condition(parser, statement->loop.over);
        p4_expect(parser, P4_TOKEN_SEMICOLON);
        statement->loop.step = parse_for_items(parser, P4_TOKEN_CLOSE_PAREN);
    }
    p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
    parser->loop_depth++;
    statement->loop.body = parse_statement(parser);
    parser->loop_depth--;
    p4_close_scope(parser);
}

// return: "return" [expression] ";"
static void parse_return(P4Parser *parser, P4Stmt *statement) {
    const P4Decl *owner = parser->owner;
    bool needs_value = owner->kind == P4_DECL_FUNCTION && owner->type->kind != P4_TYPE_VOID;
    if (owner->kind == P4_DECL_STATE)
        P4_FAIL_AT(parser, statement->range.first, "a parser cannot return; use a transition");
    if (needs_value || p4_peek(parser) != P4_TOKEN_SEMICOLON) {
        statement->result = p4_parse_expression(parser);
        p4_check_value(parser, statement->result,
                       needs_value ? owner->type : p4_plain_type(P4_TYPE_VOID));
    }
    p4_expect(parser, P4_TOKEN_SEMICOLON);
}

// jump: ("break" | "continue" | "exit") ";"
static void parse_jump(P4Parser *parser, P4Stmt *statement) {
    if (statement->kind != P4_STMT_EXIT && !parser->loop_depth)
        P4_FAIL_AT(parser, parser->next - 1, "'%s' is outside any loop",
                   parser->tokens[parser->next - 1].text);
    p4_expect(parser, P4_TOKEN_SEMICOLON);
}

// statement: if | switch | for | return | jump | block | ";" | simpleStatement ";"
static P4Stmt *parse_statement_after_annotations(P4Parser *parser) {
    static const struct {
        P4TokenKind keyword;
        P4StmtKind kind;
        void (*parse_rest)(P4Parser *, P4Stmt *);
    } rules[] = {{P4_TOKEN_IF, P4_STMT_IF, parse_if},
                 {P4_TOKEN_SWITCH, P4_STMT_SWITCH, parse_switch},
                 {P4_TOKEN_FOR, P4_STMT_FOR, parse_for},
                 {P4_TOKEN_RETURN, P4_STMT_RETURN, parse_return},
                 {P4_TOKEN_BREAK, P4_STMT_BREAK, parse_jump},
                 {P4_TOKEN_CONTINUE, P4_STMT_CONTINUE, parse_jump},
                 {P4_TOKEN_EXIT, P4_STMT_EXIT, parse_jump}};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (p4_peek(parser) == rules[i].keyword) {
            P4Stmt *statement = p4_new_statement(parser, rules[i].kind);
            parser->next++;
            rules[i].parse_rest(parser, statement);
            return statement;
        }
    if (p4_peek(parser) == P4_TOKEN_OPEN_BRACE)
        return p4_parse_block(parser);
    P4Stmt *statement = p4_peek(parser) == P4_TOKEN_SEMICOLON
                            ? p4_new_statement(parser, P4_STMT_EMPTY)
                            : parse_simple_statement(parser);
    p4_expect(parser, P4_TOKEN_SEMICOLON);
    return statement;
}

static P4Stmt *parse_statement(P4Parser *parser) {
    int first = p4_parse_lead(parser).first;
    p4_descend(parser);
    P4Stmt *statement = parse_statement_after_annotations(parser);
    p4_ascend(parser);
    statement->range.first = first;
    return finish(parser, statement);
}

// blockItem: local | statement
P4Stmt *p4_parse_block_item(P4Parser *parser) {
    P4Lead lead = p4_parse_lead(parser);
    if (p4_at_local(parser))
        return declaration_statement(parser, p4_parse_local(parser, lead));
    parser->next = lead.first;
    return parse_statement(parser);
}
