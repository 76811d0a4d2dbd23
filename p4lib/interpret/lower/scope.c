// What names stand for. Objects and constants are made when they are first used.
#include "p4lib/control_plane/names.h"
#include "p4lib/interpret/lower/lower.h"

void lower_bind(Lowering *lowering, const P4Decl *decl, Operand operand) {
    Frame *frame = lowering->frame;
    map_set(lowering->scratch, &frame->bindings, &decl, sizeof decl, (int)frame->operands.count);
    PUSH(lowering->scratch, &frame->operands, operand);
}

static const Operand *bound_in(const Frame *frame, const P4Decl *decl) {
    int index = map_get(&frame->bindings, &decl, sizeof decl);
    return index < 0 ? NULL : &frame->operands.at[index];
}

static const Operand *bound(const Lowering *lowering, const P4Decl *decl) {
    const Operand *operand = NULL;
    for (const Frame *frame = lowering->frame; frame && !operand; frame = frame->outer)
        operand = bound_in(frame, decl);
    return operand;
}

const P4Type *lower_type(Lowering *lowering, const P4Type *type) {
    if (!type->is_open)
        return type;
    if (type->kind == P4_TYPE_VARIABLE) {
        const Operand *known = bound(lowering, type->decl);
        if (!known)
            lower_lacks(lowering, "type parameters that no argument or result shows, such as '%s'",
                        type->decl->name);
        return known->type;
    }
    P4Type *filled = NEW(lowering->arena, P4Type);
    *filled = (P4Type){type->kind, type->size, .decl = type->decl};
    if (type->element)
        filled->element = lower_type(lowering, type->element);
    EACH (argument, type->arguments)
        PUSH(lowering->arena, &filled->arguments, (P4Type *)lower_type(lowering, *argument));
    EACH (field, type->fields)
        PUSH(lowering->arena, &filled->fields,
             (P4Field){field->name, lower_type(lowering, field->type), field->decl});
    return filled;
}

void lower_infer(Lowering *lowering, const P4Type *declared, const P4Type *actual) {
    if (!declared->is_open || actual->kind == P4_TYPE_ANY)
        return;
    if (declared->kind == P4_TYPE_VARIABLE) {
        const Operand *known = bound_in(lowering->frame, declared->decl);
        if (!known || known->type->kind == P4_TYPE_INTEGER)
            lower_bind(lowering, declared->decl, (Operand){.type = actual});
        return;
    }
    if (declared->element && actual->element)
        lower_infer(lowering, declared->element, actual->element);
    for (size_t i = 0; i < MIN(declared->arguments.count, actual->arguments.count); i++)
        lower_infer(lowering, declared->arguments.at[i], actual->arguments.at[i]);
}

static Object *add_object(Lowering *lowering, const P4Decl *decl, const P4Type *type,
                          const char *name) {
    Object *object = NEW(lowering->arena, Object);
    *object = (Object){(int)lowering->code->objects.count, name, decl, .type = type};
    PUSH(lowering->arena, &lowering->code->objects, object);
    return object;
}

static void construct_extern(Lowering *lowering, Object *object) {
    const char *name = object->type->decl->name;
    const ExternType *type = lowering->code->architecture->types;
    while (type->name && !string_equal(type->name, name))
        type++;
    if (!type->name)
        lower_lacks(lowering, "the extern '%s'", name);
    if (type->construct)
        type->construct(lowering, object);
}

Object *lower_construct(Lowering *lowering, const P4Expr *construction, const char *name) {
    const P4Decl *made = construction->decl;
    Object *object = add_object(lowering, made, lower_type(lowering, construction->type), name);
    for (size_t i = 0; i < construction->arguments.count; i++) {
        const P4Expr *argument = construction->arguments.at[i];
        const P4Decl *parameter = made->has_body ? made->constructor_parameters.at[i] : NULL;
        Operand value = {0};
        if (argument && argument->kind == P4_EXPR_CONSTRUCT && parameter) {
            const char *inner = string_format(lowering->arena, "%s.%s", name, parameter->name);
            value = (Operand){argument->type, .object = lower_construct(lowering, argument, inner)};
        } else if (argument) {
            bool is_typed = parameter && !parameter->type->is_open;
            value = lower_value(lowering, argument, is_typed ? parameter->type : NULL);
        }
        PUSH(lowering->arena, &object->arguments, value);
    }
    lowering->token = construction->range.first;
    if (made->kind == P4_DECL_EXTERN)
        construct_extern(lowering, object);
    return object;
}

Object *lower_package_argument(Lowering *lowering, const P4Expr *argument) {
    Object *object = argument ? lower_value(lowering, argument, NULL).object : NULL;
    if (!object)
        lower_lacks(lowering, "packages with a part left out");
    return object;
}

static Object *object_of(Lowering *lowering, const P4Decl *decl) {
    // A parser or control that is applied directly is an instance within its user.
    Object *owner = decl->parent || decl->has_body ? lowering->frame->instance : lowering->top;
    int index = map_get(&owner->members, &decl, sizeof decl);
    if (index >= 0)
        return lowering->code->objects.at[index];
    const char *name = p4_full_name(lowering->arena, lowering->code->program, owner->name, decl);
    Object *object = decl->kind == P4_DECL_INSTANCE ? lower_construct(lowering, decl->value, name)
                                                    : add_object(lowering, decl, decl->type, name);
    object->decl = decl;
    map_set(lowering->arena, &owner->members, &decl, sizeof decl, object->index);
    if (decl->kind == P4_DECL_TABLE)
        lower_table(lowering, object);
    else if (decl->kind == P4_DECL_VALUE_SET)
        lower_value_set(lowering, object);
    return object;
}

Operand lower_name(Lowering *lowering, const P4Decl *decl) {
    const Operand *known = bound(lowering, decl);
    if (known)
        return *known;
    switch (decl->kind) {
    case P4_DECL_MEMBER:
    case P4_DECL_CONSTANT: {
        const P4Type *type = lower_type(lowering, decl->type);
        Operand value = decl->value
                            ? lower_value(lowering, decl->value, type)
                            : lower_number(lowering, type, lower_member_number(lowering, decl));
        if (value.is_constant)
            lower_bind(lowering, decl, value);
        return value;
    }
    case P4_DECL_INSTANCE:
        if (decl->type->kind == P4_TYPE_STACK)
            lower_lacks(lowering, "arrays of instances");
        // fall through
    case P4_DECL_TABLE:
    case P4_DECL_VALUE_SET:
    case P4_DECL_PARSER:
    case P4_DECL_CONTROL:
        return (Operand){decl->type, .object = object_of(lowering, decl)};
    default:
        lower_lacks(lowering, "'%s' as a value here", decl->name);
    }
}
