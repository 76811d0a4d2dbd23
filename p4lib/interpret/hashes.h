// The hash functions that architectures offer.
#pragma once

#include "p4lib/interpret/words.h"

typedef enum { HASH_CRC, HASH_IDENTITY, HASH_LOW_BITS, HASH_CHECKSUM, HASH_XOR } HashKind;

typedef struct {
    HashKind kind;
    int bits; // of a CRC or XOR
    Word polynomial, initial, final_xor;
    bool is_reflected;
} Hash;

#define HASH_CRC16                                                                                 \
    { HASH_CRC, 16, 0x8005, 0, 0, true }
#define HASH_CRC32                                                                                 \
    { HASH_CRC, 32, 0x04C11DB7, UINT32_MAX, UINT32_MAX, true }

// An algorithm as a member of the architecture's enum. A list ends with a NULL name.
typedef struct {
    const char *name;
    Hash hash;
} NamedHash;

Word hash_compute(const Hash *hash, const uint8_t *bytes, size_t length);
