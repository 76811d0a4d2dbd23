// The methods of headers, unions and stacks.
#include "p4lib/interpret/lower/lower.h"

static Operand is_valid(Lowering *lowering, Operand header) {
    if (header.type->kind == P4_TYPE_HEADER)
        return lower_read(lowering, operand_head(lowering, header));
    Operand any = lower_number(lowering, type_of_bits(lowering, 1), false);
    for (size_t i = 0; i < type_part_count(header.type); i++)
        any = lower_operation(lowering, P4_OP_BIT_OR, any,
                              is_valid(lowering, operand_part(lowering, header, i)));
    return any;
}

static void change_length(Lowering *lowering, P4Operator op, Operand header) {
    Operand length = {type_of_bits(lowering, 32), .at = LENGTH_AT};
    int bits = p4_type_bits(header.type);
    EACH (field, header.type->fields)
        bits -= field->type->kind == P4_TYPE_VARBIT ? field->type->size : 0;
    Operand bytes = lower_number(lowering, length.type, bits / 8);
    lower_store(lowering, length, lower_operation(lowering, op, length, bytes));
}

// As in BMv2, a header that becomes valid is zeroed, and one that becomes invalid is not.
void lower_set_validity(Lowering *lowering, Operand header, bool becomes_valid) {
    if (header.type->kind != P4_TYPE_HEADER) {
        for (size_t i = 0; i < type_part_count(header.type); i++)
            lower_set_validity(lowering, operand_part(lowering, header, i), false);
        return;
    }
    int done = lower_mark(lowering);
    lower_jump_if(lowering, is_valid(lowering, header), becomes_valid, done, false);
    change_length(lowering, becomes_valid ? P4_OP_ADD : P4_OP_SUBTRACT, header);
    if (becomes_valid) {
        const Operand *zeros = NEW_ARRAY(lowering->scratch, Operand, header.type->fields.count);
        lower_store(lowering, header, lower_combine(lowering, header.type, zeros));
    } else {
        lower_clear(lowering, operand_head(lowering, header));
    }
    lower_place_mark(lowering, done);
}

static void shift_stack(Lowering *lowering, Operand stack, const P4Expr *amount, bool is_push) {
    int size = stack.type->size;
    const P4Type *wide = type_of_bits(lowering, 32);
    Word asked = *operand_words(lowering, lower_value(lowering, amount, wide));
    int count = (int)MIN(asked, (Word)size);
    for (int step = 0; step < size; step++) {
        int to = is_push ? size - 1 - step : step, from = is_push ? to - count : to + count;
        Operand element = operand_part(lowering, stack, to);
        if (from >= 0 && from < size)
            lower_store(lowering, element,
                        lower_read(lowering, operand_part(lowering, stack, from)));
        else
            lower_clear(lowering, element);
    }
    // Saturating at 0 in the distance from the end that the index moves towards.
    Operand head = operand_head(lowering, stack), next = lower_read(lowering, head);
    Operand end = lower_number(lowering, wide, size);
    next = is_push ? lower_operation(lowering, P4_OP_SUBTRACT, end, next) : next;
    next = lower_operation(lowering, P4_OP_SUBTRACT_SATURATING, next,
                           lower_number(lowering, wide, count));
    lower_store(lowering, head,
                is_push ? lower_operation(lowering, P4_OP_SUBTRACT, end, next) : next);
    lower_written(lowering, stack);
}

Operand lower_builtin(Lowering *lowering, const P4Expr *call) {
    const char *name = call->operands.at[0]->name;
    if (strstr(name, "SizeIn"))
        lower_lacks(lowering, "%s() of a type parameter", name);
    Operand owner = lower_place(lowering, call->operands.at[0]->operands.at[0]);
    if (string_equal(name, "isValid"))
        return lower_convert(lowering, is_valid(lowering, owner), call->type);
    if (string_starts_with(name, "set")) {
        lower_set_validity(lowering, owner, string_equal(name, "setValid"));
        lower_written(lowering,
                      owner.type->kind == P4_TYPE_HEADER ? operand_head(lowering, owner) : owner);
    } else {
        shift_stack(lowering, owner, call->operands.at[1], string_equal(name, "push_front"));
    }
    return (Operand){.type = call->type};
}
