// Compile-time values. One that needs more than 127 bits is left unknown, never cut short.
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "p4lib/check/check.h"

enum { VALUE_BITS = 127 };

static P4Integer low_bits(int count) {
    return (P4Integer)(((Bits)1 << count) - 1);
}

// Brings the value into the type's range, as a cast does. False if the result is unknown.
static bool wrap(P4Integer *value, const P4Type *type) {
    type = p4_representation(type);
    if (!p4_is_fixed_width(type))
        return type->kind == P4_TYPE_INTEGER || type->kind == P4_TYPE_BOOL;
    if (type->size > VALUE_BITS)
        return *value >= 0 || type->kind == P4_TYPE_SIGNED;
    *value &= low_bits(type->size);
    if (type->kind == P4_TYPE_SIGNED && type->size && *value >> (type->size - 1))
        *value |= ~low_bits(type->size);
    return true;
}

static int base_of_prefix(const char *digits) {
    switch (digits[0] == '0' ? tolower(digits[1]) : 0) {
    case 'x':
        return 16;
    case 'd':
        return 10;
    case 'o':
        return 8;
    case 'b':
        return 2;
    default:
        return 0;
    }
}

// NUMBER: [WIDTH ("w" | "s")] ["0x" | "0d" | "0o" | "0b"] (DIGIT | "_")+
void p4_check_number(P4Parser *parser, P4Expr *number) {
    char *after_width;
    const char *digits = number->name;
    unsigned long long width = strtoull(digits, &after_width, 10);
    number->type = p4_plain_type(P4_TYPE_INTEGER);
    if ((*after_width == 'w' || *after_width == 's') && width <= INT_MAX) {
        P4TypeKind kind = *after_width == 'w' ? P4_TYPE_BIT : P4_TYPE_SIGNED;
        number->type = p4_new_type(parser, (P4Type){kind, .size = (int)width});
        digits = after_width + 1;
    }
    int base = base_of_prefix(digits);
    digits += base ? 2 : 0;
    base = base ? base : 10;
    bool is_valid = *digits, overflows = false;
    for (; is_valid && *digits; digits++) {
        if (*digits == '_')
            continue;
        int digit = isdigit(*digits) ? *digits - '0' : tolower(*digits) - 'a' + 10;
        is_valid = digit < base;
        overflows |= __builtin_mul_overflow(number->constant, base, &number->constant);
        overflows |= __builtin_add_overflow(number->constant, digit, &number->constant);
    }
    if (!is_valid)
        P4_FAIL_AT(parser, number->range.first, "'%s' is not a number", number->name);
    number->is_constant = !overflows && wrap(&number->constant, number->type);
}

static bool saturate(P4Integer *value, const P4Type *type) {
    if (!p4_is_fixed_width(type) || !type->size || type->size > VALUE_BITS)
        return false;
    bool is_signed = type->kind == P4_TYPE_SIGNED;
    P4Integer most = low_bits(type->size - is_signed), least = is_signed ? -most - 1 : 0;
    *value = MAX(least, MIN(most, *value));
    return true;
}

static bool shift_left(P4Integer value, P4Integer count, P4Integer *result) {
    return count >= 0 && count < VALUE_BITS &&
           !__builtin_mul_overflow(value, (P4Integer)1 << count, result);
}

static bool fold_arithmetic(const P4Expr *expr, P4Integer a, P4Integer b, P4Integer *result) {
    switch (expr->op) {
    case P4_OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case P4_OP_ADD:
        return !__builtin_add_overflow(a, b, result);
    case P4_OP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case P4_OP_ADD_SATURATING:
        return !__builtin_add_overflow(a, b, result) && saturate(result, expr->type);
    case P4_OP_SUBTRACT_SATURATING:
        return !__builtin_sub_overflow(a, b, result) && saturate(result, expr->type);
    case P4_OP_DIVIDE:
    case P4_OP_MODULO:
        if (b > 0)
            *result = expr->op == P4_OP_DIVIDE ? a / b : a % b;
        return b > 0;
    case P4_OP_BIT_AND:
        *result = a & b;
        return true;
    case P4_OP_BIT_XOR:
        *result = a ^ b;
        return true;
    case P4_OP_BIT_OR:
        *result = a | b;
        return true;
    default:
        return false;
    }
}

static bool compare(P4Operator op, P4Integer a, P4Integer b) {
    switch (op) {
    case P4_OP_LESS:
        return a < b;
    case P4_OP_LESS_EQUAL:
        return a <= b;
    case P4_OP_GREATER:
        return a > b;
    case P4_OP_GREATER_EQUAL:
        return a >= b;
    case P4_OP_EQUAL:
        return a == b;
    case P4_OP_NOT_EQUAL:
        return a != b;
    case P4_OP_AND:
        return a && b;
    default:
        return a || b;
    }
}

