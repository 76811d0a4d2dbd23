// Opens up calls of actions, functions, tables, controls and parsers.
#include "slicer/walker.h"

enum { MAX_CALL_DEPTH = 32 };

// How an argument reaches a parameter: the parameter is the argument itself, or a copy of it.
typedef struct {
    const P4Decl *parameter;
    const P4Expr *expr;
    Access argument;
    Location *bound;
    Ints reads;
} Passing;

typedef VEC(Passing) Passings;

static bool is_written(const P4Decl *parameter) {
    return parameter->direction == P4_OUT || parameter->direction == P4_INOUT;
}

static bool is_shared(const Passing *passing) {
    return passing->bound && passing->bound == passing->argument.location;
}

static bool overlaps_written(const Passings *passings, const Passing *passing) {
    const Location *mine = passing->argument.location;
    EACH (other, *passings) {
        const Location *theirs = other->argument.location;
        if (other != passing && mine && theirs && is_written(other->parameter) &&
            (location_contains(mine, theirs) || location_contains(theirs, mine)))
            return true;
    }
    return false;
}

// Sharing keeps the fields of a struct apart, and lets a region in a control write its caller's
// variables. Where it could differ from P4's copy-in and copy-out, a single value is copied.
static bool can_share(const Passings *passings, const Passing *passing, bool sees_caller) {
    const Location *location = passing->argument.location;
    if (!location || passing->argument.is_partial)
        return false;
    return location->children.count || location->storage == STORAGE_STATE ||
           (!sees_caller && !overlaps_written(passings, passing));
}

static void pass(Walker *walker, const Passing *passing, Ints reads, Access target) {
    walker_write(walker, walker_step(walker, STEP_COPY, passing->expr->range, reads), target);
    LAST(walker->trace->steps).is_passing = true;
}

static void copy_in(Walker *walker, Passing *passing) {
    const P4Decl *parameter = passing->parameter;
    if (parameter->direction != P4_OUT)
        walker_add_leaves(walker, passing->argument.location, &passing->reads);
    if (!passing->reads.count && !is_written(parameter))
        return;
    passing->bound = walker_variable(walker, parameter->name, parameter->type);
    pass(walker, passing, passing->reads, (Access){passing->bound, false});
}

static void share(Walker *walker, Passing *passing) {
    passing->bound = passing->argument.location;
    if (passing->parameter->direction == P4_OUT && walker->stage != STAGE_PARSER) {
        Access cleared = {walk_value(walker, passing->expr, &passing->reads).location, true};
        pass(walker, passing, passing->reads, cleared);
    }
}

static Passings pass_arguments(Walker *walker, const P4Decls *parameters, const P4Exprs *arguments,
                               bool sees_caller) {
    Passings passings = {0};
    for (size_t i = 0; i < parameters->count && i < arguments->count; i++) {
        Passing passing = {.parameter = parameters->at[i], .expr = arguments->at[i]};
        if (!passing.expr)
            continue;
        passing.argument = walk_access(walker, passing.expr, &passing.reads);
        PUSH(walker->arena, &passings, passing);
    }
    EACH (passing, passings) {
        if (can_share(&passings, passing, sees_caller))
            share(walker, passing);
        else
            copy_in(walker, passing);
    }
    return passings;
}

// Returns whether a write to a shared parameter may be undone or hidden by a copy.
static bool bind_parameters(Walker *walker, const Passings *passings, bool sees_caller) {
    bool is_unsure = false;
    EACH (passing, *passings) {
        if (passing->bound)
            walker_bind(walker, passing->parameter, passing->bound, is_written(passing->parameter));
        is_unsure |= is_shared(passing) && (sees_caller || overlaps_written(passings, passing));
    }
    return is_unsure;
}

static void copy_out(Walker *walker, const Passings *passings) {
    EACH (passing, *passings) {
        if (!is_written(passing->parameter) || is_shared(passing))
            continue;
        Ints reads = {0};
        EACH (leaf, passing->reads)
            PUSH(walker->arena, &reads, *leaf);
        walker_add_leaves(walker, passing->bound, &reads);
        pass(walker, passing, reads, passing->argument);
    }
}

static int intern_instance(Walker *walker, int outer, const void *identity) {
    const uintptr_t key[] = {(uintptr_t)outer, (uintptr_t)identity};
    int next = (int)walker->instances.count + 1;
    return map_intern(walker->arena, &walker->instances, key, sizeof key, next);
}

void walk_instance(Walker *walker, const P4Decl *decl) {
    size_t instance = (size_t)intern_instance(walker, walker->frame.instance, decl);
    while (walker->instance_state.count <= instance)
        PUSH(walker->arena, &walker->instance_state, NULL);
    Location **state = &walker->instance_state.at[instance];
    if (!*state) {
        *state =
            location_create(walker->arena, &walker->trace->leaves, decl->name, NULL, STORAGE_STATE);
        (*state)->decl = decl;
    }
    walker_bind(walker, decl, *state, false);
}

void walk_block_body(Walker *walker, const P4Decl *block) {
    EACH (member, block->members) {
        if ((*member)->kind == P4_DECL_INSTANCE)
            walk_instance(walker, *member);
        walk_declaration(walker, *member);
    }
    if (block->kind == P4_DECL_PARSER)
        walk_states(walker, block);
    else
        walk_statement(walker, block->body);
}

// After a call that may return early, its later steps are no longer skipped, nor sure to have run.
static void end_returns(Walker *walker, size_t defined_before, int drop_before) {
    if (!ints_contain(&walker->skipped_by, walker->frame.return_flag))
        return;
    Ints rest = {0};
    EACH (flag, walker->skipped_by)
        if (*flag != walker->frame.return_flag)
            PUSH(walker->arena, &rest, *flag);
    walker->skipped_by = rest;
    walker_forget_since(walker, defined_before);
    if (walker->drop != drop_before)
        walker->drop = NONE;
}

