#include "p4lib/control_plane/names.h"

// Instances multiply with each level of sub-controls, so the walk has a budget.
enum { MAX_STEPS = 4 * P4_MAX_TOKENS, STEPS_PER_OBJECT = 64 };

// One instance of a parser or control, or the top level.
typedef struct {
    const char *name; // NULL at the top level
    Map seen;         // from a declaration to an index into `objects`, or NO_OBJECT
    P4Objects objects;
} Scope;

enum { NO_OBJECT = INT32_MAX };

typedef struct {
    Arena *arena;
    const P4Program *program;
    P4Objects *objects;
    Scope top;
    size_t steps;
} Walk;

static P4Object *visit(Walk *walk, Scope *scope, const P4Decl *decl);

bool p4_name_ends_with(const char *name, const char *suffix) {
    size_t length = strlen(name), suffix_length = strlen(suffix);
    if (suffix_length > length || !string_equal(name + length - suffix_length, suffix))
        return false;
    return suffix_length == length || name[length - suffix_length - 1] == '.';
}

const char *p4_local_name(Arena *arena, const P4Program *program, const P4Annotations *annotations,
                          const char *otherwise) {
    const P4Annotation *annotation = p4_annotation(annotations, "name");
    if (!annotation)
        return otherwise;
    Text name = {.arena = arena};
    for (int i = annotation->body.first; i <= annotation->body.last; i++) {
        const P4Token *token = &program->tokens.at[i];
        if (token->kind == P4_TOKEN_QUOTED)
            text_append_bytes(&name, token->text + 1, strlen(token->text) - 2);
    }
    return text_string(&name);
}

const char *p4_full_name(Arena *arena, const P4Program *program, const char *owner,
                         const P4Decl *decl) {
    bool is_block = decl->kind == P4_DECL_CONTROL || decl->kind == P4_DECL_PARSER;
    const char *name =
        is_block ? decl->name : p4_local_name(arena, program, &decl->annotations, decl->name);
    // A leading dot makes a name absolute.
    if (name[0] == '.' || !owner)
        return name + (name[0] == '.');
    return string_format(arena, "%s.%s", owner, name);
}

static const char *full_name(Walk *walk, const Scope *scope, const P4Decl *decl) {
    const char *name = p4_full_name(walk->arena, walk->program, scope->name, decl);
    walk->steps += STEPS_PER_OBJECT + strlen(name);
    return name;
}

static P4Object *add_object(Walk *walk, P4ObjectKind kind, const char *name, const P4Decl *decl) {
    P4Object *object = NEW(walk->arena, P4Object);
    *object = (P4Object){.kind = kind, .name = name, .decl = decl};
    PUSH(walk->arena, walk->objects, object);
    return object;
}

static void visit_uses(Walk *walk, Scope *scope, P4Range range, bool in_action) {
    for (int i = range.first; i <= range.last && walk->steps++ < MAX_STEPS; i++) {
        const P4Decl *used = walk->program->tokens.at[i].refers;
        if (!used)
            continue;
        // An action that another calls is merged into it, so only what it uses counts.
        if (in_action && used->kind == P4_DECL_ACTION) {
            const P4Stmt *body = used->body;
            if (map_get(&scope->seen, &body, sizeof body) >= 0)
                continue;
            map_set(walk->arena, &scope->seen, &body, sizeof body, NO_OBJECT);
            visit_uses(walk, scope, body->range, true);
        } else {
            visit(walk, scope, used);
        }
    }
}

static void visit_block(Walk *walk, const P4Decl *block, const char *name) {
    Scope scope = {.name = name};
    if (block->body)
        visit_uses(walk, &scope, block->body->range, false);
    EACH (member, block->members)
        if ((*member)->kind == P4_DECL_STATE)
            visit_uses(walk, &scope, (*member)->range, false);
}

// A block made in a package's arguments goes by its type's name, and one made in a block's by the
// parameter's.
static void visit_construction(Walk *walk, Scope *scope, const P4Expr *construction,
                               const char *name) {
    const P4Decl *made = construction->decl;
    bool is_package = made->kind == P4_DECL_PACKAGE;
    if (made->has_body)
        visit_block(walk, made, name);
    for (size_t i = 0; i < construction->arguments.count && walk->steps++ < MAX_STEPS; i++) {
        const P4Expr *argument = construction->arguments.at[i];
        if (argument && argument->kind == P4_EXPR_NAME)
            visit(walk, scope, argument->decl);
        if (!argument || argument->kind != P4_EXPR_CONSTRUCT || made->kind == P4_DECL_EXTERN)
            continue;
        const char *inner = is_package ? argument->decl->name
                                       : string_format(walk->arena, "%s.%s", name,
                                                       made->constructor_parameters.at[i]->name);
        visit_construction(walk, scope, argument, inner);
    }
}

static P4Object *add_extern(Walk *walk, Scope *scope, P4ObjectKind kind, const char *name,
                            const P4Decl *instance) {
    P4Object *object = add_object(walk, kind, name, instance);
    P4Exprs arguments = instance->value->arguments;
    const P4Expr *first = arguments.count ? arguments.at[0] : NULL;
    if (kind == P4_OBJECT_PROFILE && first && first->kind == P4_EXPR_NAME)
        object->members = visit(walk, scope, first->decl);
    return object;
}

