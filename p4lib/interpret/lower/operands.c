// Reading, writing, converting and computing. Work on constants is done at once.
#include "p4lib/interpret/lower/lower.h"

static const P4Type boolean = {.kind = P4_TYPE_BOOL};

static void compute(Lowering *lowering, Instruction instruction, bool is_constant) {
    if (is_constant)
        vm_compute(lowering->code->image.at, &instruction);
    else
        lower_emit(lowering, instruction);
}

static void move_bits(Lowering *lowering, Operand to, int to_low, Operand from, int from_low,
                      int count) {
    compute(lowering,
            (Instruction){OP_MOVE, to.at, from.at, .count = count, .to_low = to_low,
                          .from_low = from_low},
            to.is_constant);
}

static void copy(Lowering *lowering, Operand to, Operand from) {
    Opcode opcode = to.offset_at ? OP_STORE : from.offset_at ? OP_LOAD : OP_COPY;
    compute(lowering,
            (Instruction){opcode, to.at, from.at, to.offset_at | from.offset_at,
                          .count = type_words(lowering, to.type)},
            to.is_constant);
}

static Operand result_of(Lowering *lowering, const P4Type *type, bool is_constant) {
    Operand result = lower_temporary(lowering, type);
    result.is_constant = is_constant;
    return result;
}

static Operand whole_of(Lowering *lowering, Operand slice) {
    slice.type = type_of_bits(lowering, slice.whole_bits);
    slice.whole_bits = slice.low = 0;
    return slice;
}

Operand lower_read(Lowering *lowering, Operand place) {
    if (!place.whole_bits && !place.offset_at)
        return place;
    Operand value = result_of(lowering, place.type, place.is_constant && !place.offset_at);
    if (place.whole_bits)
        move_bits(lowering, value, 0, lower_read(lowering, whole_of(lowering, place)), place.low,
                  type_width(place.type));
    else
        copy(lowering, value, place);
    value.valid_at = place.valid_at;
    return value;
}

Operand lower_snapshot(Lowering *lowering, Operand value) {
    if (value.is_constant || value.object)
        return value;
    Operand snapshot = lower_temporary(lowering, value.type);
    copy(lowering, snapshot, value);
    return snapshot;
}

static Operand resize(Lowering *lowering, Operand value, const P4Type *type) {
    int from = type_width(value.type), to = type_width(type);
    bool extends_sign = type_is_signed(value.type) && to > from;
    if (!extends_sign && to >= from && words_for(to) == words_for(from)) {
        value.type = type;
        return value;
    }
    Operand result = result_of(lowering, type, value.is_constant);
    move_bits(lowering, result, extends_sign ? to - from : 0, value, 0, MIN(from, to));
    if (!extends_sign)
        return result;
    Operand count = lower_number(lowering, type_of_bits(lowering, 32), to - from);
    Operand extended = result_of(lowering, type, value.is_constant);
    compute(lowering,
            (Instruction){OP_OPERATE, extended.at, result.at, count.at,
                          .operation = {P4_OP_SHIFT_RIGHT, to, 32, true}},
            value.is_constant);
    return extended;
}

Operand lower_combine(Lowering *lowering, const P4Type *type, const Operand *parts) {
    Operand whole = result_of(lowering, type, true);
    for (size_t i = 0; i < type_part_count(type); i++)
        whole.is_constant &= !parts[i].type || parts[i].is_constant;
    if (type->kind == P4_TYPE_HEADER)
        lowering->code->image.at[whole.at] = true;
    for (size_t i = 0; i < type_part_count(type); i++) {
        Operand part = operand_part(lowering, whole, i);
        if (parts[i].type)
            copy(lowering, part, lower_convert(lowering, parts[i], part.type));
    }
    return whole;
}

