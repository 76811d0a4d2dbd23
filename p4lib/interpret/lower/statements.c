// Statements.
#include "p4lib/interpret/lower/lower.h"

static Operand declare(Lowering *lowering, const P4Decl *decl) {
    Operand variable = lower_variable(lowering, lower_type(lowering, decl->type), decl->name);
    lower_bind(lowering, decl, variable);
    lower_clear(lowering, variable);
    return variable;
}

static void initialise(Lowering *lowering, const P4Decl *decl) {
    Operand variable = lower_name(lowering, decl);
    if (decl->value)
        lower_assign(lowering, variable, lower_value(lowering, decl->value, variable.type));
}

void lower_declaration(Lowering *lowering, const P4Decl *decl) {
    if (decl->kind != P4_DECL_VARIABLE)
        return;
    declare(lowering, decl);
    initialise(lowering, decl);
}

static void assignment(Lowering *lowering, const P4Stmt *statement) {
    const P4Expr *source = statement->assign.value;
    Operand place = lower_place(lowering, statement->assign.target), value;
    if (statement->assign.is_compound) {
        Operand old = lower_snapshot(lowering, lower_read(lowering, place));
        value = lower_operation(lowering, statement->assign.op, old,
                                lower_value(lowering, source, NULL));
    } else {
        value = lower_value(lowering, source, place.type);
    }
    // p4c makes this a setValid(), which changes the packet's length.
    if (place.type->kind == P4_TYPE_HEADER &&
        (source->kind == P4_EXPR_LIST || source->kind == P4_EXPR_RECORD))
        lower_set_validity(lowering, place, true);
    lower_assign(lowering, place, value);
}

static void report_arm(Lowering *lowering, const P4Stmt *statement, size_t arm) {
    lower_event(lowering, (P4Event){P4_EVENT_BRANCH, .statement = statement, .arm = (int)arm});
}

static void branch(Lowering *lowering, const P4Stmt *statement) {
    int otherwise = lower_mark(lowering), end = lower_mark(lowering);
    lower_condition(lowering, statement->branch.condition, false, otherwise);
    report_arm(lowering, statement, 0);
    lower_statement(lowering, statement->branch.then);
    lower_jump(lowering, end);
    lower_place_mark(lowering, otherwise);
    report_arm(lowering, statement, 1);
    if (statement->branch.otherwise)
        lower_statement(lowering, statement->branch.otherwise);
    lower_place_mark(lowering, end);
}

static Operand has_label(Lowering *lowering, Operand subject, const P4Expr *label) {
    if (subject.type->kind != P4_TYPE_ACTION_RUN || label->kind == P4_EXPR_DONT_CARE)
        return lower_match(lowering, subject, label);
    const Table *table = lower_name(lowering, subject.type->decl).object->table;
    Operand number = lower_number(lowering, subject.type, table_action_number(table, label->decl));
    return lower_operation(lowering, P4_OP_EQUAL, subject, number);
}

static void choice(Lowering *lowering, const P4Stmt *statement) {
    Operand subject = lower_value(lowering, statement->choice.subject, NULL);
    int end = lower_mark(lowering), body = lower_mark(lowering);
    bool has_default = false;
    EACH (arm, statement->choice.cases) {
        int next = lower_mark(lowering);
        has_default |= arm->label->kind == P4_EXPR_DONT_CARE;
        lower_jump_if(lowering, has_label(lowering, subject, arm->label), false, next, true);
        report_arm(lowering, statement, arm - statement->choice.cases.at);
        if (arm->body) {
            lower_place_mark(lowering, body);
            lower_statement(lowering, arm->body);
            body = lower_mark(lowering);
        }
        lower_jump(lowering, arm->body ? end : body);
        lower_place_mark(lowering, next);
    }
    if (!has_default)
        report_arm(lowering, statement, statement->choice.cases.count);
    lower_place_mark(lowering, body);
    lower_place_mark(lowering, end);
}

static void loop_body(Lowering *lowering, const P4Stmt *loop, int end) {
    Frame *frame = lowering->frame;
    int outer_end = frame->loop_end, outer_step = frame->loop_step;
    frame->loop_end = end;
    frame->loop_step = lower_mark(lowering);
    lower_statement(lowering, loop->loop.body);
    lower_place_mark(lowering, frame->loop_step);
    frame->loop_end = outer_end;
    frame->loop_step = outer_step;
}

