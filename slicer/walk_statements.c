// Follows statements, and notes the regions and what encloses them.
#include "slicer/regions.h"
#include "slicer/walker.h"

enum { DROP_PORT = 511 };

static Extent begin_extent(Walker *walker, P4Range range, bool is_bare) {
    Home pipeline = walker->stage == STAGE_INGRESS ? HOME_INGRESS : HOME_EGRESS;
    return (Extent){.stretch = {range, is_bare, walker->frame.depth ? HOME_SUB_CONTROL : pipeline},
                    .scope = walker->scope,
                    .first_step = (int)walker->trace->steps.count,
                    .first_own_leaf = (int)walker->trace->leaves.count,
                    .parent = walker->enclosure,
                    .arm = walker->arm,
                    .stage = walker->stage};
}

void walk_declaration(Walker *walker, const P4Decl *decl) {
    if (decl->kind != P4_DECL_VARIABLE)
        return;
    Ints reads = {0};
    walk_reads(walker, decl->value, &reads);
    Location *variable = walker_variable(walker, decl->name, decl->type);
    walker_bind(walker, decl, variable, true);
    if (decl->value)
        walker_write(walker, walker_step(walker, STEP_COPY, decl->range, reads),
                     (Access){variable, false});
}

static bool is_drop(Walker *walker, Access target, const P4Stmt *statement) {
    int64_t port;
    return target.location == location_field(walker->trace->standard, "egress_spec") &&
           !target.is_partial && !statement->assign.is_compound && !walker->names_multicast &&
           p4_constant(statement->assign.value, &port) && port == DROP_PORT;
}

static void walk_assignment(Walker *walker, const P4Stmt *statement) {
    Ints reads = {0};
    Access target = walk_value(walker, statement->assign.target, &reads);
    if (statement->assign.is_compound)
        walker_add_leaves(walker, target.location, &reads);
    walk_reads(walker, statement->assign.value, &reads);
    if (is_drop(walker, target, statement))
        walk_drop(walker, statement->range);
    else
        walker_write(walker, walker_step(walker, STEP_COPY, statement->range, reads), target);
}

static void note_egress_exit(Walker *walker, const P4Stmt *statement) {
    if (walker->frame.depth == 0)
        PUSH(walker->arena, &walker->trace->egress_exits, statement);
    else
        walker_refuse(walker, statement->range,
                      "this exit would skip the code that puts the header on the packet: move it "
                      "to the egress control's own apply block");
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
        drop->is_final |= drop->arm == walker->arm && drop->region == walker->region &&
                          drop->skipped_by.count == walker->skipped_by.count;
        walker_step(walker, STEP_FINAL_EXIT, statement->range, (Ints){0});
        return;
    }
    if (exits && walker->stage == STAGE_EGRESS)
        note_egress_exit(walker, statement);
    int flag = exits ? walker->exit_flag : walker->frame.return_flag;
    int step = walker_step(walker, STEP_JUMP, statement->range, (Ints){0});
    PUSH(walker->arena, &trace->steps.at[step].writes, flag);
    if (walker->region != NONE && flag < trace->regions.at[walker->region].extent.first_own_leaf)
        ints_add(walker->arena, &trace->regions.at[walker->region].jumps, flag);
    // Steps share the list, so it is copied before it grows.
    walker->skipped_by.capacity = walker->skipped_by.count;
    ints_add(walker->arena, &walker->skipped_by, flag);
}

static void walk_sequence(Walker *walker, P4Stmt *const *statements, size_t count, bool is_bare);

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
    Choice choice = choice_begin(walker, walk_condition(walker, statement->branch.condition));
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

