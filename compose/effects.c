#include "compose/effects.h"

// Calls multiply with each level, so the walk has a budget.
enum { MAX_STEPS = P4_MAX_TOKENS };

static void add(Tracer *tracer, Effects *effects, AccessKind kind, const char *path,
                P4Range range) {
    PUSH(tracer->arena, effects, (Access){kind, path, range, "", -1});
}

static bool can_go_on(Tracer *tracer, P4Range range) {
    return tracer->steps++ < MAX_STEPS ||
           FAIL(tracer->diagnostics, p4_place(tracer->outline->program, range),
                "following the program's calls takes more than %d steps by here", MAX_STEPS);
}

static const Alias *alias(Tracer *tracer, const P4Decl *parameter, const char *path,
                          const Alias *outer) {
    return arena_copy(tracer->arena, &(Alias){parameter, path, outer}, sizeof(Alias));
}

const Alias *aliases_of_block(Tracer *tracer, BlockRole role) {
    const Block *block = &tracer->outline->blocks[role];
    const Alias *aliases = NULL;
    EACH (parameter, block->decl->parameters) {
        const char *own = *parameter == block->metadata ? "meta" : "std";
        aliases = alias(tracer, *parameter, *parameter == block->headers ? "hdr" : own, aliases);
    }
    return aliases;
}

static const char *path_of_decl(Tracer *tracer, const P4Decl *decl, const Alias *aliases) {
    for (; aliases; aliases = aliases->outer)
        if (aliases->parameter == decl)
            return aliases->path;
    if (decl->kind == P4_DECL_INSTANCE)
        return string_format(tracer->arena, "state#%d", decl->name_token);
    if (decl->kind == P4_DECL_VARIABLE || decl->kind == P4_DECL_PARAMETER)
        return string_format(tracer->arena, "local#%d", decl->name_token);
    return NULL;
}

// A slice, and an element whose index is not constant, stand for the whole.
const char *path_of(Tracer *tracer, const P4Expr *expr, const Alias *aliases, Effects *effects) {
    if (expr->kind == P4_EXPR_NAME)
        return expr->decl ? path_of_decl(tracer, expr->decl, aliases) : NULL;
    if (expr->kind != P4_EXPR_MEMBER && expr->kind != P4_EXPR_INDEX &&
        expr->kind != P4_EXPR_SLICE && expr->kind != P4_EXPR_PLUS_SLICE)
        return NULL;
    const P4Expr *object = expr->operands.at[0];
    const char *path = path_of(tracer, object, aliases, effects);
    for (size_t i = 1; path && i < expr->operands.count; i++)
        trace_expression(tracer, expr->operands.at[i], aliases, effects);
    if (!path || expr->kind != P4_EXPR_MEMBER || object->type->kind == P4_TYPE_STACK ||
        path[strlen(path) - 1] == ']')
        return path && object->type->kind == P4_TYPE_STACK
                   ? string_format(tracer->arena, "%s.[]", path)
                   : path;
    return string_format(tracer->arena, "%s.%s", path, expr->name);
}

const Alias *aliases_of_call(Tracer *tracer, const P4Expr *call, const Alias *aliases,
                             Effects *effects) {
    const Alias *inner = aliases;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const P4Expr *argument = call->arguments.at[i];
        const char *path = argument ? path_of(tracer, argument, aliases, effects) : NULL;
        if (path)
            inner = alias(tracer, call->decl->parameters.at[i], path, inner);
        else
            trace_expression(tracer, argument, aliases, effects);
        if (path && call->decl->parameters.at[i]->direction == P4_OUT &&
            call->decl->kind != P4_DECL_PARSER)
            add(tracer, effects, ACCESS_WRITE, path, argument->range);
    }
    return inner;
}

void trace_locals(Tracer *tracer, const P4Decl *block, const Alias *aliases, Effects *effects) {
    EACH (member, block->members)
        if ((*member)->kind == P4_DECL_VARIABLE)
            trace_expression(tracer, (*member)->value, aliases, effects);
}

