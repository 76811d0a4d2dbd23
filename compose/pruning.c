// Removes the service's declarations that only code which is left out used.
#include "compose/merge.h"

static bool can_be_unused(const P4Decl *decl) {
    switch (decl->kind) {
    case P4_DECL_ACTION:
    case P4_DECL_FUNCTION:
    case P4_DECL_INSTANCE:
    case P4_DECL_TABLE:
    case P4_DECL_VALUE_SET:
    case P4_DECL_VARIABLE:
        return true;
    default:
        return (decl->kind == P4_DECL_CONTROL || decl->kind == P4_DECL_PARSER) && decl->has_body;
    }
}

static void note_uses(const Printer *printer, P4Range range, bool *is_used) {
    for (int token = range.first; token <= range.last; token++) {
        const P4Decl *decl = printer->program->tokens.at[token].refers;
        if (decl && !printer->tokens[token].is_removed)
            is_used[decl->name_token] = true;
    }
}

// A name is declared before it is used, so one pass backwards does.
static void prune(Printer *printer, const P4Decls *declarations, bool *is_used) {
    for (size_t i = declarations->count; i-- > 0;) {
        const P4Decl *decl = declarations->at[i];
        if (is_library_decl(printer->program, decl))
            continue;
        if (can_be_unused(decl) && !is_used[decl->name_token]) {
            printer_remove(printer, decl->range);
            continue;
        }
        if (decl->kind == P4_DECL_CONTROL && decl->body)
            note_uses(printer, decl->body->range, is_used);
        if (decl->kind == P4_DECL_CONTROL || decl->kind == P4_DECL_PARSER)
            prune(printer, &decl->members, is_used);
        note_uses(printer, decl->range, is_used);
    }
}

bool remove_unused_declarations(Merge *merge) {
    Printer *printer = &merge->service.printer;
    bool *is_used = NEW_ARRAY(merge->arena, bool, printer->program->tokens.count);
    for (BlockRole role = 0; role < BLOCK_COUNT; role++)
        if (role == BLOCK_PARSER || merge->runs[role])
            note_uses(printer, merge->service.outline.blocks[role].made->range, is_used);
    prune(printer, &printer->program->declarations, is_used);
    // A marker must not pass to the next declaration.
    EACH (marker, merge->declaration_markers)
        if (printer->tokens[marker->next_token].is_removed)
            remove_marker(printer, marker);
    return true;
}