// Returns the step of the statement's condition, or NONE.
static int walk_by_kind(Walker *walker, const P4Stmt *statement) {
    const Binding *outer = walker->scope;
    Ints unused = {0};
    walker->statement = statement;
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

void walk_statement(Walker *walker, const P4Stmt *statement) {
    if (walker_continues(walker, statement->range, 1))
        walk_by_kind(walker, statement);
}

static bool may_enclose_regions(const P4Stmt *statement) {
    const P4Decl *callee = statement->kind == P4_STMT_CALL ? statement->call->decl : NULL;
    return statement->kind == P4_STMT_IF || statement->kind == P4_STMT_SWITCH ||
           (callee && callee->kind == P4_DECL_CONTROL);
}

static bool does_only_marked_work(const Trace *trace, const Extent *extent) {
    for (int i = extent->first_step; i < extent->end_step; i++) {
        const Step *step = &trace->steps.at[i];
        if (step->region == NONE &&
            (step->enclosure == NONE || !trace->enclosures.at[step->enclosure].only_marked))
            return false;
    }
    return true;
}

static void walk_enclosure(Walker *walker, const P4Stmt *statement, bool is_bare) {
    Trace *trace = walker->trace;
    int index = (int)trace->enclosures.count;
    size_t regions_before = trace->regions.count;
    PUSH(walker->arena, &trace->enclosures,
         (Enclosure){begin_extent(walker, statement->range, is_bare), statement, NONE, false,
                     false});
    walker->enclosure = index;
    int condition = walk_by_kind(walker, statement);
    Enclosure *enclosure = &trace->enclosures.at[index];
    walker->enclosure = enclosure->extent.parent;
    enclosure->extent.end_step = (int)trace->steps.count;
    enclosure->condition = condition;
    if (condition != NONE)
        trace->steps.at[condition].enclosure = index;
    enclosure->has_regions = trace->regions.count > regions_before;
    // Set first, so that the check passes the enclosure's own condition.
    enclosure->only_marked = enclosure->has_regions && statement->kind != P4_STMT_SWITCH;
    enclosure->only_marked =
        enclosure->only_marked && does_only_marked_work(trace, &enclosure->extent);
}

static const char *why_region_cannot_start(const Walker *walker, int marked) {
    if (walker->stage != STAGE_INGRESS && walker->stage != STAGE_EGRESS)
        return "only ingress and egress code can be marked: every switch runs the rest";
    if (walker->region_seen[marked])
        return "this region's control is applied more than once, but a segment runs once: mark "
               "the applications instead";
    if (walker->region != NONE)
        return "this region's control is applied from inside another region: mark only one";
    if (walker->unsure)
        return "a region cannot lie in a loop, or in a control whose arguments overlap: mark the "
               "whole statement instead";
    return NULL;
}

// Generated code puts a region in braces, and declares ahead of them what later code uses.
static void note_declaration(Walker *walker, Region *region, P4Decl *decl) {
    const P4Program *program = walker->trace->program;
    if (decl->kind != P4_DECL_CONSTANT &&
        !is_used_after(program, decl, region->extent.stretch.range, walker->frame.decl->range.last))
        return;
    PUSH(walker->arena, &region->outliving, decl);
    bool hides = false;
    for (const Binding *outer = region->extent.scope; outer->location; outer = outer->outer)
        hides |= string_equal(outer->decl->name, decl->name);
    for (int i = region->extent.stretch.range.first; i <= decl->range.last; i++) {
        const P4Decl *used = program->tokens.at[i].refers;
        hides |= used && used->kind == P4_DECL_CONSTANT && used != decl &&
                 string_equal(used->name, decl->name);
    }
    if (hides)
        walker_refuse(walker, decl->range,
                      "this outlives its segment and hides another of its name: rename it");
}

static void end_region(Walker *walker, P4Stmt *const *statements, size_t count) {
    Trace *trace = walker->trace;
    Region *region = &trace->regions.at[walker->region];
    region->extent.end_step = (int)trace->steps.count;
    region->scope_at_end = walker->scope;
    EACH (leaf, walker->defined)
        PUSH(walker->arena, &region->defined, *leaf);
    ints_sort_unique(&region->defined);
    ints_sort_unique(&region->exposed);
    ints_sort_unique(&region->writes);
    for (size_t i = 0; i < count; i++)
        if (statements[i]->kind == P4_STMT_DECLARATION)
            note_declaration(walker, region, statements[i]->declaration);
    walker_forget_since(walker, 0);
    walker->region = NONE;
}

// Follows the region that starts with the first statement, and returns how many it holds. Returns
// 0 if it does not end with one of them.
static size_t walk_region(Walker *walker, int index, P4Stmt *const *statements, size_t available,
                          bool is_bare) {
    const Marked *marked = &walker->markers->regions.at[index];
    size_t count = 0;
    while (count < available && statements[count]->range.last <= marked->range.last)
        count++;
    if (!count || statements[count - 1]->range.last != marked->range.last)
        return 0;
    const char *objection = why_region_cannot_start(walker, index);
    if (objection) {
        report_error(walker->diagnostics, marked->place, "%s", objection);
        return count;
    }
    walker->region_seen[index] = true;
    walker->region = (int)walker->trace->regions.count;
    PUSH(walker->arena, &walker->trace->regions,
         (Region){.extent = begin_extent(walker, marked->range, is_bare),
                  .segment = marked->segment,
                  .skipped_by = walker->skipped_by});
    // The step gives even a region that does nothing its own place in the order.
    walker_step(walker, STEP_COMPUTE, marked->range, (Ints){0});
    for (size_t i = 0; i < count; i++)
        walk_statement(walker, statements[i]);
    end_region(walker, statements, count);
    return count;
}

static void walk_sequence(Walker *walker, P4Stmt *const *statements, size_t count, bool is_bare) {
    for (size_t i = 0; i < count && walker_continues(walker, statements[i]->range, 1);) {
        const P4Stmt *statement = statements[i];
        int marked = map_get(&walker->region_by_token, &statement->range.first, sizeof(int));
        size_t taken =
            marked < 0 ? 0 : walk_region(walker, marked, statements + i, count - i, is_bare);
        if (!taken && walker->region == NONE && may_enclose_regions(statement))
            walk_enclosure(walker, statement, is_bare);
        else if (!taken)
            walk_statement(walker, statement);
        i += MAX(taken, 1);
    }
}
