// Expressions. Types come from the operands, as those in the tree may be type parameters.
#include <ctype.h>

#include "p4lib/interpret/lower/lower.h"

bool expr_has_call(const P4Expr *expr) {
    if (expr->kind == P4_EXPR_CALL && expr->decl)
        return true;
    EACH (operand, expr->operands)
        if (expr_has_call(*operand))
            return true;
    return false;
}

int lower_member_number(Lowering *lowering, const P4Decl *member) {
    int number = 0;
    if (member->type->kind == P4_TYPE_ERROR)
        while (lowering->code->errors.at[number] != member->name)
            number++;
    else
        while (member->parent->members.at[number] != member)
            number++;
    return number;
}

// A literal that is too long for the front end, which has checked its form.
static Operand long_literal(Lowering *lowering, const P4Expr *literal) {
    const char *digits = literal->name + strspn(literal->name, "0123456789");
    digits = *digits == 'w' || *digits == 's' ? digits + 1 : literal->name;
    int prefix = digits[0] == '0' ? tolower(digits[1]) : 0;
    int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    int bits = type_width(literal->type);
    Operand value = lower_temporary(lowering, type_of_bits(lowering, bits + WORD_BITS));
    Word *words = &lowering->code->image.at[value.at];
    for (digits += isalpha(prefix) ? 2 : 0; *digits; digits++) {
        Bits carry = isdigit(*digits) ? *digits - '0' : tolower(*digits) - 'a' + 10;
        for (int i = 0; *digits != '_' && i <= words_for(bits); i++, carry >>= WORD_BITS)
            words[i] = carry += (Bits)words[i] * base;
        if (literal->type->kind == P4_TYPE_INTEGER && words[words_for(bits)])
            lower_lacks(lowering, "literals of more than %d bits that have no width", bits);
    }
    value.is_constant = true;
    return lower_convert(lowering, value, literal->type);
}

static Operand element(Lowering *lowering, Operand stack, Operand index) {
    const P4Type *word = type_of_bits(lowering, WORD_BITS);
    Operand first = operand_part(lowering, stack, 0), offset = lower_temporary(lowering, word);
    index = lower_convert(lowering, index, word);
    lower_emit(lowering, (Instruction){OP_INDEX, offset.at, index.at, stack.offset_at,
                                       .count = stack.type->size,
                                       .stride = type_words(lowering, first.type)});
    return (Operand){first.type, first.at, .offset_at = offset.at};
}

static Operand stack_member(Lowering *lowering, Operand stack, const char *name) {
    Operand index = lower_read(lowering, operand_head(lowering, stack));
    Operand size = lower_number(lowering, index.type, stack.type->size);
    if (string_starts_with(name, "last"))
        index =
            lower_operation(lowering, P4_OP_SUBTRACT, index, lower_number(lowering, index.type, 1));
    if (!string_equal(name, "next") && !string_equal(name, "last"))
        return string_equal(name, "size") ? size : index;
    int within = lower_mark(lowering);
    lower_jump_if(lowering, lower_operation(lowering, P4_OP_LESS, index, size), true, within,
                  false);
    lower_reject(lowering, "StackOutOfBounds");
    lower_place_mark(lowering, within);
    return element(lowering, stack, index);
}

static Operand negation(Lowering *lowering, Operand truth) {
    return lower_operation(lowering, P4_OP_EQUAL, truth, lower_number(lowering, truth.type, 0));
}

static Operand member(Lowering *lowering, const P4Expr *expr) {
    Operand whole = lower_place(lowering, expr->operands.at[0]);
    if (whole.type->kind == P4_TYPE_STACK)
        return stack_member(lowering, whole, expr->name);
    if (whole.type->kind != P4_TYPE_TABLE_RESULT)
        return operand_field(lowering, whole, expr->name);
    Operand part = {expr->type, .at = whole.at + string_equal(expr->name, "action_run")};
    return string_equal(expr->name, "miss") ? negation(lowering, part) : part;
}

static Operand indexed(Lowering *lowering, const P4Expr *expr) {
    Operand whole = lower_place(lowering, expr->operands.at[0]);
    const P4Expr *index = expr->operands.at[1];
    if (index->is_constant && index->constant < (P4Integer)type_part_count(whole.type))
        return operand_part(lowering, whole, index->constant);
    if (whole.type->kind != P4_TYPE_STACK)
        lower_lacks(lowering, "indices into %s", p4_type_name(lowering->scratch, whole.type));
    return element(lowering, whole, lower_value(lowering, index, NULL));
}

