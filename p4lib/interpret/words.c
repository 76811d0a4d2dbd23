#include "p4lib/interpret/words.h"

static bool bit_at(const Word *words, int index) {
    return words[index / WORD_BITS] >> index % WORD_BITS & 1;
}

void words_move(Word *to, int to_low, const Word *from, int from_low, int count) {
    while (count > 0) {
        int to_shift = to_low % WORD_BITS, from_shift = from_low % WORD_BITS;
        int step = MIN(count, WORD_BITS - MAX(to_shift, from_shift));
        Word mask = word_mask(step), *word = &to[to_low / WORD_BITS];
        Word part = from[from_low / WORD_BITS] >> from_shift & mask;
        *word = (*word & ~(mask << to_shift)) | part << to_shift;
        to_low += step;
        from_low += step;
        count -= step;
    }
}

void words_fill(Word *words, int low, int bits) {
    for (Word ones = ~(Word)0; low < bits; low += WORD_BITS)
        words_move(words, low, &ones, 0, MIN(WORD_BITS, bits - low));
}

static Word read_bits(const uint8_t *bytes, size_t offset, int count) {
    size_t end = offset + count;
    Bits gathered = 0;
    for (size_t i = offset / 8; count && i < (end + 7) / 8; i++)
        gathered = gathered << 8 | bytes[i];
    return (Word)(gathered >> (8 - end % 8) % 8) & word_mask(count);
}

static void write_bits(uint8_t *bytes, size_t offset, int count, Word value) {
    size_t end = offset + count, spare = (8 - end % 8) % 8;
    Bits mask = (Bits)word_mask(count) << spare, rest = (Bits)value << spare & mask;
    for (size_t i = (end + 7) / 8; mask; mask >>= 8, rest >>= 8) {
        i--;
        bytes[i] = (bytes[i] & ~(uint8_t)mask) | (uint8_t)rest;
    }
}

void words_from_bytes(Word *to, const uint8_t *bytes, size_t offset, int bits) {
    do {
        int count = MIN(bits, WORD_BITS);
        bits -= count;
        *to++ = read_bits(bytes, offset + bits, count);
    } while (bits);
}

void words_to_bytes(uint8_t *bytes, size_t offset, const Word *from, int bits) {
    while (bits) {
        int count = MIN(bits, WORD_BITS);
        bits -= count;
        write_bits(bytes, offset + bits, count, *from++);
    }
}

int words_compare(const Word *a, const Word *b, int bits) {
    for (int i = words_for(bits); i-- > 0;)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static bool is_negative(const Operation *operation, const Word *value) {
    return operation->is_signed && operation->bits && bit_at(value, operation->bits - 1);
}

static bool holds(const Operation *operation, const Word *a, const Word *b) {
    int order = is_negative(operation, b) - is_negative(operation, a);
    if (!order)
        order = words_compare(a, b, operation->bits);
    switch (operation->op) {
    case P4_OP_LESS:
        return order < 0;
    case P4_OP_LESS_EQUAL:
        return order <= 0;
    case P4_OP_GREATER:
        return order > 0;
    case P4_OP_GREATER_EQUAL:
        return order >= 0;
    default:
        return (order == 0) == (operation->op == P4_OP_EQUAL);
    }
}

static void trim(Word *words, int bits) {
    int last = words_for(bits) - 1;
    words[last] &= word_mask(bits - last * WORD_BITS);
}

static void clear(Word *words, int bits) {
    memset(words, 0, words_for(bits) * sizeof(Word));
}

static void add(Word *result, const Word *a, const Word *b, int bits, bool subtracts) {
    Bits carry = subtracts;
    for (int i = 0; i < words_for(bits); i++, carry >>= WORD_BITS)
        result[i] = carry += (Bits)a[i] + (subtracts ? ~b[i] : b[i]);
    trim(result, bits);
}

static void add_saturating(const Operation *operation, Word *result, const Word *a, const Word *b) {
    int bits = operation->bits;
    bool subtracts = operation->op == P4_OP_SUBTRACT_SATURATING;
    bool is_low = operation->is_signed ? is_negative(operation, a) : subtracts, overflows;
    add(result, a, b, bits, subtracts);
    if (operation->is_signed)
        overflows = is_low == (is_negative(operation, b) != subtracts) &&
                    is_low != is_negative(operation, result);
    else
        overflows = words_compare(subtracts ? a : result, b, bits) < 0;
    if (!overflows)
        return;
    clear(result, bits);
    if (is_low)
        words_fill(result, bits - operation->is_signed, bits);
    else
        words_fill(result, 0, bits - operation->is_signed);
}

static void multiply(Word *result, const Word *a, const Word *b, int bits) {
    clear(result, bits);
    for (int i = 0; i < words_for(bits); i++) {
        Bits carry = 0;
        for (int j = 0; i + j < words_for(bits); j++, carry >>= WORD_BITS)
            result[i + j] = carry += (Bits)a[i] * b[j] + result[i + j];
    }
    trim(result, bits);
}

// The divisor has one word: see check_divisor.
static void divide(const Operation *operation, Word *result, const Word *a, Word divisor) {
    Bits rest = 0;
    clear(result, operation->bits);
    for (int i = words_for(operation->bits); divisor && i-- > 0; rest %= divisor) {
        rest = rest << WORD_BITS | a[i];
        if (operation->op == P4_OP_DIVIDE)
            result[i] = rest / divisor;
    }
    result[0] |= operation->op == P4_OP_MODULO ? (Word)rest : 0;
}

static void shift(const Operation *operation, Word *result, const Word *a, const Word *b) {
    int bits = operation->bits, count = (int)MIN(b[0], (Word)bits);
    for (int i = 1; i < words_for(operation->right_bits); i++)
        count = b[i] ? bits : count;
    clear(result, bits);
    if (operation->op == P4_OP_SHIFT_LEFT) {
        words_move(result, count, a, 0, bits - count);
        return;
    }
    words_move(result, 0, a, count, bits - count);
    if (is_negative(operation, a))
        words_fill(result, bits - count, bits);
}

void words_operate(const Operation *operation, Word *result, const Word *a, const Word *b) {
    P4Operator op = operation->op;
    switch (op) {
    case P4_OP_ADD:
    case P4_OP_SUBTRACT:
        add(result, a, b, operation->bits, op == P4_OP_SUBTRACT);
        break;
    case P4_OP_ADD_SATURATING:
    case P4_OP_SUBTRACT_SATURATING:
        add_saturating(operation, result, a, b);
        break;
    case P4_OP_MULTIPLY:
        multiply(result, a, b, operation->bits);
        break;
    case P4_OP_DIVIDE:
    case P4_OP_MODULO:
        divide(operation, result, a, b[0]);
        break;
    case P4_OP_SHIFT_LEFT:
    case P4_OP_SHIFT_RIGHT:
        shift(operation, result, a, b);
        break;
    case P4_OP_BIT_AND:
    case P4_OP_BIT_OR:
    case P4_OP_BIT_XOR:
        for (int i = 0; i < words_for(operation->bits); i++)
            result[i] = op == P4_OP_BIT_AND  ? a[i] & b[i]
                        : op == P4_OP_BIT_OR ? a[i] | b[i]
                                             : a[i] ^ b[i];
        break;
    default:
        *result = holds(operation, a, b);
    }
}
