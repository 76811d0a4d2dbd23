// Follows each kind of statement.
#include "slicer/walker.h"

void walk_declaration(Walker *walker, const P4Decl *decl) {
    if (decl->kind != P4_DECL_VARIABLE || walker->diagnostics->error)
        return;
    Ints reads = {0};
    walk_reads(walker, decl->value, &reads);
    Location *variable = walker_variable(walker, decl->name, decl->type);
    walker_bind(walker, decl, variable, true);
    if (decl->value)
        walker_write(walker, walker_step(walker, STEP_COPY, decl->range, reads),
                     (Access){variable, false});
}

// Whether the variable is that field of the standard metadata, and the value a constant.
static bool is_constant_for(Walker *walker, const P4Expr *variable, const char *field,
                            const P4Expr *value, int64_t *number) {
    if (variable->kind != P4_EXPR_MEMBER || !is_variable(variable) || !p4_constant(value, number))
        return false;
    const P4Expr *holder = variable->operands.at[0];
    const Location *root = holder->kind == P4_EXPR_NAME ? walker_find(walker, holder->decl) : NULL;
    return root && root->storage == STORAGE_STANDARD && string_equal(variable->name, field);
}

static bool assigns_constant(Walker *walker, const P4Stmt *statement, const char *field,
                             int64_t *number) {
    return !statement->assign.is_compound &&
           is_constant_for(walker, statement->assign.target, field, statement->assign.value,
                           number);
}

static void walk_assignment(Walker *walker, const P4Stmt *statement) {
    const Architecture *architecture = walker->trace->architecture;
    if (walk_checksum_update(walker, statement))
        return;
    Ints reads = {0};
    Access target = walk_value(walker, statement->assign.target, &reads);
    if (statement->assign.is_compound)
        walker_add_leaves(walker, target.location, &reads);
    walk_reads(walker, statement->assign.value, &reads);
    int64_t number = 0;
    if (assigns_constant(walker, statement, architecture->drop_field, &number) &&
        architecture->drops(number) && !walker->groups_may_override_drops) {
        walk_drop(walker, statement->range);
        return;
    }
    walker_write(walker, walker_step(walker, STEP_COPY, statement->range, reads), target);
    if (walker->stage == STAGE_INGRESS &&
        assigns_constant(walker, statement, architecture->chosen_port, &number))
        walker->exit_port = statement->assign.value;
}

static void note_last_exit(Walker *walker, const P4Stmt *statement) {
    if (walker->frame.depth == 0)
        PUSH(walker->arena, &walker->trace->exits, (P4Stmt *)statement);
    else
        walker_refuse(
            walker, statement->range,
            string_format(
                walker->arena,
                "this exit would skip the code that puts the header on the packet: move it "
                "to the apply block of '%s' itself",
                walker->trace->last->name));
}

static void note_region_jump(Walker *walker, const P4Stmt *statement, int flag) {
    Region *region = &walker->trace->regions.at[walker->region];
    if (flag >= region->extent.first_own_leaf)
        return;
    ints_add(walker->arena, &region->jumps, flag);
    bool is_own = range_contains(region->extent.stretch.range, statement->range);
    for (const Binding *inner = walker->scope; is_own && inner != region->extent.scope;
         inner = inner->outer)
        is_own = !scope_has_name(inner->outer, inner->decl->name);
    if (is_own)
        PUSH(walker->arena, &region->own_jumps, (P4Stmt *)statement);
    else
        region->has_inner_jump = true;
}

static void walk_jump(Walker *walker, const P4Stmt *statement) {
    Trace *trace = walker->trace;
    bool exits = statement->kind == P4_STMT_EXIT || walker->frame.depth == 0;
    if (statement->kind == P4_STMT_RETURN && statement->result) {
        Ints reads = {0};
        walk_reads(walker, statement->result, &reads);
        walker_write(walker, walker_step(walker, STEP_COPY, statement->range, reads),
                     (Access){walker->frame.result, true});
    }
    if (exits && walker->drop != NONE) {
        Step *drop = &trace->steps.at[walker->drop];
        drop->is_final |=
            drop->arm == walker->arm && drop->skipped_by.count == walker->skipped_by.count;
        walker_step(walker, STEP_FINAL_EXIT, statement->range, (Ints){0});
        return;
    }
    if (exits && trace->blocks.at[walker->stage] == trace->last)
        note_last_exit(walker, statement);
    int flag = exits ? walker->exit_flag : walker->frame.return_flag;
    int step = walker_step(walker, STEP_JUMP, statement->range, (Ints){0});
    PUSH(walker->arena, &trace->steps.at[step].writes, flag);
    if (walker->region != NONE)
        note_region_jump(walker, statement, flag);
    // Steps share the list, so it is copied before it grows.
    walker->skipped_by.capacity = walker->skipped_by.count;
    ints_add(walker->arena, &walker->skipped_by, flag);
}

