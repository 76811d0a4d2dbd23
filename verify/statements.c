#include "verify/statements.h"

void visit_statement(const P4Stmt *statement, StatementVisitor *visit, void *context) {
    if (!statement || !visit(context, statement))
        return;
    if (statement->kind == P4_STMT_BLOCK) {
        EACH (inner, statement->block)
            visit_statement(*inner, visit, context);
    } else if (statement->kind == P4_STMT_IF) {
        visit_statement(statement->branch.then, visit, context);
        visit_statement(statement->branch.otherwise, visit, context);
    } else if (statement->kind == P4_STMT_SWITCH) {
        EACH (arm, statement->choice.cases)
            visit_statement(arm->body, visit, context);
    } else if (statement->kind == P4_STMT_FOR || statement->kind == P4_STMT_FOR_IN) {
        visit_statement(statement->loop.body, visit, context);
    }
}

void visit_bodies(const P4Decls *declarations, StatementVisitor *visit, void *context) {
    EACH (decl, *declarations) {
        visit_bodies(&(*decl)->members, visit, context);
        visit_statement((*decl)->body, visit, context);
    }
}
