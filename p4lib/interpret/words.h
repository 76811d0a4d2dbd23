// Numbers of any width: 64-bit words, least significant first, with the bits above the width zero.
#pragma once

#include "p4lib/syntax.h"

typedef uint64_t Word;
typedef VEC(Word) Words;

enum { WORD_BITS = 64 };

typedef struct {
    P4Operator op;
    int bits;       // of the left operand
    int right_bits; // differs only for a shift
    bool is_signed;
} Operation;

static inline int words_for(int bits) {
    return bits <= WORD_BITS ? 1 : (bits + WORD_BITS - 1) / WORD_BITS;
}

// The lowest `count` bits of one word.
static inline Word word_mask(int count) {
    return count >= WORD_BITS ? ~(Word)0 : ((Word)1 << count) - 1;
}

static inline bool is_comparison(P4Operator op) {
    return op >= P4_OP_LESS && op <= P4_OP_NOT_EQUAL;
}

// Copies `count` bits, and leaves the others as they are.
void words_move(Word *to, int to_low, const Word *from, int from_low, int count);
// Sets the bits from `low` up to `bits`.
void words_fill(Word *words, int low, int bits);
// These two take the `bits` that start `offset` bits into big-endian bytes.
void words_from_bytes(Word *to, const uint8_t *bytes, size_t offset, int bits);
void words_to_bytes(uint8_t *bytes, size_t offset, const Word *from, int bits);
// Negative, zero or positive, as unsigned numbers.
int words_compare(const Word *a, const Word *b, int bits);
// A binary operator. The result must not overlap the operands. Division by zero gives zero.
void words_operate(const Operation *operation, Word *result, const Word *a, const Word *b);