static Operand slice(Lowering *lowering, const P4Expr *expr) {
    Operand whole = lower_place(lowering, expr->operands.at[0]);
    const P4Expr *low = expr->operands.at[expr->kind == P4_EXPR_SLICE ? 2 : 1];
    int bits = type_width(whole.type);
    if (!low->is_constant || low->constant < 0 || low->constant + expr->type->size > bits)
        lower_lacks(lowering, "slices that move or reach past their value");
    return (Operand){expr->type,
                     whole.at,
                     whole.offset_at,
                     whole.is_constant,
                     .low = whole.low + (int)low->constant,
                     .whole_bits = whole.whole_bits ? whole.whole_bits : bits,
                     .valid_at = whole.valid_at};
}

Operand lower_place(Lowering *lowering, const P4Expr *expr) {
    lowering->token = expr->range.first;
    if (expr->is_constant)
        return lower_value(lowering, expr, NULL);
    switch (expr->kind) {
    case P4_EXPR_NAME:
        return lower_name(lowering, expr->decl);
    case P4_EXPR_MEMBER:
        return member(lowering, expr);
    case P4_EXPR_INDEX:
        return indexed(lowering, expr);
    case P4_EXPR_SLICE:
    case P4_EXPR_PLUS_SLICE:
        return slice(lowering, expr);
    default:
        return lower_value(lowering, expr, NULL);
    }
}

static Operand unary(Lowering *lowering, const P4Expr *expr) {
    Operand value = lower_value(lowering, expr->operands.at[0], NULL);
    if (expr->op == P4_OP_NOT)
        return negation(lowering, value);
    if (expr->op == P4_OP_COMPLEMENT)
        return lower_operation(lowering, P4_OP_BIT_XOR, value,
                               lower_number(lowering, value.type, -1));
    return lower_operation(lowering, expr->op == P4_OP_NEGATE ? P4_OP_SUBTRACT : P4_OP_ADD,
                           lower_number(lowering, value.type, 0), value);
}

// Whether it takes its type from what it is used with.
static bool is_untyped(const P4Expr *expr) {
    return expr->kind == P4_EXPR_LIST || expr->kind == P4_EXPR_RECORD ||
           expr->kind == P4_EXPR_INVALID || expr->type->kind == P4_TYPE_INTEGER;
}

static Operand binary(Lowering *lowering, const P4Expr *expr) {
    const P4Expr *first = expr->operands.at[0], *second = expr->operands.at[1];
    bool is_shift = expr->op == P4_OP_SHIFT_LEFT || expr->op == P4_OP_SHIFT_RIGHT;
    bool follows = !is_shift && is_untyped(first) && !is_untyped(second);
    Operand left =
        lower_value(lowering, first, follows ? lower_type(lowering, second->type) : NULL);
    if (expr_has_call(second))
        left = lower_snapshot(lowering, left);
    const P4Type *type = is_shift ? type_of_bits(lowering, WORD_BITS) : left.type;
    Operand right = lower_value(lowering, second, is_untyped(second) ? type : NULL);
    return lower_operation(lowering, expr->op, left, right);
}

void lower_condition(Lowering *lowering, const P4Expr *expr, bool when, int mark) {
    P4Expr *const *operands = expr->operands.at;
    if (expr->kind == P4_EXPR_UNARY && expr->op == P4_OP_NOT) {
        lower_condition(lowering, operands[0], !when, mark);
    } else if (expr->kind == P4_EXPR_BINARY && (expr->op == P4_OP_AND || expr->op == P4_OP_OR)) {
        bool decisive = expr->op == P4_OP_OR;
        int after = lower_mark(lowering);
        lower_condition(lowering, operands[0], decisive, when == decisive ? mark : after);
        lower_condition(lowering, operands[1], when, mark);
        lower_place_mark(lowering, after);
    } else {
        lower_jump_if(lowering, lower_value(lowering, expr, NULL), when, mark, true);
    }
}

// A `?:`, or with no `arms` the truth of the condition.
static Operand choose(Lowering *lowering, const P4Expr *condition, P4Expr *const *arms,
                      const P4Type *type) {
    Operand result = lower_temporary(lowering, type);
    int marks[] = {lower_mark(lowering), lower_mark(lowering)};
    lower_condition(lowering, condition, false, marks[0]);
    for (int i = 0; i < 2; i++) {
        lower_store(lowering, result,
                    arms ? lower_value(lowering, arms[i], type) : lower_number(lowering, type, !i));
        if (!i)
            lower_jump(lowering, marks[1]);
        lower_place_mark(lowering, marks[i]);
    }
    return result;
}