static void trace_body(Tracer *tracer, const P4Decl *decl, const Alias *aliases, Effects *effects) {
    trace_locals(tracer, decl, aliases, effects);
    trace_statement(tracer, decl->body, aliases, effects);
    EACH (member, decl->members)
        if ((*member)->kind == P4_DECL_STATE)
            trace_body(tracer, *member, aliases, effects);
    for (size_t i = 0; decl->transition && i < decl->transition->subjects.count; i++)
        trace_expression(tracer, decl->transition->subjects.at[i], aliases, effects);
}

static void trace_table(Tracer *tracer, const P4Table *table, const Alias *aliases,
                        Effects *effects) {
    EACH (key, table->keys)
        trace_expression(tracer, key->value, aliases, effects);
    EACH (use, table->actions)
        trace_expression(tracer, use->call, aliases, effects);
    trace_expression(tracer, table->default_action, aliases, effects);
}

// An instance may run methods of the user's, on other instances that it was made from.
static void trace_instance(Tracer *tracer, const P4Expr *object, bool writes, const Alias *aliases,
                           Effects *effects) {
    const char *path = path_of(tracer, object, aliases, effects);
    if (!path || !string_starts_with(path, "state#"))
        return;
    add(tracer, effects, ACCESS_READ, path, object->range);
    if (writes)
        add(tracer, effects, ACCESS_WRITE, path, object->range);
    if (object->kind != P4_EXPR_NAME || object->decl->kind != P4_DECL_INSTANCE ||
        (object->range.first >= object->decl->range.first &&
         object->range.first <= object->decl->range.last))
        return;
    EACH (argument, object->decl->value->operands)
        trace_instance(tracer, *argument, writes, aliases, effects);
    EACH (method, object->decl->members)
        trace_statement(tracer, (*method)->body, aliases, effects);
}

static void trace_extern(Tracer *tracer, const P4Expr *call, const Alias *aliases,
                         Effects *effects) {
    bool has_result = call->type->kind != P4_TYPE_VOID;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const P4Expr *argument = call->arguments.at[i];
        P4Direction direction = call->decl->parameters.at[i]->direction;
        if (direction != P4_OUT)
            trace_expression(tracer, argument, aliases, effects);
        const char *path = argument && (direction == P4_OUT || direction == P4_INOUT)
                               ? path_of(tracer, argument, aliases, effects)
                               : NULL;
        if (path)
            add(tracer, effects, ACCESS_WRITE, path, call->range);
        has_result |= path != NULL;
    }
    const char *name = call->decl->name;
    if (*method_name(call))
        trace_instance(tracer, method_object(call), !string_equal(name, "read"), aliases, effects);
    else if (string_starts_with(name, "verify_checksum"))
        add(tracer, effects, ACCESS_WRITE, "std.checksum_error", call->range);
    else if (!has_result && !string_equal(name, "log_msg"))
        add(tracer, effects, ACCESS_WRITE, "std.$extern", call->range);
}

static void trace_builtin(Tracer *tracer, const P4Expr *call, const Alias *aliases,
                          Effects *effects) {
    if (!*method_name(call) || call->is_constant)
        return;
    const char *path = path_of(tracer, method_object(call), aliases, effects);
    if (path)
        add(tracer, effects,
            string_equal(method_name(call), "isValid") ? ACCESS_READ : ACCESS_WRITE,
            method_object(call)->type->kind == P4_TYPE_HEADER
                ? string_format(tracer->arena, "%s.$valid", path)
                : path,
            call->range);
    else
        trace_expression(tracer, method_object(call), aliases, effects);
    for (size_t i = 1; i < call->operands.count; i++)
        trace_expression(tracer, call->operands.at[i], aliases, effects);
}

static bool is_drop_call(const P4Expr *call) {
    return call->decl && call->decl->kind == P4_DECL_METHOD &&
           string_equal(call->decl->name, "mark_to_drop");
}

