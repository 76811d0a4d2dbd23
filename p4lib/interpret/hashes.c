#include "p4lib/interpret/hashes.h"

static Word reflect(Word value, int bits) {
    Word reflected = 0;
    for (int i = 0; i < bits; i++, value >>= 1)
        reflected = reflected << 1 | (value & 1);
    return reflected;
}

static Word crc(const Hash *hash, const uint8_t *bytes, size_t length) {
    Word remainder = hash->initial;
    for (size_t i = 0; i < length; i++)
        for (int j = 0; j < 8; j++) {
            Word next = bytes[i] >> (hash->is_reflected ? j : 7 - j);
            Word overflow = (remainder >> (hash->bits - 1) ^ next) & 1;
            remainder = remainder << 1 ^ (hash->polynomial & -overflow);
        }
    remainder = hash->is_reflected ? reflect(remainder, hash->bits) : remainder;
    return (remainder ^ hash->final_xor) & word_mask(hash->bits);
}

static Word checksum(const uint8_t *bytes, size_t length) {
    Word sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += bytes[i] << (i % 2 ? 0 : 8);
    while (sum > UINT16_MAX)
        sum = (sum & UINT16_MAX) + (sum >> 16);
    return sum ^ UINT16_MAX;
}

Word hash_compute(const Hash *hash, const uint8_t *bytes, size_t length) {
    Word result = 0;
    switch (hash->kind) {
    case HASH_CRC:
        return crc(hash, bytes, length);
    case HASH_CHECKSUM:
        return checksum(bytes, length);
    case HASH_XOR:
        for (size_t i = 0, width = hash->bits / 8; i < length; i++)
            result ^= (Word)bytes[i] << 8 * (width - 1 - i % width);
        return result;
    default: // of more than 64 bits, IDENTITY keeps the first and LOW_BITS the last
        for (size_t i = 0; i < length && (i < sizeof(Word) || hash->kind == HASH_LOW_BITS); i++)
            result = result << 8 | bytes[i];
        return result;
    }
}