// Enters the instance that `object.apply()` names, and binds what it was constructed with.
static void enter_instance(Walker *walker, const P4Expr *call, const P4Decl *block) {
    const P4Decl *instance = call->operands.at[0]->operands.at[0]->decl;
    bool is_named = instance && instance->kind == P4_DECL_INSTANCE;
    Passings constants = {0};
    if (is_named)
        constants = pass_arguments(walker, &block->constructor_parameters,
                                   &instance->value->arguments, false);
    int outer = is_named && !instance->parent ? 0 : walker->frame.instance;
    walker->frame.instance =
        intern_instance(walker, outer, is_named ? (const void *)instance : (const void *)call);
    walker_bind(walker, block, NULL, false);
    bind_parameters(walker, &constants, false);
}

static void walk_callee(Walker *walker, const P4Expr *call, Ints *reads) {
    const P4Decl *callee = call->decl;
    bool is_block = callee->kind == P4_DECL_CONTROL || callee->kind == P4_DECL_PARSER;
    bool sees_caller = callee->kind == P4_DECL_ACTION && callee->parent;
    Passings passings = pass_arguments(walker, &callee->parameters, &call->arguments, sees_caller);
    Frame outer_frame = walker->frame;
    const Binding *outer_scope = walker->scope;
    walker->frame = (Frame){.decl = callee,
                            .return_flag = walker_variable(walker, "return", NULL)->first_leaf,
                            .instance = outer_frame.instance,
                            .depth = outer_frame.depth + 1};
    if (callee->kind == P4_DECL_FUNCTION)
        walker->frame.result = walker_variable(walker, callee->name, NULL);
    if (is_block)
        enter_instance(walker, call, callee);
    bool is_unsure = bind_parameters(walker, &passings, sees_caller);
    size_t defined_before = walker->defined.count;
    int drop_before = walker->drop;
    walker->unsure += is_unsure;
    if (is_block)
        walk_block_body(walker, callee);
    else
        walk_statement(walker, callee->body);
    walker->unsure -= is_unsure;
    end_returns(walker, defined_before, drop_before);
    walker_add_leaves(walker, walker->frame.result, reads);
    walker->frame = outer_frame;
    walker->scope = outer_scope;
    copy_out(walker, &passings);
}

static void walk_table(Walker *walker, const P4Expr *call, Ints *reads) {
    const P4Table *table = call->decl->table;
    Ints keys = {0};
    EACH (key, table->keys)
        walk_reads(walker, key->value, &keys);
    int lookup = walker_step(walker, STEP_LOOKUP, call->range, keys);
    LAST(walker->trace->steps).table = call->decl;
    LAST(walker->trace->steps).varies =
        !table->default_is_const || (table->keys.count && !table->entries_are_const);
    Location *result = walker_variable(walker, call->decl->name, NULL);
    walker_write(walker, lookup, (Access){result, false});
    walker_add_leaves(walker, result, reads);
    EACH (property, table->properties)
        if (string_equal(property->name, "counters"))
            walker_step(walker, STEP_REPORT, call->range, (Ints){0});
    Choice choice = choice_begin(walker, lookup);
    EACH (use, table->actions) {
        walk_call(walker, use->call, reads);
        choice_next(walker, &choice);
    }
    if (table->default_action)
        walk_call(walker, table->default_action, reads);
    choice_end(walker, &choice);
    walker->trace->steps.at[lookup].end_of_actions = (int)walker->trace->steps.count;
}

static void add_validities(Walker *walker, const Location *location, Ints *reads) {
    if (location->is_validity)
        walker_add_leaves(walker, location, reads);
    EACH (child, location->children)
        add_validities(walker, *child, reads);
}

// isValid, setValid, setInvalid, push_front, pop_front and the sizes.
static void walk_built_in(Walker *walker, const P4Expr *call, Ints *reads) {
    const P4Expr *method = call->operands.at[0];
    if (method->kind != P4_EXPR_MEMBER || strstr(method->name, "SizeIn"))
        return;
    Location *object = walk_access(walker, method->operands.at[0], reads).location;
    if (!object)
        return;
    if (string_equal(method->name, "isValid")) {
        add_validities(walker, object, reads);
        return;
    }
    Ints moved = {0};
    EACH (leaf, *reads)
        PUSH(walker->arena, &moved, *leaf);
    if (!string_starts_with(method->name, "set"))
        walker_add_leaves(walker, object, &moved);
    // Making one member of a union valid makes the others invalid.
    if (object->parent && object->parent->type->kind == P4_TYPE_UNION)
        object = object->parent;
    int step = walker_step(walker, STEP_COMPUTE, call->range, moved);
    walker->trace->steps.at[step].call = call;
    walker_write(walker, step, (Access){object, true});
}

void walk_call(Walker *walker, const P4Expr *call, Ints *reads) {
    const P4Decl *callee = call->decl;
    if (walker->frame.depth == MAX_CALL_DEPTH)
        walker_refuse(
            walker, call->range,
            string_format(walker->arena,
                          "calls are nested more than %d deep here: write the inner ones out",
                          MAX_CALL_DEPTH));
    if (!walker_continues(walker, call->range, 1))
        return;
    if (!callee)
        walk_built_in(walker, call, reads);
    else if (callee->kind == P4_DECL_TABLE)
        walk_table(walker, call, reads);
    else if (callee->kind == P4_DECL_METHOD)
        walk_extern(walker, call, reads);
    else if (callee->has_body)
        walk_callee(walker, call, reads);
    else
        walker_refuse(walker, call->range,
                      "p4span cannot follow a control or parser that is passed as an argument: "
                      "instantiate it where it is applied");
}