static void trace_call(Tracer *tracer, const P4Expr *call, const Alias *aliases, Effects *effects) {
    bool emits = calls_packet(call, "emit"), skips = calls_packet(call, "advance");
    if (!call->decl) {
        trace_builtin(tracer, call, aliases, effects);
    } else if (emits || skips || calls_packet(call, "extract")) {
        const char *path = skips ? NULL : path_of(tracer, call->arguments.at[0], aliases, effects);
        add(tracer, effects, emits ? ACCESS_EMIT : ACCESS_EXTRACT, path ? path : "", call->range);
        for (size_t i = !skips; i < call->arguments.count; i++)
            trace_expression(tracer, call->arguments.at[i], aliases, effects);
    } else if (call->decl->kind == P4_DECL_TABLE) {
        trace_table(tracer, call->decl->table, aliases, effects);
    } else if (call->decl->kind == P4_DECL_METHOD) {
        trace_extern(tracer, call, aliases, effects);
    } else {
        trace_body(tracer, call->decl, aliases_of_call(tracer, call, aliases, effects), effects);
    }
}

void trace_expression(Tracer *tracer, const P4Expr *expr, const Alias *aliases, Effects *effects) {
    if (!expr || !can_go_on(tracer, expr->range))
        return;
    const char *path = path_of(tracer, expr, aliases, effects);
    if (path)
        add(tracer, effects, ACCESS_READ, path, expr->range);
    else if (expr->kind == P4_EXPR_CALL)
        trace_call(tracer, expr, aliases, effects);
    else
        EACH (operand, expr->operands)
            trace_expression(tracer, *operand, aliases, effects);
}

static bool is_drop(Tracer *tracer, const P4Stmt *statement, const Alias *aliases) {
    const Architecture *architecture = tracer->outline->architecture;
    if (statement->kind == P4_STMT_CALL)
        return is_drop_call(statement->call);
    int64_t value;
    if (statement->kind != P4_STMT_ASSIGN || statement->assign.is_compound ||
        !p4_constant(statement->assign.value, &value) ||
        (value & architecture->drop_value) != architecture->drop_value)
        return false;
    const P4Expr *target = statement->assign.target;
    if (target->kind == P4_EXPR_SLICE && target->operands.at[2]->constant)
        return false;
    const char *path = path_of(tracer, target, aliases, &(Effects){0});
    return path && string_equal(path, architecture->drop_field);
}

// Whether it is a drop, or calls an action that always drops.
static bool always_drops(Tracer *tracer, const P4Stmt *statement, const Alias *aliases) {
    if (!can_go_on(tracer, statement->range) || is_drop(tracer, statement, aliases))
        return true;
    const P4Decl *called = statement->kind == P4_STMT_CALL ? statement->call->decl : NULL;
    if (!called || called->kind != P4_DECL_ACTION)
        return false;
    aliases = aliases_of_call(tracer, statement->call, aliases, &(Effects){0});
    EACH (inner, called->body->block)
        if (always_drops(tracer, *inner, aliases))
            return true;
    return false;
}

void trace_in_block(Tracer *tracer, const P4Stmts *block, size_t index, const Alias *aliases,
                    Effects *effects) {
    trace_statement(tracer, block->at[index], aliases, effects);
    for (size_t i = 0; block->at[index]->kind == P4_STMT_EXIT && i < index; i++)
        if (always_drops(tracer, block->at[i], aliases) && effects->count)
            LAST(*effects).after_drop = block->at[i]->range.first;
}

static void trace_assignment(Tracer *tracer, const P4Stmt *statement, const Alias *aliases,
                             Effects *effects) {
    const P4Expr *target = statement->assign.target, *value = statement->assign.value;
    const char *path = path_of(tracer, target, aliases, effects);
    const char *source = path_of(tracer, value, aliases, &(Effects){0});
    trace_expression(tracer, value, aliases, effects);
    if (!path)
        return;
    if (statement->assign.is_compound)
        add(tracer, effects, ACCESS_READ, path, target->range);
    add(tracer, effects, ACCESS_WRITE, path, statement->range);
    if (source && !statement->assign.is_compound && value->kind != P4_EXPR_SLICE)
        LAST(*effects).copied_from = source;
}

static void trace_statements(Tracer *tracer, const P4Stmts *block, const Alias *aliases,
                             Effects *effects) {
    for (size_t i = 0; i < block->count; i++)
        trace_in_block(tracer, block, i, aliases, effects);
}

