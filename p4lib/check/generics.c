// Filling in and inferring type parameters.
#include "p4lib/check/check.h"

enum { MAX_SPECIALISED_PARTS = 4 * P4_MAX_TYPE_PARTS };

P4Substitution p4_substitution(P4Parser *parser, P4Decls parameters, P4Types given) {
    P4Substitution substitution = {.parameters = parameters};
    for (size_t i = 0; i < parameters.count; i++) {
        bool is_given = i < given.count && given.at[i]->kind != P4_TYPE_ANY;
        PUSH(parser->reader->scratch, &substitution.types, is_given ? given.at[i] : NULL);
    }
    return substitution;
}

static P4Type **slot_of(const P4Substitution *substitution, const P4Type *variable) {
    for (size_t i = 0; variable->kind == P4_TYPE_VARIABLE && i < substitution->types.count; i++)
        if (substitution->parameters.at[i] == variable->decl)
            return &substitution->types.at[i];
    return NULL;
}

static const P4Type *rebuild(P4Parser *parser, const P4Type *type, const P4Substitution *by) {
    parser->specialised_parts += type->fields.count;
    if (++parser->specialised_parts > MAX_SPECIALISED_PARTS)
        P4_FAIL_AT(parser, parser->next - 1, "generic types expand past the limit of %d parts",
                   MAX_SPECIALISED_PARTS);
    P4Type shape = {.kind = type->kind, .size = type->size, .decl = type->decl};
    if (type->element)
        shape.element = p4_substitute(parser, type->element, by);
    EACH (argument, type->arguments)
        PUSH(parser->arena, &shape.arguments, (P4Type *)p4_substitute(parser, *argument, by));
    EACH (field, type->fields)
        PUSH(parser->arena, &shape.fields,
             (P4Field){field->name, p4_substitute(parser, field->type, by), field->decl});
    return p4_new_type(parser, shape);
}

const P4Type *p4_substitute(P4Parser *parser, const P4Type *type, const P4Substitution *by) {
    if (!type->is_open || !by->types.count)
        return type;
    if (type->kind != P4_TYPE_VARIABLE)
        return rebuild(parser, type, by);
    P4Type **slot = slot_of(by, type);
    if (!slot)
        return type;
    return *slot ? *slot : p4_plain_type(P4_TYPE_ANY);
}

const P4Type *p4_specialise(P4Parser *parser, const P4Type *generic, P4Types arguments) {
    P4Substitution by = p4_substitution(parser, generic->decl->type_parameters, arguments);
    P4Type shape = *p4_substitute(parser, generic, &by);
    shape.arguments = arguments;
    return p4_new_type(parser, shape);
}

const P4Type *p4_type_within(P4Parser *parser, const P4Type *object, const P4Type *type) {
    if (!object || !type->is_open)
        return type;
    P4Substitution by = p4_substitution(parser, object->decl->type_parameters, object->arguments);
    return p4_substitute(parser, type, &by);
}

// A parser or control that is passed as one of another type matches it parameter by parameter.
static void infer_from_block(P4Parser *parser, P4Substitution *into, const P4Type *wanted,
                             const P4Type *actual) {
    P4Decls expected = wanted->decl->parameters, given = actual->decl->parameters;
    for (size_t i = 0; i < MIN(expected.count, given.count); i++)
        p4_infer(parser, into, p4_type_within(parser, wanted, expected.at[i]->type),
                 p4_type_within(parser, actual, given.at[i]->type));
}

void p4_infer(P4Parser *parser, P4Substitution *into, const P4Type *wanted, const P4Type *actual) {
    if (!wanted->is_open || actual->kind == P4_TYPE_ANY)
        return;
    P4Type **slot = slot_of(into, wanted);
    if (slot) {
        // Literals take their type from the other arguments.
        const P4Type *known = *slot;
        if (!known || (known->kind == P4_TYPE_INTEGER && p4_is_fixed_width(actual)) ||
            (!known->decl && actual->decl && p4_converts(parser, known, actual)))
            *slot = (P4Type *)actual;
        return;
    }
    if (wanted->kind != actual->kind)
        return;
    if (wanted->decl != actual->decl) {
        if (wanted->kind == P4_TYPE_PARSER || wanted->kind == P4_TYPE_CONTROL) {
            p4_descend(parser);
            infer_from_block(parser, into, wanted, actual);
            p4_ascend(parser);
        }
        return;
    }
    if (wanted->element && actual->element)
        p4_infer(parser, into, wanted->element, actual->element);
    for (size_t i = 0; i < MIN(wanted->arguments.count, actual->arguments.count); i++)
        p4_infer(parser, into, wanted->arguments.at[i], actual->arguments.at[i]);
}
