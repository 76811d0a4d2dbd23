// Where a value of one type can stand for another.
#include "p4lib/check/check.h"

static bool has_fields(const P4Type *type) {
    return type->kind == P4_TYPE_HEADER || type->kind == P4_TYPE_STRUCT ||
           type->kind == P4_TYPE_UNION;
}

// The type of the element at `index` of a list that makes a `type`, or NULL if there is none.
static const P4Type *part_type(const P4Type *type, size_t index) {
    if (has_fields(type))
        return index < type->fields.count ? type->fields.at[index].type : NULL;
    if (type->kind == P4_TYPE_TUPLE)
        return index < type->arguments.count ? type->arguments.at[index] : NULL;
    if (type->kind == P4_TYPE_LIST || (type->kind == P4_TYPE_STACK && index < (size_t)type->size))
        return type->element;
    return NULL;
}

static bool is_aggregate(const P4Type *type) {
    return has_fields(type) || type->kind == P4_TYPE_TUPLE || type->kind == P4_TYPE_LIST ||
           type->kind == P4_TYPE_STACK;
}

bool p4_is_optional(const P4Decl *parameter) {
    return parameter->value || p4_annotation(&parameter->annotations, "optional");
}

// Whether a parser or control has the parameters that a parser or control type asks for.
static bool implements(P4Parser *parser, const P4Type *block, const P4Type *type) {
    P4Decls given = block->decl->parameters, wanted = type->decl->parameters;
    for (size_t i = 0; i < MAX(given.count, wanted.count); i++) {
        if (i >= given.count || i >= wanted.count) {
            if (!p4_is_optional(i < given.count ? given.at[i] : wanted.at[i]))
                return false;
        } else if (given.at[i]->direction != wanted.at[i]->direction ||
                   !p4_same_type(p4_type_within(parser, block, given.at[i]->type),
                                 p4_type_within(parser, type, wanted.at[i]->type))) {
            return false;
        }
    }
    return true;
}

bool p4_converts(P4Parser *parser, const P4Type *from, const P4Type *to) {
    if (p4_same_type(from, to) || p4_same_type(p4_underlying(from), to))
        return true;
    if (from->kind == P4_TYPE_INTEGER && to->kind == P4_TYPE_NEW)
        return p4_converts(parser, from, to->element);
    if (from->kind == P4_TYPE_INTEGER || to->kind == P4_TYPE_INTEGER)
        return p4_is_number(p4_underlying(from)) && p4_is_number(to);
    if (from->kind == to->kind && (to->kind == P4_TYPE_PARSER || to->kind == P4_TYPE_CONTROL))
        return implements(parser, from, to);
    if (from->kind == P4_TYPE_STRUCT && !from->decl)
        return has_fields(to);
    if (from->kind != P4_TYPE_TUPLE || !is_aggregate(to))
        return false;
    for (size_t i = 0; i < from->arguments.count; i++)
        if (!part_type(to, i) || !p4_converts(parser, from->arguments.at[i], part_type(to, i)))
            return false;
    return true;
}

static bool ends_with_dots(const P4Expr *list) {
    return list->operands.count && LAST(list->operands)->kind == P4_EXPR_DOTS;
}

static void check_list(P4Parser *parser, P4Expr *list, const P4Type *type) {
    size_t count = list->operands.count - ends_with_dots(list);
    bool is_short = !ends_with_dots(list) && type->kind != P4_TYPE_LIST && part_type(type, count);
    if (is_short || (count && !part_type(type, count - 1)))
        P4_FAIL_AT(parser, list->range.first, "this list has too %s values for %s",
                   is_short ? "few" : "many", p4_type_name(parser->arena, type));
    for (size_t i = 0; i < count; i++)
        p4_check_value(parser, list->operands.at[i], part_type(type, i));
}

