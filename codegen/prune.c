// Removes the tables, actions, instances and controls that only removed code used.
#include "codegen/rewrite.h"

static bool can_be_unused(const P4Decl *decl) {
    return decl->kind == P4_DECL_TABLE || decl->kind == P4_DECL_ACTION ||
           decl->kind == P4_DECL_INSTANCE || decl->kind == P4_DECL_CONTROL;
}

// `uses` and `remaining` count, by the token of a declaration's name, its uses in the user's
// program and in this switch's. A name is declared before it is used, so one pass backwards does.
static void prune(Rewrite *rewrite, const P4Decls *declarations, const int *uses, int *remaining) {
    const P4Program *program = rewrite->slicing->program;
    for (size_t i = declarations->count; i-- > 0;) {
        const P4Decl *decl = declarations->at[i];
        if (!can_be_unused(decl) || program->tokens.at[decl->name_token].in_library)
            continue;
        if (!uses[decl->name_token] || remaining[decl->name_token] ||
            !editor_can_edit(program, decl->range)) {
            prune(rewrite, &decl->members, uses, remaining);
            continue;
        }
        for (int token = decl->range.first; token <= decl->range.last; token++) {
            const P4Decl *used = program->tokens.at[token].refers;
            if (used && can_be_unused(used) && !rewrite->is_removed[token])
                remaining[used->name_token]--;
        }
        editor_remove_declaration(&rewrite->editor, decl->range);
    }
}

void rewrite_unused_declarations(Rewrite *rewrite) {
    const P4Program *program = rewrite->slicing->program;
    int *uses = NEW_ARRAY(rewrite->arena, int, program->tokens.count);
    int *remaining = NEW_ARRAY(rewrite->arena, int, program->tokens.count);
    for (size_t token = 0; token < program->tokens.count; token++) {
        const P4Decl *decl = program->tokens.at[token].refers;
        if (decl && can_be_unused(decl)) {
            uses[decl->name_token]++;
            remaining[decl->name_token] += !rewrite->is_removed[token];
        }
    }
    prune(rewrite, &program->declarations, uses, remaining);
}
