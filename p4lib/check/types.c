// Making, comparing, measuring and naming types.
#include <limits.h>

#include "p4lib/check/check.h"

const P4Type *p4_plain_type(P4TypeKind kind) {
    static const P4Type types[] = {[P4_TYPE_VOID] = {.kind = P4_TYPE_VOID},
                                   [P4_TYPE_BOOL] = {.kind = P4_TYPE_BOOL},
                                   [P4_TYPE_INTEGER] = {.kind = P4_TYPE_INTEGER},
                                   [P4_TYPE_STRING] = {.kind = P4_TYPE_STRING},
                                   [P4_TYPE_ERROR] = {.kind = P4_TYPE_ERROR},
                                   [P4_TYPE_MATCH_KIND] = {.kind = P4_TYPE_MATCH_KIND},
                                   [P4_TYPE_CALLABLE] = {.kind = P4_TYPE_CALLABLE},
                                   [P4_TYPE_ANY] = {.kind = P4_TYPE_ANY}};
    return &types[kind];
}

static void count_part(P4Parser *parser, P4Type *whole, const P4Type *part) {
    whole->depth = MAX(whole->depth, part->depth + 1);
    whole->parts += part->parts + 1;
    whole->is_open |= part->is_open;
    if (whole->depth > P4_MAX_DEPTH)
        P4_FAIL_AT(parser, parser->next - 1, "types nest deeper than the limit of %d",
                   P4_MAX_DEPTH);
    if (whole->parts > P4_MAX_TYPE_PARTS)
        P4_FAIL_AT(parser, parser->next - 1, "this type has more parts than the limit of %d",
                   P4_MAX_TYPE_PARTS);
}

P4Type *p4_new_type(P4Parser *parser, P4Type shape) {
    shape.depth = shape.parts = 0;
    shape.is_open = shape.kind == P4_TYPE_VARIABLE;
    if (shape.element)
        count_part(parser, &shape, shape.element);
    EACH (argument, shape.arguments)
        count_part(parser, &shape, *argument);
    EACH (field, shape.fields)
        count_part(parser, &shape, field->type);
    return arena_copy(parser->arena, &shape, sizeof shape);
}

const P4Type *p4_underlying(const P4Type *type) {
    return type->kind == P4_TYPE_ENUM && type->element ? type->element : type;
}

const P4Type *p4_representation(const P4Type *type) {
    while ((type->kind == P4_TYPE_ENUM || type->kind == P4_TYPE_NEW) && type->element)
        type = type->element;
    return type;
}

bool p4_is_fixed_width(const P4Type *type) {
    return type->kind == P4_TYPE_BIT || type->kind == P4_TYPE_SIGNED;
}

bool p4_is_number(const P4Type *type) {
    return p4_is_fixed_width(type) || type->kind == P4_TYPE_INTEGER || type->kind == P4_TYPE_ANY;
}

bool p4_same_type(const P4Type *a, const P4Type *b) {
    if (a == b || a->kind == P4_TYPE_ANY || b->kind == P4_TYPE_ANY)
        return true;
    if (a->kind != b->kind || a->size != b->size || a->decl != b->decl)
        return false;
    if (!a->decl && a->element && !p4_same_type(a->element, b->element))
        return false;
    // A generic type's name without arguments stands for any of its specialisations.
    if (a->arguments.count != b->arguments.count)
        return a->decl;
    for (size_t i = 0; i < a->arguments.count; i++)
        if (!p4_same_type(a->arguments.at[i], b->arguments.at[i]))
            return false;
    return true;
}

// Adds sizes, of which -1 is none.
static int add_bits(int64_t a, int64_t b) {
    return a < 0 || b < 0 || a + b > INT_MAX ? -1 : (int)(a + b);
}

int p4_size_in_bits(const P4Type *type, bool is_most) {
    int bits = 0;
    switch (type->kind) {
    case P4_TYPE_BOOL:
        return 1;
    case P4_TYPE_BIT:
    case P4_TYPE_SIGNED:
        return type->size;
    case P4_TYPE_VARBIT:
        return is_most ? type->size : 0;
    case P4_TYPE_ENUM:
    case P4_TYPE_NEW:
        return type->element ? p4_size_in_bits(type->element, is_most) : -1;
    case P4_TYPE_STACK:
        return add_bits(0, (int64_t)type->size * p4_size_in_bits(type->element, is_most));
    case P4_TYPE_TUPLE:
        EACH (component, type->arguments)
            bits = add_bits(bits, p4_size_in_bits(*component, is_most));
        return bits;
    case P4_TYPE_HEADER:
    case P4_TYPE_STRUCT:
    case P4_TYPE_UNION:
        EACH (field, type->fields) {
            int field_bits = p4_size_in_bits(field->type, is_most);
            bool overlaps = type->kind == P4_TYPE_UNION && bits >= 0 && field_bits >= 0;
            bits = overlaps ? MAX(bits, field_bits) : add_bits(bits, field_bits);
        }
        return bits;
    default:
        return -1;
    }
}

int p4_type_bits(const P4Type *type) {
    return p4_size_in_bits(type, true);
}

static void write_type(Text *out, const P4Type *type) {
    static const char *const keywords[] = {[P4_TYPE_VOID] = "void",
                                           [P4_TYPE_BOOL] = "bool",
                                           [P4_TYPE_BIT] = "bit",
                                           [P4_TYPE_SIGNED] = "int",
                                           [P4_TYPE_VARBIT] = "varbit",
                                           [P4_TYPE_INTEGER] = "int",
                                           [P4_TYPE_STRING] = "string",
                                           [P4_TYPE_ERROR] = "error",
                                           [P4_TYPE_MATCH_KIND] = "match_kind",
                                           [P4_TYPE_STRUCT] = "struct",
                                           [P4_TYPE_TUPLE] = "tuple",
                                           [P4_TYPE_LIST] = "list",
                                           [P4_TYPE_SET] = "set",
                                           [P4_TYPE_TABLE] = "table",
                                           [P4_TYPE_TABLE_RESULT] = "apply_result",
                                           [P4_TYPE_ACTION_RUN] = "action_list",
                                           [P4_TYPE_CALLABLE] = "function",
                                           [P4_TYPE_ANY] = "_"};
    if (type->kind == P4_TYPE_STACK) {
        write_type(out, type->element);
        text_printf(out, "[%d]", type->size);
        return;
    }
    bool is_named = type->decl && p4_declares_type(type->decl);
    text_append(out, is_named ? type->decl->name : keywords[type->kind]);
    if (p4_is_fixed_width(type) || type->kind == P4_TYPE_VARBIT) {
        text_printf(out, "<%d>", type->size);
    } else if (type->kind == P4_TYPE_LIST || type->kind == P4_TYPE_SET) {
        text_append(out, "<");
        write_type(out, type->element);
        text_append(out, ">");
    } else if (type->arguments.count || type->kind == P4_TYPE_TUPLE) {
        text_append(out, "<");
        EACH (argument, type->arguments) {
            text_append(out, argument == type->arguments.at ? "" : ", ");
            write_type(out, *argument);
        }
        text_append(out, ">");
    }
}

const char *p4_type_name(Arena *arena, const P4Type *type) {
    Text name = {.arena = arena};
    write_type(&name, type);
    return text_string(&name);
}
