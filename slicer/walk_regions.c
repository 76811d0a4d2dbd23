// Follows sequences of statements, and notes the regions in them and what encloses those.
#include "slicer/regions.h"
#include "slicer/walker.h"

static Extent begin_extent(Walker *walker, P4Range range, bool is_bare) {
    const char *metadata =
        location_spell(walker->arena, walker->trace->metadata, walker->scope, true);
    return (Extent){.stretch = {range, is_bare, metadata},
                    .scope = walker->scope,
                    .first_step = (int)walker->trace->steps.count,
                    .first_own_leaf = (int)walker->trace->leaves.count,
                    .parent = walker->enclosure,
                    .arm = walker->arm,
                    .stage = walker->stage};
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

static bool can_exit(const Walker *walker) {
    return ints_contain(&walker->skipped_by, walker->exit_flag);
}

// p4span's state lies in the metadata, and a control that does not get all of that needs it apart.
static void note_descent(Walker *walker, const Enclosure *enclosure) {
    const P4Expr *call = enclosure->statement->call;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const P4Expr *argument = call->arguments.at[i];
        if (!argument || argument->kind != P4_EXPR_NAME ||
            walker_find(walker, argument->decl) != walker->trace->metadata)
            continue;
        if (call->decl->parameters.at[i]->direction == P4_INOUT)
            return;
        // p4c copies arguments that overlap, and an exit loses what was written to the copy.
        if (can_exit(walker))
            walker_refuse(
                walker, argument->range,
                "this control has segments, and the program can exit: pass the metadata as inout");
    }
    PUSH(walker->arena, &walker->trace->descents,
         (Descent){call, enclosure->extent.stretch.metadata});
}

static void walk_enclosure(Walker *walker, const P4Stmt *statement, bool is_bare) {
    Trace *trace = walker->trace;
    int index = (int)trace->enclosures.count;
    size_t regions_before = trace->regions.count;
    PUSH(walker->arena, &trace->enclosures,
         (Enclosure){.extent = begin_extent(walker, statement->range, is_bare),
                     .statement = statement});
    walker->enclosure = index;
    int condition = walk_statement(walker, statement);
    Enclosure *enclosure = &trace->enclosures.at[index];
    walker->enclosure = enclosure->extent.parent;
    enclosure->extent.end_step = (int)trace->steps.count;
    enclosure->condition = condition;
    if (condition != NONE)
        trace->steps.at[condition].enclosure = index;
    for (size_t i = regions_before; i < trace->regions.count; i++)
        enclosure->segments |= bit(trace->regions.at[i].segment);
    if (enclosure->segments && condition == NONE)
        note_descent(walker, enclosure);
    // Set first, so that the check passes the enclosure's own condition.
    enclosure->only_marked = enclosure->segments && statement->kind != P4_STMT_SWITCH;
    enclosure->only_marked =
        enclosure->only_marked && does_only_marked_work(trace, &enclosure->extent);
}

static const char *why_region_cannot_start(const Walker *walker, int marked) {
    if (walker->stage != STAGE_INGRESS && walker->stage != STAGE_EGRESS)
        return "only ingress and egress code can be marked: every switch runs the rest";
    if (!walker->trace->blocks.at[STAGE_INGRESS])
        return "on Tofino only ingress code can be marked: egress does not see its variables";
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

static bool hides_a_name(const Walker *walker, const Region *region, const P4Decl *decl) {
    if (scope_has_name(region->extent.scope, decl->name))
        return true;
    for (int i = region->extent.stretch.range.first; i <= decl->range.last; i++) {
        const P4Decl *used = walker->trace->program->tokens.at[i].refers;
        if (used && used->kind == P4_DECL_CONSTANT && used != decl &&
            string_equal(used->name, decl->name))
            return true;
    }
    return false;
}

// Generated code puts a region in braces, and declares ahead of them what later code uses. The
// constants go with that, as it may need them.
static void find_outliving(Walker *walker, Region *region, P4Stmt *const *statements,
                           size_t count) {
    bool any_is_used = false;
    for (size_t i = 0; i < count; i++) {
        if (statements[i]->kind != P4_STMT_DECLARATION)
            continue;
        P4Decl *decl = statements[i]->declaration;
        bool is_used = is_used_after(walker->trace->program, decl, region->extent.stretch.range,
                                     walker->frame.decl->range.last);
        any_is_used |= is_used;
        if (is_used || decl->kind == P4_DECL_CONSTANT)
            PUSH(walker->arena, &region->outliving, decl);
    }
    if (!any_is_used)
        region->outliving.count = 0;
    EACH (decl, region->outliving)
        if (hides_a_name(walker, region, *decl))
            walker_refuse(walker, (*decl)->range,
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
    find_outliving(walker, region, statements, count);
    walker_forget_since(walker, 0);
    walker->region = walker->drop = NONE;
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
    // A region and the code around it may run on different switches, so neither can count on the
    // other's drop.
    walker->drop = NONE;
    walker->region = (int)walker->trace->regions.count;
    PUSH(walker->arena, &walker->trace->regions,
         (Region){.extent = begin_extent(walker, marked->range, is_bare),
                  .segment = marked->segment,
                  .skipped_by = walker->skipped_by});
    // The step gives even a region that does nothing its own place in the order.
    walker_step(walker, STEP_COMPUTE, marked->range, (Ints){0});
    for (size_t i = 0; i < count; i++)
        walk_statement(walker, statements[i]);
    if (!walker->diagnostics->error)
        end_region(walker, statements, count);
    return count;
}

void walk_sequence(Walker *walker, P4Stmt *const *statements, size_t count, bool is_bare) {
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
