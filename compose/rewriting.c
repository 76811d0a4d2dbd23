// Walks all that stays of the service, and has fields.c rewrite its expressions.
#include "compose/fields.h"

static void rewrite_simple_statement(Rewriter *rewriter, const P4Stmt *statement) {
    Arena *arena = rewriter->merge->arena;
    Copies copies = {{.arena = arena}, {.arena = arena}};
    if (statement->kind == P4_STMT_ASSIGN)
        rewrite_expression(rewriter, statement->assign.value);
    rewriter->copies = &copies;
    if (statement->kind == P4_STMT_ASSIGN)
        rewrite_target(rewriter, statement->assign.target, statement->assign.is_compound);
    else
        rewrite_expression(rewriter, statement->call);
    rewriter->copies = NULL;
    if (copies.before.length)
        printer_wrap(&rewriter->merge->service.printer, statement->range,
                     string_format(arena, "{ %s", text_string(&copies.before)),
                     string_format(arena, "%s }", text_string(&copies.after)));
}

static void rewrite_statements(Rewriter *rewriter, const P4Stmts *statements) {
    EACH (statement, *statements)
        rewrite_statement(rewriter, *statement);
}

void rewrite_statement(Rewriter *rewriter, const P4Stmt *statement) {
    if (!statement || (rewriter->merge->service.printer.tokens[statement->range.first].is_removed &&
                       !rewriter->only_looks))
        return;
    if (rewrite_checksum_per_placement(rewriter, statement))
        return;
    switch (statement->kind) {
    case P4_STMT_BLOCK:
        rewrite_statements(rewriter, &statement->block);
        break;
    case P4_STMT_DECLARATION:
        rewrite_expression(rewriter, statement->declaration->value);
        break;
    case P4_STMT_ASSIGN:
    case P4_STMT_CALL:
        rewrite_simple_statement(rewriter, statement);
        break;
    case P4_STMT_IF:
        rewrite_expression(rewriter, statement->branch.condition);
        rewrite_statement(rewriter, statement->branch.then);
        rewrite_statement(rewriter, statement->branch.otherwise);
        break;
    case P4_STMT_SWITCH:
        rewrite_expression(rewriter, statement->choice.subject);
        EACH (choice, statement->choice.cases)
            rewrite_statement(rewriter, choice->body);
        break;
    case P4_STMT_FOR:
    case P4_STMT_FOR_IN:
        rewrite_statements(rewriter, &statement->loop.start);
        rewrite_expression(rewriter, statement->loop.over);
        rewrite_statements(rewriter, &statement->loop.step);
        rewrite_statement(rewriter, statement->loop.body);
        break;
    case P4_STMT_RETURN:
        rewrite_expression(rewriter, statement->result);
        break;
    default:
        break;
    }
}

// The control plane knows a key by its text, so one whose text changes is given the old as a name.
static void rewrite_key(Rewriter *rewriter, const P4Key *key) {
    Printer *printer = &rewriter->merge->service.printer;
    P4Range range = key->value->range;
    rewrite_expression(rewriter, key->value);
    bool is_changed = false;
    for (int token = range.first; token <= range.last; token++)
        is_changed |= printer->tokens[token].replacement != NULL;
    if (!is_changed || p4_annotation(&key->annotations, "name"))
        return;
    bool is_validity = string_equal(method_name(key->value), "isValid");
    const char *name =
        printer_plain(printer, is_validity ? method_object(key->value)->range : range);
    int end = range.last;
    while (printer->program->tokens.at[end].kind != P4_TOKEN_SEMICOLON)
        end++;
    printer_wrap(
        printer, (P4Range){end, end},
        string_format(printer->arena, " @name(\"%s%s\")", name, is_validity ? ".$valid$" : ""), "");
}

static void rewrite_table(Rewriter *rewriter, const P4Table *table) {
    EACH (key, table->keys)
        rewrite_key(rewriter, key);
    EACH (use, table->actions)
        rewrite_expression(rewriter, use->call);
    rewrite_expression(rewriter, table->default_action);
    EACH (entry, table->entries)
        rewrite_expression(rewriter, entry->action.call);
}

static void rewrite_declaration(Rewriter rewriter, const P4Decl *decl);

// Calls come before what they call, whose parameters may then have changed type.
static void rewrite_backwards(Rewriter rewriter, const P4Decls *declarations) {
    for (size_t i = declarations->count; i-- > 0;)
        rewrite_declaration(rewriter, declarations->at[i]);
}

static void rewrite_declaration(Rewriter rewriter, const P4Decl *decl) {
    Merge *merge = rewriter.merge;
    Printer *printer = &merge->service.printer;
    bool is_in_main_parser = decl->parent == merge->service.outline.blocks[BLOCK_PARSER].decl;
    if (is_library_decl(printer->program, decl) || printer->tokens[decl->name_token].is_removed ||
        (decl->kind == P4_DECL_STATE && is_in_main_parser))
        return;
    EACH (parameter, decl->parameters) {
        int type = (*parameter)->name_token - 1;
        if ((*parameter)->type && (*parameter)->type->decl == merge->service.outline.metadata->decl)
            rewriter.metadata = metadata_text(merge, *parameter);
        const Loan *loan = find_loan(merge, *parameter);
        if (loan && loan->instance)
            printer_replace(printer, (P4Range){type, type},
                            type_text(merge, &merge->base, loan->placement->witness_type));
        if (is_metadata_parameter(merge, *parameter))
            printer_replace(printer, (P4Range){type, type},
                            merge->base.outline.metadata->decl->name);
    }
    rewrite_expression(&rewriter, decl->value);
    if (decl->table)
        rewrite_table(&rewriter, decl->table);
    rewrite_statement(&rewriter, decl->body);
    rewrite_backwards(rewriter, &decl->members);
    for (size_t i = 0; decl->transition && i < decl->transition->subjects.count; i++)
        rewrite_expression(&rewriter, decl->transition->subjects.at[i]);
}

Rewriter parser_rewriter(Merge *merge, const Found *found) {
    return (Rewriter){
        merge, found,
        .metadata = metadata_text(merge, merge->service.outline.blocks[BLOCK_PARSER].metadata)};
}

bool rewrite_declarations(Merge *merge) {
    rewrite_backwards((Rewriter){.merge = merge}, &merge->service.outline.program->declarations);
    return !merge->diagnostics->error;
}