static void counted_loop(Lowering *lowering, const P4Stmt *loop, int end) {
    int top = lower_mark(lowering);
    EACH (start, loop->loop.start)
        lower_statement(lowering, *start);
    lower_place_mark(lowering, top);
    lower_condition(lowering, loop->loop.over, false, end);
    loop_body(lowering, loop, end);
    EACH (step, loop->loop.step)
        lower_statement(lowering, *step);
    lower_jump(lowering, top);
}

static void range_loop(Lowering *lowering, const P4Stmt *loop, Operand variable, int end) {
    P4Expr *const *ends = loop->loop.over->operands.at;
    Operand counter = lower_temporary(lowering, variable.type);
    lower_store(lowering, counter, lower_value(lowering, ends[0], variable.type));
    Operand last = lower_snapshot(lowering, lower_value(lowering, ends[1], variable.type));
    int top = lower_mark(lowering);
    lower_jump_if(lowering, lower_operation(lowering, P4_OP_GREATER, counter, last), true, end,
                  true);
    lower_place_mark(lowering, top);
    lower_assign(lowering, variable, counter);
    loop_body(lowering, loop, end);
    Operand has_more = lower_operation(lowering, P4_OP_LESS, counter, last);
    Operand one = lower_number(lowering, variable.type, 1);
    lower_store(lowering, counter, lower_operation(lowering, P4_OP_ADD, counter, one));
    lower_jump_if(lowering, has_more, true, top, true);
}

static void collection_loop(Lowering *lowering, const P4Stmt *loop, int end) {
    const P4Expr *over = loop->loop.over;
    Operand variable = declare(lowering, loop->loop.start.at[0]->declaration);
    if (over->kind == P4_EXPR_BINARY && over->op == P4_OP_RANGE) {
        range_loop(lowering, loop, variable, end);
        return;
    }
    Operand collection = lower_value(lowering, over, NULL);
    for (size_t i = 0; i < type_part_count(collection.type); i++) {
        lower_assign(lowering, variable, operand_part(lowering, collection, i));
        loop_body(lowering, loop, end);
    }
}

static void lower_contents(Lowering *lowering, const P4Stmt *statement, int end) {
    const Frame *frame = lowering->frame;
    switch (statement->kind) {
    case P4_STMT_EMPTY:
        break;
    case P4_STMT_BLOCK:
        EACH (inner, statement->block)
            lower_statement(lowering, *inner);
        break;
    case P4_STMT_DECLARATION:
        if (statement->declaration->kind == P4_DECL_VARIABLE)
            initialise(lowering, statement->declaration);
        break;
    case P4_STMT_ASSIGN:
        assignment(lowering, statement);
        break;
    case P4_STMT_CALL:
        lower_value(lowering, statement->call, NULL);
        break;
    case P4_STMT_IF:
        branch(lowering, statement);
        break;
    case P4_STMT_SWITCH:
        choice(lowering, statement);
        break;
    case P4_STMT_FOR:
        counted_loop(lowering, statement, end);
        break;
    case P4_STMT_FOR_IN:
        collection_loop(lowering, statement, end);
        break;
    case P4_STMT_BREAK:
    case P4_STMT_CONTINUE:
        lower_jump(lowering, statement->kind == P4_STMT_BREAK ? frame->loop_end : frame->loop_step);
        break;
    case P4_STMT_RETURN:
        if (statement->result)
            lower_store(lowering, frame->result,
                        lower_value(lowering, statement->result, frame->result.type));
        lower_jump(lowering, frame->end);
        break;
    case P4_STMT_EXIT:
        lower_unwind(lowering);
        lower_emit(lowering, (Instruction){.opcode = OP_STOP});
        break;
    }
}

void lower_statement(Lowering *lowering, const P4Stmt *statement) {
    const Site *outer = lowering->site;
    bool is_in_apply = lowering->frame->decl->kind == P4_DECL_CONTROL;
    Site site = {statement, is_in_apply ? statement : outer ? outer->caller : NULL, outer};
    lowering->site = arena_copy(lowering->arena, &site, sizeof site);
    lowering->token = statement->range.first;
    if (statement->kind == P4_STMT_DECLARATION && statement->declaration->kind == P4_DECL_VARIABLE)
        declare(lowering, statement->declaration);
    int end = lower_mark(lowering);
    lower_emit(lowering, (Instruction){OP_STATEMENT, .a = statement->range.first, .target = end});
    P4StmtKind kind = statement->kind;
    if (is_in_apply && (kind == P4_STMT_CALL || kind == P4_STMT_EXIT || kind == P4_STMT_RETURN))
        lower_event(lowering, (P4Event){.kind = P4_EVENT_STEP});
    lower_contents(lowering, statement, end);
    lower_place_mark(lowering, end);
    lowering->site = outer;
}
