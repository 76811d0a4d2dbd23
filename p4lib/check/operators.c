// The types of operations: everything with operands but members and calls.
#include <limits.h>

#include "p4lib/check/check.h"

static const P4Type *number_type(P4Parser *parser, const P4Expr *operand) {
    const P4Type *type = p4_underlying(operand->type);
    if (!p4_is_number(type))
        P4_FAIL_AT(parser, operand->range.first, "expected a number, but this is %s",
                   p4_type_name(parser->arena, type));
    return type;
}

// The type that both operands convert to.
static const P4Type *common_type(P4Parser *parser, P4Expr *left, P4Expr *right) {
    const P4Type *a = left->type, *b = right->type;
    if (p4_same_type(a, b))
        return a->kind == P4_TYPE_ANY ? b : a;
    a = p4_underlying(a);
    b = p4_underlying(b);
    if (a->kind != P4_TYPE_INTEGER && p4_converts(parser, b, a))
        return a;
    if (p4_converts(parser, a, b))
        return b;
    P4_FAIL_AT(parser, right->range.first, "the operands differ in type: %s and %s",
               p4_type_name(parser->arena, left->type), p4_type_name(parser->arena, right->type));
}

static const P4Type *bits_type(P4Parser *parser, P4TypeKind kind, int64_t size) {
    if (size > INT_MAX)
        P4_FAIL_AT(parser, parser->next - 1, "this value is too wide");
    return p4_new_type(parser, (P4Type){.kind = kind, .size = (int)size});
}

static const P4Type *concatenation_type(P4Parser *parser, const P4Expr *left, const P4Expr *right) {
    if (left->type->kind == P4_TYPE_STRING && right->type->kind == P4_TYPE_STRING)
        return left->type;
    const P4Type *high = number_type(parser, left), *low = number_type(parser, right);
    if (high->kind == P4_TYPE_ANY || low->kind == P4_TYPE_ANY)
        return p4_plain_type(P4_TYPE_ANY);
    if (!p4_is_fixed_width(high) || !p4_is_fixed_width(low))
        P4_FAIL_AT(parser, left->range.first, "both operands of '++' need a width, as in 8w1");
    return bits_type(parser, high->kind, (int64_t)high->size + low->size);
}

const P4Type *p4_binary_type(P4Parser *parser, P4Operator op, P4Expr *left, P4Expr *right) {
    const P4Type *boolean = p4_plain_type(P4_TYPE_BOOL);
    switch (op) {
    case P4_OP_AND:
    case P4_OP_OR:
        p4_check_condition(parser, left);
        p4_check_condition(parser, right);
        return boolean;
    case P4_OP_EQUAL:
    case P4_OP_NOT_EQUAL:
        common_type(parser, left, right);
        return boolean;
    case P4_OP_MASK:
    case P4_OP_RANGE:
        return p4_new_type(parser,
                           (P4Type){P4_TYPE_SET, .element = common_type(parser, left, right)});
    case P4_OP_CONCATENATE:
        return concatenation_type(parser, left, right);
    case P4_OP_SHIFT_LEFT:
    case P4_OP_SHIFT_RIGHT:
        number_type(parser, right);
        return number_type(parser, left);
    default:
        number_type(parser, left);
        number_type(parser, right);
        if ((op == P4_OP_DIVIDE || op == P4_OP_MODULO) && right->is_constant && !right->constant)
            P4_FAIL_AT(parser, right->range.first, "division by zero");
        const P4Type *type = p4_underlying(common_type(parser, left, right));
        return op >= P4_OP_LESS && op <= P4_OP_GREATER_EQUAL ? boolean : type;
    }
}

static const P4Type *index_type(P4Parser *parser, const P4Expr *whole, const P4Expr *index) {
    const P4Type *type = whole->type;
    number_type(parser, index);
    if (type->kind == P4_TYPE_ANY)
        return type;
    bool is_tuple = type->kind == P4_TYPE_TUPLE;
    if (!is_tuple && type->kind != P4_TYPE_STACK)
        P4_FAIL_AT(parser, index->range.first, "%s cannot be indexed%s",
                   p4_type_name(parser->arena, type),
                   p4_is_fixed_width(type) ? "; a slice is written [high:low]" : "");
    if (!is_tuple && (!index->is_constant || !type->size))
        return type->element;
    int position = p4_require_size(parser, index, "an index");
    if (position >= (is_tuple ? (int)type->arguments.count : type->size))
        P4_FAIL_AT(parser, index->range.first, "%s has no element %d",
                   p4_type_name(parser->arena, type), position);
    return is_tuple ? type->arguments.at[position] : type->element;
}

static const P4Type *slice_type(P4Parser *parser, const P4Expr *slice) {
    P4Expr *const *operands = slice->operands.at;
    const P4Type *whole = number_type(parser, operands[0]);
    number_type(parser, operands[1]);
    if (slice->kind == P4_EXPR_PLUS_SLICE)
        return bits_type(parser, P4_TYPE_BIT,
                         p4_require_size(parser, operands[2], "a slice's width"));
    int high = p4_require_size(parser, operands[1], "a slice's bound");
    int low = p4_require_size(parser, operands[2], "a slice's bound");
    if (high < low)
        P4_FAIL_AT(parser, operands[1]->range.first, "a slice is written [high:low]");
    if (p4_is_fixed_width(whole) && high >= whole->size)
        P4_FAIL_AT(parser, operands[1]->range.first, "%s has no bit %d",
                   p4_type_name(parser->arena, whole), high);
    return bits_type(parser, P4_TYPE_BIT, (int64_t)high - low + 1);
}

static const P4Type *literal_type(P4Parser *parser, const P4Expr *literal) {
    P4Type shape = {.kind = literal->kind == P4_EXPR_LIST ? P4_TYPE_TUPLE : P4_TYPE_STRUCT};
    EACH (entry, literal->operands) {
        const P4Expr *part = *entry;
        if (part->label)
            PUSH(parser->arena, &shape.fields, (P4Field){part->label, part->type, NULL});
        else if (part->kind != P4_EXPR_DOTS)
            PUSH(parser->arena, &shape.arguments, (P4Type *)part->type);
    }
    return p4_new_type(parser, shape);
}

static const P4Type *operation_type(P4Parser *parser, const P4Expr *expr) {
    P4Expr *const *operands = expr->operands.at;
    switch (expr->kind) {
    case P4_EXPR_UNARY:
        if (expr->op != P4_OP_NOT)
            return number_type(parser, operands[0]);
        p4_check_condition(parser, operands[0]);
        return p4_plain_type(P4_TYPE_BOOL);
    case P4_EXPR_BINARY:
        return p4_binary_type(parser, expr->op, operands[0], operands[1]);
    case P4_EXPR_CONDITIONAL:
        p4_check_condition(parser, operands[0]);
        return common_type(parser, operands[1], operands[2]);
    case P4_EXPR_INDEX:
        return index_type(parser, operands[0], operands[1]);
    case P4_EXPR_SLICE:
    case P4_EXPR_PLUS_SLICE:
        return slice_type(parser, expr);
    default:
        return literal_type(parser, expr);
    }
}

void p4_check_operation(P4Parser *parser, P4Expr *expr) {
    expr->type = operation_type(parser, expr);
}
