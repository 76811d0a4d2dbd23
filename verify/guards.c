#include "verify/guards.h"

#include <stdlib.h>

#include "p4lib/queries.h"

#define ADDED_PREFIX "p4span"
#define FLAG_PREFIX "run_"

bool is_added_name(const char *name) {
    return strncasecmp(name, ADDED_PREFIX, strlen(ADDED_PREFIX)) == 0;
}

static bool has_added_name(const P4Program *program, P4Range range) {
    for (int token = range.first; token <= range.last; token++)
        if (is_added_name(program->tokens.at[token].text))
            return true;
    return false;
}

bool is_added_statement(const P4Program *program, const P4Stmt *statement) {
    if (statement->kind == P4_STMT_IF)
        return has_added_name(program, statement->branch.condition->range);
    // The user's own controls may be given p4span's state as an argument.
    if (statement->kind == P4_STMT_CALL)
        return has_added_name(program, statement->call->operands.at[0]->range);
    return (statement->kind == P4_STMT_ASSIGN || statement->kind == P4_STMT_DECLARATION) &&
           has_added_name(program, statement->range);
}

Guards guards_create(Arena *arena, const P4Program *program, const Segments *segments) {
    Guards guards = {.program = program, .segments = segments};
    if (!markers_read(arena, program, &guards.markers, diagnostics_create(arena)))
        guards.markers.regions.count = 0;
    return guards;
}

static bool is_binary(const P4Expr *expr, P4Operator op) {
    return expr->kind == P4_EXPR_BINARY && expr->op == op;
}

// `(finished & MASK) == VALUE` holds while one segment is due: the one in the mask alone.
static int segment_due(const Guards *guards, const P4Expr *test) {
    const P4Expr *masked = test->operands.at[0];
    int64_t mask, value;
    if (!is_binary(masked, P4_OP_BIT_AND) || masked->operands.at[0]->kind != P4_EXPR_MEMBER ||
        !string_equal(masked->operands.at[0]->name, "finished") ||
        !p4_constant(masked->operands.at[1], &mask) || !p4_constant(test->operands.at[1], &value))
        return -1;
    int index = bits_next((uint64_t)(mask & ~value), 0);
    return index < (int)guards->segments->count ? index : -1;
}

// The segment whose flag or whose bit in the header the condition tests, or -1.
static int segment_tested(const Guards *guards, const P4Expr *condition) {
    if (condition->kind == P4_EXPR_MEMBER && string_starts_with(condition->name, FLAG_PREFIX))
        return segments_find(guards->segments,
                             (int)strtol(condition->name + strlen(FLAG_PREFIX), NULL, 10));
    if (is_binary(condition, P4_OP_EQUAL))
        return segment_due(guards, condition);
    if (!is_binary(condition, P4_OP_AND) && !is_binary(condition, P4_OP_OR))
        return -1;
    int segment = segment_tested(guards, condition->operands.at[0]);
    return segment >= 0 ? segment : segment_tested(guards, condition->operands.at[1]);
}

static bool has_users_statement(const P4Program *program, const P4Stmt *body) {
    if (is_added_statement(program, body))
        return false;
    // An enum is noted by tests that have no added name in them.
    if (body->kind == P4_STMT_IF && !body->branch.otherwise &&
        has_added_name(program, body->branch.then->range))
        return has_users_statement(program, body->branch.then);
    if (body->kind != P4_STMT_BLOCK)
        return true;
    EACH (statement, body->block)
        if (has_users_statement(program, *statement))
            return true;
    return false;
}

// A guard that asks only whether this is the first switch stands between its segment's markers.
static int segment_around(const Guards *guards, const P4Stmt *statement) {
    P4Range condition = statement->branch.condition->range;
    bool asks = false;
    for (int token = condition.first; token <= condition.last; token++)
        asks |= string_equal(guards->program->tokens.at[token].text, "is_first");
    if (!asks || !has_users_statement(guards->program, statement->branch.then))
        return -1;
    EACH (region, guards->markers.regions)
        if (range_contains(region->range, statement->range))
            return segments_find(guards->segments, guards->markers.segments.at[region->segment].id);
    return -1;
}

int guarded_segment(const Guards *guards, const P4Stmt *statement) {
    if (statement->kind != P4_STMT_IF)
        return -1;
    int segment = segment_tested(guards, statement->branch.condition);
    return segment >= 0 ? segment : segment_around(guards, statement);
}