Operand lower_convert(Lowering *lowering, Operand value, const P4Type *type) {
    if (!type || type == value.type || value.object || type->kind == P4_TYPE_ANY ||
        type->kind == P4_TYPE_EXTERN)
        return value;
    if (type_width(type) >= 0 && type_width(value.type) >= 0)
        return resize(lowering, value, type);
    size_t count = type_part_count(type);
    bool is_same = type->kind == value.type->kind && type->decl == value.type->decl &&
                   (type->decl || !count || type->kind == P4_TYPE_STACK);
    if (is_same && type_words(lowering, type) == type_words(lowering, value.type)) {
        value.type = type;
        return value;
    }
    if (count != type_part_count(value.type) || type_width(type) != type_width(value.type))
        lower_lacks(lowering, "casts from %s to %s", p4_type_name(lowering->scratch, value.type),
                    p4_type_name(lowering->scratch, type));
    Operand *parts = NEW_ARRAY(lowering->scratch, Operand, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = type->fields.count && value.type->fields.count
                       ? operand_field(lowering, value, type->fields.at[i].name)
                       : operand_part(lowering, value, i);
    return lower_combine(lowering, type, parts);
}

static Operand union_of(Operand member) {
    return (Operand){member.union_type, member.union_at, .offset_at = member.offset_at};
}

void lower_store(Lowering *lowering, Operand place, Operand value) {
    value = lower_convert(lowering, value, place.type);
    if (place.whole_bits) {
        Operand whole = whole_of(lowering, place), changed = lower_read(lowering, whole);
        if (value.at == changed.at)
            value = lower_snapshot(lowering, value);
        move_bits(lowering, changed, place.low, value, 0, type_width(place.type));
        if (place.offset_at)
            copy(lowering, whole, changed);
        return;
    }
    copy(lowering, place, value);
    for (size_t i = 0; place.union_type && i < place.union_type->fields.count; i++) {
        Operand sibling = operand_part(lowering, union_of(place), i);
        if (sibling.at != place.at)
            copy(lowering, operand_head(lowering, sibling), (Operand){&boolean, .at = ZERO_AT});
    }
}

void lower_clear(Lowering *lowering, Operand place) {
    if (place.offset_at || place.whole_bits)
        lower_store(lowering, place, result_of(lowering, place.type, true));
    else
        lower_emit(lowering,
                   (Instruction){OP_CLEAR, place.at, .count = type_words(lowering, place.type)});
}

void lower_written(Lowering *lowering, Operand place) {
    if (place.whole_bits)
        place = whole_of(lowering, place);
    int count = type_words(lowering, place.type);
    if (lowering->site && lowering->site->caller)
        lower_emit(lowering,
                   (Instruction){OP_WRITTEN, place.at, .b = place.offset_at, .count = count});
    for (int at = place.at; at < place.at + count; at++) {
        Label label = lowering->code->labels.at[at];
        Call call = {.arguments = {{at, 1, .bits = label.bits}}};
        if (label.field && (call.run = lowering->code->architecture->watcher_of(label.field)))
            lower_emit_call(lowering, call);
    }
}

void lower_assign(Lowering *lowering, Operand place, Operand value) {
    lower_store(lowering, place, value);
    lower_written(lowering, place);
}

static Operand operate(Lowering *lowering, P4Operator op, Operand left, Operand right) {
    bool is_constant = left.is_constant && right.is_constant;
    Operand result = result_of(lowering, is_comparison(op) ? &boolean : left.type, is_constant);
    Operation operation = {op, type_width(left.type), type_width(right.type),
                           type_is_signed(left.type)};
    compute(lowering,
            (Instruction){OP_OPERATE, result.at, left.at, right.at, .operation = operation},
            is_constant);
    return result;
}

// Two invalid headers are equal, whatever their fields hold.
static Operand are_equal(Lowering *lowering, Operand left, Operand right) {
    if (left.type->kind == P4_TYPE_VARBIT)
        left.type = right.type =
            type_of_bits(lowering, WORD_BITS * type_words(lowering, left.type));
    if (type_width(left.type) >= 0)
        return operate(lowering, P4_OP_EQUAL, left, right);
    Operand all = lower_number(lowering, &boolean, true);
    for (size_t i = 0; i < type_part_count(left.type); i++)
        all = operate(
            lowering, P4_OP_BIT_AND, all,
            are_equal(lowering, operand_part(lowering, left, i), operand_part(lowering, right, i)));
    if (left.type->kind != P4_TYPE_HEADER)
        return all;
    Operand is_valid = operand_head(lowering, left);
    return operate(lowering, P4_OP_BIT_AND, operate(lowering, P4_OP_GREATER_EQUAL, all, is_valid),
                   operate(lowering, P4_OP_EQUAL, is_valid, operand_head(lowering, right)));
}

static Operand concatenate(Lowering *lowering, Operand high, Operand low) {
    int low_bits = type_width(low.type), high_bits = type_width(high.type);
    P4Type type = {type_is_signed(high.type) ? P4_TYPE_SIGNED : P4_TYPE_BIT,
                   .size = low_bits + high_bits};
    Operand result = result_of(lowering, arena_copy(lowering->arena, &type, sizeof type),
                               high.is_constant && low.is_constant);
    move_bits(lowering, result, 0, low, 0, low_bits);
    move_bits(lowering, result, low_bits, high, 0, high_bits);
    return result;
}

static void check_divisor(Lowering *lowering, Operand divisor) {
    for (int i = 1; i < type_words(lowering, divisor.type); i++)
        if (!divisor.is_constant || operand_words(lowering, divisor)[i])
            lower_lacks(lowering, "division by numbers of more than 64 bits");
}

Operand lower_operation(Lowering *lowering, P4Operator op, Operand left, Operand right) {
    if (op != P4_OP_EQUAL && op != P4_OP_NOT_EQUAL &&
        (type_width(left.type) < 0 || type_width(right.type) < 0))
        lower_lacks(lowering, "arithmetic on %s", p4_type_name(lowering->scratch, left.type));
    if (op == P4_OP_CONCATENATE)
        return concatenate(lowering, left, right);
    if (op == P4_OP_SHIFT_LEFT || op == P4_OP_SHIFT_RIGHT)
        return operate(lowering, op, left, right);
    if (left.type->kind == P4_TYPE_INTEGER)
        left = lower_convert(lowering, left, right.type);
    right = lower_convert(lowering, right, left.type);
    if (op == P4_OP_DIVIDE || op == P4_OP_MODULO)
        check_divisor(lowering, right);
    if (type_width(left.type) >= 0)
        return operate(lowering, op, left, right);
    return operate(lowering, op, are_equal(lowering, left, right),
                   lower_number(lowering, &boolean, true));
}