// The type of a list that nothing gives one.
static const P4Type *type_from_parts(Lowering *lowering, const P4Expr *list, const Operand *parts) {
    P4Type *type = NEW(lowering->arena, P4Type);
    type->kind = list->kind == P4_EXPR_LIST ? P4_TYPE_TUPLE : P4_TYPE_STRUCT;
    for (size_t i = 0; i < list->operands.count; i++)
        if (list->kind == P4_EXPR_LIST)
            PUSH(lowering->arena, &type->arguments, (P4Type *)parts[i].type);
        else
            PUSH(lowering->arena, &type->fields,
                 (P4Field){list->operands.at[i]->label, parts[i].type, NULL});
    return type;
}

static Operand braces(Lowering *lowering, const P4Expr *list, const P4Type *type) {
    if (!type && list->type->decl)
        type = lower_type(lowering, list->type);
    if (type && type->kind == P4_TYPE_LIST)
        type = NULL;
    size_t count = type ? type_part_count(type) : list->operands.count;
    Operand *parts = NEW_ARRAY(lowering->scratch, Operand, count);
    bool has_call = expr_has_call(list);
    for (size_t i = 0; i < MIN(count, list->operands.count); i++) {
        const P4Expr *part = list->operands.at[i];
        size_t index = i;
        if (type && part->kind == P4_EXPR_DOTS)
            break;
        for (size_t j = 0; type && part->label && j < type->fields.count; j++)
            index = type->fields.at[j].name == part->label ? j : index;
        parts[index] =
            lower_value(lowering, part,
                        type ? operand_part(lowering, (Operand){.type = type}, index).type : NULL);
        if (has_call)
            parts[index] = lower_snapshot(lowering, parts[index]);
    }
    return lower_combine(lowering, type ? type : type_from_parts(lowering, list, parts), parts);
}

static Operand compute(Lowering *lowering, const P4Expr *expr, const P4Type *type) {
    P4Expr *const *operands = expr->operands.at;
    switch (expr->kind) {
    case P4_EXPR_NUMBER:
        return long_literal(lowering, expr);
    case P4_EXPR_TYPE_MEMBER:
        return lower_name(lowering, expr->decl);
    case P4_EXPR_UNARY:
        return unary(lowering, expr);
    case P4_EXPR_BINARY:
        return expr->op == P4_OP_AND || expr->op == P4_OP_OR
                   ? choose(lowering, expr, NULL, expr->type)
                   : binary(lowering, expr);
    case P4_EXPR_CONDITIONAL:
        if (operands[0]->is_constant)
            return lower_value(lowering, operands[operands[0]->constant ? 1 : 2], type);
        return choose(lowering, operands[0], operands + 1,
                      type && is_untyped(expr) ? type : lower_type(lowering, expr->type));
    case P4_EXPR_CAST:
        return lower_value(lowering, operands[0], lower_type(lowering, expr->type));
    case P4_EXPR_LIST:
    case P4_EXPR_RECORD:
        return braces(lowering, expr, type);
    case P4_EXPR_CALL:
        return lower_call(lowering, expr);
    case P4_EXPR_CONSTRUCT:
        return (Operand){expr->type, .object = lower_construct(lowering, expr, expr->decl->name)};
    case P4_EXPR_THIS:
        lower_lacks(lowering, "'this'");
    case P4_EXPR_STRING:
    case P4_EXPR_DONT_CARE:
    case P4_EXPR_DOTS:
    case P4_EXPR_INVALID: {
        Operand zero = lower_temporary(lowering, type ? type : lower_type(lowering, expr->type));
        zero.is_constant = true;
        return zero;
    }
    default:
        return lower_read(lowering, lower_place(lowering, expr));
    }
}

Operand lower_value(Lowering *lowering, const P4Expr *expr, const P4Type *type) {
    lowering->token = expr->range.first;
    if (type && type->kind == P4_TYPE_ANY)
        type = NULL;
    if (expr->is_constant)
        return lower_number(lowering, type ? type : expr->type, expr->constant);
    return lower_convert(lowering, compute(lowering, expr, type), type);
}