static P4Object *visit_instance(Walk *walk, Scope *scope, const P4Decl *instance) {
    static const struct {
        const char *type;
        P4ObjectKind kind;
    } externs[] = {{"register", P4_OBJECT_REGISTER},
                   {"counter", P4_OBJECT_COUNTER},
                   {"direct_counter", P4_OBJECT_COUNTER},
                   {"meter", P4_OBJECT_METER},
                   {"direct_meter", P4_OBJECT_METER},
                   {"action_profile", P4_OBJECT_PROFILE},
                   {"action_selector", P4_OBJECT_PROFILE},
                   {"Register", P4_OBJECT_REGISTER},
                   {"Counter", P4_OBJECT_COUNTER},
                   {"DirectCounter", P4_OBJECT_COUNTER},
                   {"Meter", P4_OBJECT_METER},
                   {"DirectMeter", P4_OBJECT_METER},
                   {"ActionProfile", P4_OBJECT_PROFILE},
                   {"ActionSelector", P4_OBJECT_PROFILE}};
    const char *name = full_name(walk, scope, instance);
    visit_construction(walk, scope, instance->value, name);
    for (size_t i = 0; i < COUNT_OF(externs) && instance->type->kind == P4_TYPE_EXTERN; i++)
        if (string_equal(instance->type->decl->name, externs[i].type))
            return add_extern(walk, scope, externs[i].kind, name, instance);
    return NULL;
}

// A profile made in place with no @name gets none here: p4c numbers those, and the numbers change
// when a switch's program drops a table.
static P4Object *visit_implementation(Walk *walk, Scope *scope, const P4Decl *table,
                                      const P4Property *property) {
    if (property->value->kind == P4_EXPR_NAME)
        return visit(walk, scope, property->value->decl);
    const char *name = p4_local_name(walk->arena, walk->program, &property->annotations, "");
    return add_object(walk, P4_OBJECT_PROFILE, name + (name[0] == '.'), table);
}

static const P4Decl *find_no_action(const P4Program *program) {
    EACH (decl, program->declarations)
        if ((*decl)->kind == P4_DECL_ACTION && string_equal((*decl)->name, "NoAction"))
            return *decl;
    return NULL;
}

static P4Object *visit_table(Walk *walk, Scope *scope, const P4Decl *decl) {
    P4Object *table = add_object(walk, P4_OBJECT_TABLE, full_name(walk, scope, decl), decl);
    visit_uses(walk, scope, decl->range, false);
    EACH (use, decl->table->actions)
        PUSH(walk->arena, &table->actions, visit(walk, scope, use->call->decl));
    const P4Decl *no_action = decl->table->default_action ? NULL : find_no_action(walk->program);
    if (no_action)
        PUSH(walk->arena, &table->actions, visit(walk, scope, no_action));
    EACH (property, decl->table->properties)
        if (string_equal(property->name, "implementation"))
            table->profile = visit_implementation(walk, scope, decl, property);
    if (table->profile) {
        PUSH(walk->arena, &table->profile->tables, decl);
        EACH (action, table->actions)
            PUSH(walk->arena, &table->profile->actions, *action);
    }
    return table;
}

static P4Object *visit_first_time(Walk *walk, Scope *scope, const P4Decl *decl) {
    switch (decl->kind) {
    case P4_DECL_TABLE:
        return visit_table(walk, scope, decl);
    case P4_DECL_INSTANCE:
        return visit_instance(walk, scope, decl);
    case P4_DECL_VALUE_SET:
        return add_object(walk, P4_OBJECT_VALUE_SET, full_name(walk, scope, decl), decl);
    case P4_DECL_ACTION:
        visit_uses(walk, scope, decl->body->range, true);
        return add_object(walk, P4_OBJECT_ACTION, full_name(walk, scope, decl), decl);
    default:
        visit_uses(walk, scope, decl->body->range, true);
        return NULL;
    }
}

// The declaration's object in this scope, or NULL if it makes none.
static P4Object *visit(Walk *walk, Scope *scope, const P4Decl *decl) {
    P4DeclKind kind = decl->kind;
    bool is_applied_directly =
        (kind == P4_DECL_CONTROL || kind == P4_DECL_PARSER) && decl->has_body;
    if (!is_applied_directly && kind != P4_DECL_TABLE && kind != P4_DECL_INSTANCE &&
        kind != P4_DECL_VALUE_SET && kind != P4_DECL_ACTION && kind != P4_DECL_FUNCTION)
        return NULL;
    if (!decl->parent && !is_applied_directly)
        scope = &walk->top;
    int known = map_get(&scope->seen, &decl, sizeof decl);
    if (known >= 0)
        return (size_t)known < scope->objects.count ? scope->objects.at[known] : NULL;
    map_set(walk->arena, &scope->seen, &decl, sizeof decl, NO_OBJECT);
    if (is_applied_directly) {
        visit_block(walk, decl, full_name(walk, scope, decl));
        return NULL;
    }
    P4Object *object = visit_first_time(walk, scope, decl);
    map_set(walk->arena, &scope->seen, &decl, sizeof decl, (int)scope->objects.count);
    PUSH(walk->arena, &scope->objects, object);
    return object;
}

bool p4_list_objects(Arena *arena, const P4Program *program, P4Objects *objects,
                     Diagnostics *diagnostics) {
    Walk walk = {arena, program, .objects = objects};
    if (!program->main)
        return true;
    visit(&walk, &walk.top, program->main);
    if (walk.steps >= MAX_STEPS)
        return FAIL(diagnostics, p4_place(program, program->main->range),
                    "the program has so many instances of sub-controls that naming their tables "
                    "takes more than the limit of %d steps",
                    MAX_STEPS);
    return true;
}