static void check_record(P4Parser *parser, P4Expr *record, const P4Type *type) {
    const char *type_name = p4_type_name(parser->arena, type);
    for (size_t i = 0; i < record->operands.count - ends_with_dots(record); i++) {
        P4Expr *value = record->operands.at[i];
        const P4Decl *field = p4_find_member(parser, type->decl, value->label);
        if (!field)
            P4_FAIL_AT(parser, value->range.first, "%s has no field '%s'", type_name, value->label);
        p4_check_value(parser, value, p4_type_within(parser, type, field->type));
    }
    if (!ends_with_dots(record) && record->operands.count != type->fields.count)
        P4_FAIL_AT(parser, record->range.first, "%s has %zu fields, not %zu", type_name,
                   type->fields.count, record->operands.count);
}

static _Noreturn void fail_mismatch(P4Parser *parser, const P4Expr *value, const P4Type *type) {
    const char *wanted = p4_type_name(parser->arena, type);
    const char *found = p4_type_name(parser->arena, value->type);
    if (p4_is_fixed_width(type) && p4_is_fixed_width(value->type))
        P4_FAIL_AT(parser, value->range.first, "expected %s, but this is %s; cast it with (%s)",
                   wanted, found, wanted);
    if (p4_block_of(value) && type->kind == value->type->kind)
        P4_FAIL_AT(parser, value->range.first, "the parameters of %s do not match those of %s",
                   found, wanted);
    P4_FAIL_AT(parser, value->range.first, "expected %s, but this is %s", wanted, found);
}

void p4_check_value(P4Parser *parser, P4Expr *value, const P4Type *type) {
    if (value->kind == P4_EXPR_LIST && is_aggregate(type))
        check_list(parser, value, type);
    else if (value->kind == P4_EXPR_RECORD && has_fields(type) && type->decl)
        check_record(parser, value, type);
    else if (!p4_converts(parser, value->type, type))
        fail_mismatch(parser, value, type);
    // These have no type of their own, so they take the one that they are used as.
    bool is_untyped = value->kind == P4_EXPR_LIST || value->kind == P4_EXPR_RECORD ||
                      value->kind == P4_EXPR_DOTS || value->kind == P4_EXPR_INVALID ||
                      value->kind == P4_EXPR_DONT_CARE;
    if (is_untyped && type->kind != P4_TYPE_ANY)
        value->type = type;
}

void p4_check_condition(P4Parser *parser, const P4Expr *condition) {
    if (!p4_same_type(condition->type, p4_plain_type(P4_TYPE_BOOL)))
        P4_FAIL_AT(parser, condition->range.first, "a condition must be bool, but this is %s",
                   p4_type_name(parser->arena, condition->type));
}

void p4_check_writable(P4Parser *parser, const P4Expr *target) {
    const P4Expr *root = target;
    while (root->kind == P4_EXPR_MEMBER || root->kind == P4_EXPR_INDEX ||
           root->kind == P4_EXPR_SLICE || root->kind == P4_EXPR_PLUS_SLICE)
        root = root->operands.at[0];
    if (root->kind != P4_EXPR_NAME)
        P4_FAIL_AT(parser, target->range.first, "this is a value, so it cannot be written to");
    const P4Decl *decl = root->decl;
    if (decl->kind != P4_DECL_VARIABLE && decl->direction != P4_OUT && decl->direction != P4_INOUT)
        P4_FAIL_AT(parser, target->range.first, "'%s' cannot be written to: it is not %s",
                   decl->name,
                   decl->kind == P4_DECL_PARAMETER ? "an out or inout parameter" : "a variable");
}

void p4_check_key(P4Parser *parser, P4Expr *key, const P4Type *subject) {
    const P4Type *type = key->type->kind == P4_TYPE_SET ? key->type->element : key->type;
    if (key->kind == P4_EXPR_DONT_CARE)
        key->type = subject;
    // Lists and value sets match several subjects at once, and a number matches whatever has bits.
    if (is_aggregate(type) || is_aggregate(subject) ||
        (type->kind == P4_TYPE_INTEGER && p4_type_bits(subject) >= 0))
        return;
    if (!p4_converts(parser, type, subject) && !p4_converts(parser, subject, type))
        P4_FAIL_AT(parser, key->range.first, "this is %s, but it is matched against %s",
                   p4_type_name(parser->arena, type), p4_type_name(parser->arena, subject));
}
