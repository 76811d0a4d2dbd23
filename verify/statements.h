// Visiting a program's statements.
#pragma once

#include "p4lib/p4lib.h"

// Returns whether to visit the statements inside this one too.
typedef bool StatementVisitor(void *context, const P4Stmt *statement);

void visit_statement(const P4Stmt *statement, StatementVisitor *visit, void *context);
// Visits the bodies of the declarations and of their members.
void visit_bodies(const P4Decls *declarations, StatementVisitor *visit, void *context);
