#include "base/base64.h"

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const char *base64_encode(Arena *arena, File file) {
    char *text = arena_allocate(arena, file.length / 3 + 2, 4), *end = text;
    for (size_t at = 0; at < file.length; at += 3) {
        size_t count = MIN(file.length - at, 3);
        uint8_t group[3] = {0};
        memcpy(group, file.bytes + at, count);
        uint32_t bits = group[0] << 16 | group[1] << 8 | group[2];
        for (size_t i = 0; i < 4; i++)
            *end++ = i <= count ? DIGITS[bits >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

bool base64_decode(Arena *arena, const char *text, File *file) {
    char *bytes = arena_allocate(arena, strlen(text) / 4 + 1, 3);
    size_t length = 0;
    uint32_t bits = 0, bit_count = 0;
    for (; *text && *text != '='; text++) {
        if (*text == '\r' || *text == '\n')
            continue;
        const char *digit = strchr(DIGITS, *text);
        if (!digit)
            return false;
        bits = bits << 6 | (digit - DIGITS);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[length++] = (char)(bits >> bit_count);
        }
    }
    file->bytes = bytes;
    file->length = length;
    return bit_count < 6 && !text[strspn(text, "=\r\n")];
}