static bool fold_binary(const P4Expr *expr, P4Integer *result) {
    const P4Expr *left = expr->operands.at[0], *right = expr->operands.at[1];
    P4Integer a = left->constant, b = right->constant;
    if (expr->op == P4_OP_SHIFT_LEFT)
        return shift_left(a, b, result);
    if (expr->op == P4_OP_SHIFT_RIGHT) {
        *result = a >> MAX(0, MIN(b, VALUE_BITS));
        return b >= 0;
    }
    if (expr->op == P4_OP_CONCATENATE) {
        int width = p4_representation(right->type)->size;
        return shift_left(a, width, &a) && !__builtin_add_overflow(a, b & low_bits(width), result);
    }
    // An `int` takes the width of the other operand first.
    if (!wrap(&a, right->type) || !wrap(&b, left->type))
        return false;
    if (expr->type->kind != P4_TYPE_BOOL)
        return fold_arithmetic(expr, a, b, result);
    *result = compare(expr->op, a, b);
    return true;
}

static bool fold_operation(const P4Expr *expr, P4Integer *result) {
    P4Expr *const *operands = expr->operands.at;
    EACH (operand, expr->operands)
        if (!(*operand)->is_constant)
            return false;
    *result = operands[0]->constant;
    switch (expr->kind) {
    case P4_EXPR_BINARY:
        return fold_binary(expr, result);
    case P4_EXPR_UNARY:
        if (expr->op == P4_OP_NOT || expr->op == P4_OP_COMPLEMENT)
            *result = expr->op == P4_OP_NOT ? !*result : ~*result;
        return expr->op != P4_OP_NEGATE || !__builtin_sub_overflow(0, *result, result);
    case P4_EXPR_CONDITIONAL:
        *result = operands[*result ? 1 : 2]->constant;
        return true;
    case P4_EXPR_SLICE:
    case P4_EXPR_PLUS_SLICE: {
        P4Integer low = operands[expr->kind == P4_EXPR_SLICE ? 2 : 1]->constant;
        *result >>= MAX(0, MIN(low, VALUE_BITS));
        return low >= 0;
    }
    default:
        return expr->kind == P4_EXPR_CAST;
    }
}

static const P4Expr *definition_of(const P4Expr *expr);

// The part of a constant list or record that a MEMBER or INDEX picks, or NULL.
static const P4Expr *picked_part(const P4Expr *expr) {
    const P4Type *type = expr->operands.at[0]->type;
    const P4Expr *whole = definition_of(expr->operands.at[0]);
    if (!whole || (whole->kind != P4_EXPR_LIST && whole->kind != P4_EXPR_RECORD))
        return NULL;
    for (size_t i = 0; i < whole->operands.count; i++) {
        const P4Expr *part = whole->operands.at[i];
        const char *name =
            part->label || i >= type->fields.count ? part->label : type->fields.at[i].name;
        if (expr->kind == P4_EXPR_MEMBER ? name == expr->name
                                         : expr->operands.at[1]->is_constant &&
                                               expr->operands.at[1]->constant == (P4Integer)i)
            return part;
    }
    return NULL;
}

// Follows constants' names and their parts to the expression that gives the value, or to NULL.
static const P4Expr *definition_of(const P4Expr *expr) {
    while (expr && !expr->is_constant) {
        if (expr->kind == P4_EXPR_NAME || expr->kind == P4_EXPR_TYPE_MEMBER) {
            P4DeclKind kind = expr->decl->kind;
            expr = kind == P4_DECL_CONSTANT || kind == P4_DECL_MEMBER ? expr->decl->value : NULL;
        } else if (expr->kind == P4_EXPR_MEMBER || expr->kind == P4_EXPR_INDEX) {
            expr = picked_part(expr);
        } else if (expr->kind == P4_EXPR_CAST && expr->type->fields.count) {
            expr = expr->operands.at[0];
        } else {
            break;
        }
    }
    return expr;
}

void p4_fold(P4Expr *expr) {
    if (expr->is_constant)
        return;
    P4Integer value = 0;
    bool is_known;
    const P4Expr *definition = definition_of(expr);
    if (expr->kind == P4_EXPR_MEMBER && expr->operands.at[0]->type->kind == P4_TYPE_STACK) {
        is_known = string_equal(expr->name, "size");
        value = expr->operands.at[0]->type->size;
    } else if (definition != expr) {
        is_known = definition && definition->is_constant;
        value = is_known ? definition->constant : 0;
    } else {
        is_known = expr->operands.count && fold_operation(expr, &value);
    }
    expr->is_constant = is_known && wrap(&value, expr->type);
    expr->constant = value;
}

bool p4_constant(const P4Expr *expr, int64_t *value) {
    if (!expr->is_constant || expr->constant < INT64_MIN || expr->constant > INT64_MAX)
        return false;
    *value = (int64_t)expr->constant;
    return true;
}

int p4_require_size(P4Parser *parser, const P4Expr *expr, const char *what) {
    if (!expr->is_constant || expr->type->kind == P4_TYPE_BOOL)
        P4_FAIL_AT(parser, expr->range.first, "%s must be a number known at compile time", what);
    if (expr->constant < 0 || expr->constant > INT_MAX)
        P4_FAIL_AT(parser, expr->range.first, "%s must be from 0 to %d", what, INT_MAX);
    return (int)expr->constant;
}