static void walk_body(Walker *walker, P4Stmt *body) {
    if (body)
        walk_sequence(walker, &body, 1, true);
}

static int walk_condition(Walker *walker, const P4Expr *condition) {
    Ints reads = {0};
    walk_reads(walker, condition, &reads);
    return walker_step(walker, STEP_CONDITION, condition->range, reads);
}

static int walk_if(Walker *walker, const P4Stmt *statement) {
    const P4Expr *condition = statement->branch.condition;
    Choice choice = choice_begin(walker, walk_condition(walker, condition));
    int64_t port;
    if (condition->kind == P4_EXPR_BINARY && condition->op == P4_OP_EQUAL &&
        is_constant_for(walker, condition->operands.at[0],
                        walker->stage == STAGE_INGRESS ? walker->trace->architecture->chosen_port
                                                       : "egress_port",
                        condition->operands.at[1], &port))
        walker->exit_port = condition->operands.at[1];
    walk_body(walker, statement->branch.then);
    choice_next(walker, &choice);
    walk_body(walker, statement->branch.otherwise);
    choice_end(walker, &choice);
    return choice.guard;
}

static int walk_switch(Walker *walker, const P4Stmt *statement) {
    Choice choice = choice_begin(walker, walk_condition(walker, statement->choice.subject));
    EACH (item, statement->choice.cases) {
        walk_body(walker, item->body);
        choice_next(walker, &choice);
    }
    choice_end(walker, &choice);
    return choice.guard;
}

// One round is followed. A last step stands for the others: all that it wrote may depend on all
// that it read.
static void walk_loop(Walker *walker, const P4Stmt *statement) {
    Trace *trace = walker->trace;
    size_t first = trace->steps.count;
    const Binding *outer = walker->scope;
    walker->unsure++;
    EACH (start, statement->loop.start)
        walk_statement(walker, *start);
    Choice choice = choice_begin(walker, walk_condition(walker, statement->loop.over));
    walk_body(walker, statement->loop.body);
    EACH (step, statement->loop.step)
        walk_statement(walker, *step);
    choice_next(walker, &choice);
    choice_end(walker, &choice);
    walker->unsure--;
    walker->scope = outer;
    int rounds = walker_step(walker, STEP_COMPUTE, statement->range, (Ints){0});
    Step *summary = &trace->steps.at[rounds];
    for (const Step *step = &trace->steps.at[first]; step < summary; step++) {
        EACH (leaf, step->reads)
            PUSH(walker->arena, &summary->reads, *leaf);
        EACH (leaf, step->writes)
            PUSH(walker->arena, &summary->writes, *leaf);
        summary->varies |= step->varies;
    }
    ints_sort_unique(&summary->reads);
    ints_sort_unique(&summary->writes);
}

int walk_statement(Walker *walker, const P4Stmt *statement) {
    if (!walker_continues(walker, statement->range, 1))
        return NONE;
    const Binding *outer = walker->scope;
    Ints unused = {0};
    walker->statement = statement;
    if (walker->frame.depth == 0)
        walker->own_statement = statement;
    switch (statement->kind) {
    case P4_STMT_IF:
        return walk_if(walker, statement);
    case P4_STMT_SWITCH:
        return walk_switch(walker, statement);
    case P4_STMT_BLOCK:
        walk_sequence(walker, statement->block.at, statement->block.count, false);
        walker->scope = outer;
        break;
    case P4_STMT_DECLARATION:
        walk_declaration(walker, statement->declaration);
        break;
    case P4_STMT_ASSIGN:
        walk_assignment(walker, statement);
        break;
    case P4_STMT_CALL:
        walk_call(walker, statement->call, &unused);
        break;
    case P4_STMT_FOR:
    case P4_STMT_FOR_IN:
        walk_loop(walker, statement);
        break;
    case P4_STMT_RETURN:
    case P4_STMT_EXIT:
        walk_jump(walker, statement);
        break;
    case P4_STMT_EMPTY:
    case P4_STMT_BREAK:
    case P4_STMT_CONTINUE:
        break;
    }
    return NONE;
}