void trace_statement(Tracer *tracer, const P4Stmt *statement, const Alias *aliases,
                     Effects *effects) {
    if (!statement || !can_go_on(tracer, statement->range))
        return;
    if (is_drop(tracer, statement, aliases)) {
        add(tracer, effects, ACCESS_DROP, "", statement->range);
        return;
    }
    switch (statement->kind) {
    case P4_STMT_BLOCK:
        trace_statements(tracer, &statement->block, aliases, effects);
        break;
    case P4_STMT_DECLARATION:
        if (statement->declaration->kind == P4_DECL_VARIABLE)
            trace_expression(tracer, statement->declaration->value, aliases, effects);
        if (statement->declaration->kind == P4_DECL_VARIABLE && statement->declaration->value)
            add(tracer, effects, ACCESS_WRITE, path_of_decl(tracer, statement->declaration, NULL),
                statement->range);
        break;
    case P4_STMT_ASSIGN:
        trace_assignment(tracer, statement, aliases, effects);
        break;
    case P4_STMT_CALL:
        trace_expression(tracer, statement->call, aliases, effects);
        break;
    case P4_STMT_IF:
        trace_expression(tracer, statement->branch.condition, aliases, effects);
        trace_statement(tracer, statement->branch.then, aliases, effects);
        trace_statement(tracer, statement->branch.otherwise, aliases, effects);
        break;
    case P4_STMT_SWITCH:
        trace_expression(tracer, statement->choice.subject, aliases, effects);
        EACH (item, statement->choice.cases)
            trace_statement(tracer, item->body, aliases, effects);
        break;
    case P4_STMT_FOR:
    case P4_STMT_FOR_IN:
        trace_statements(tracer, &statement->loop.start, aliases, effects);
        trace_expression(tracer, statement->loop.over, aliases, effects);
        trace_statement(tracer, statement->loop.body, aliases, effects);
        trace_statements(tracer, &statement->loop.step, aliases, effects);
        break;
    case P4_STMT_RETURN:
        trace_expression(tracer, statement->result, aliases, effects);
        break;
    case P4_STMT_EXIT:
        add(tracer, effects, ACCESS_EXIT, "", statement->range);
        break;
    default:
        break;
    }
}

Effects trace_block(Tracer *tracer, BlockRole role) {
    Effects effects = {0};
    const P4Decl *block = tracer->outline->blocks[role].decl;
    if (block)
        trace_body(tracer, block, aliases_of_block(tracer, role), &effects);
    return effects;
}

// Paths.

bool paths_overlap(const char *a, const char *b) {
    for (; *a && *a == *b; a++)
        b++;
    return (!*a && (!*b || *b == '.')) || (!*b && *a == '.');
}

bool path_is_private(const char *path) {
    return *path && !paths_overlap(path, "hdr") && !paths_overlap(path, "std");
}

const Access *effects_find(const Effects *effects, AccessKind kind, const char *path) {
    EACH (access, *effects)
        if (access->kind == kind && (!*path || paths_overlap(access->path, path)))
            return access;
    return NULL;
}

const Access *effects_find_use(const Effects *effects, const char *const *paths) {
    const Access *use = NULL;
    for (; *paths && !use; paths++) {
        use = effects_find(effects, ACCESS_WRITE, *paths);
        use = use ? use : effects_find(effects, ACCESS_READ, *paths);
    }
    return use;
}

void path_set_add(Arena *arena, PathSet *set, const Access *access) {
    int index = (int)set->accesses.count;
    if (map_intern_name(arena, &set->members, access->path, index) != index)
        return;
    PUSH(arena, &set->accesses, *access);
    for (const char *dot = access->path; (dot = strchr(dot, '.')); dot++)
        map_intern(arena, &set->ancestors, access->path, (size_t)(dot - access->path), index);
}

const Access *path_set_find(const PathSet *set, const char *path) {
    int index = MAX(map_get_name(&set->members, path), map_get_name(&set->ancestors, path));
    for (const char *dot = path; index < 0 && (dot = strchr(dot, '.')); dot++)
        index = map_get(&set->members, path, (size_t)(dot - path));
    return index < 0 ? NULL : &set->accesses.at[index];
}
