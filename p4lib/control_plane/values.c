#include "p4lib/control_plane/values.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { MAX_VALUE_BITS = 65536 };

static int bytes_for(int bits) {
    return (bits + 7) / 8;
}

static int digit_value(char digit) {
    unsigned char c = digit;
    return isdigit(c) ? c - '0' : isxdigit(c) ? tolower(c) - 'a' + 10 : INT8_MAX;
}

bool p4_read_decimal(const char *text, int64_t *number) {
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return digit_value(*text) < 10 && !*end && !errno;
}

// Reads `count` bytes with a separator between them.
static bool read_address(const char *text, char separator, int base, uint8_t *bytes, int count) {
    for (int i = 0; i < count; i++) {
        char *end;
        unsigned long part = strtoul(text, &end, base);
        if (digit_value(*text) >= base || part > UINT8_MAX ||
            *end != (i + 1 < count ? separator : '\0'))
            return false;
        bytes[i] = part;
        text = end + 1;
    }
    return true;
}

static const char *too_wide(Arena *arena, int bits) {
    return string_format(arena, "it does not fit in %d bit%s", bits, bits == 1 ? "" : "s");
}

// Reads an integer as Python writes it, since the CLI does.
static const char *read_integer(Arena *arena, const char *text, int bits, uint8_t *bytes) {
    int prefix = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    if (text[0] == '-')
        return "the switch takes no negative numbers; write the two's complement";
    if (base == 10 && text[0] == '0' && text[strspn(text, "0_")] && isdigit(prefix))
        return "a decimal number cannot start with 0";
    if (strpbrk(text, ".:"))
        return string_format(
            arena,
            "an address needs a field of 32, 48 or 128 bits to match its kind, and this has %d",
            bits);
    const char *digits = base == 10 ? text : text + 2;
    if (!*digits || text[0] == '_')
        return "expected a number";
    for (; *digits; digits++) {
        if (*digits == '_' && digits[1] && digits[1] != '_')
            continue;
        int carry = digit_value(*digits);
        if (carry >= base)
            return "expected a number";
        for (int i = bytes_for(bits); i-- > 0; carry >>= 8)
            bytes[i] = carry += bytes[i] * base;
        if (carry)
            return too_wide(arena, bits);
    }
    return NULL;
}

// Like the CLI, allows whatever fits in the width's whole bytes.
static const char *read_bytes(Arena *arena, const char *text, int bits, uint8_t *bytes) {
    if (bits == 32 && strchr(text, '.'))
        return read_address(text, '.', 10, bytes, 4) ? NULL : "it is not an IPv4 address";
    if (bits == 48 && strchr(text, ':'))
        return read_address(text, ':', 16, bytes, 6) ? NULL : "it is not a MAC address";
    if (bits == 128 && strchr(text, ':'))
        return inet_pton(AF_INET6, text, bytes) == 1 ? NULL : "it is not an IPv6 address";
    return read_integer(arena, text, bits, bytes);
}

// What to do with bits that are in the first byte but beyond the width.
typedef enum { REFUSE_EXCESS, DROP_EXCESS, SATURATE_EXCESS } Excess;

static const char *read_value(Arena *arena, const char *text, int bits, Excess excess,
                              P4Value *value) {
    if (bits > MAX_VALUE_BITS)
        return "its field is wider than the limit of 65,536 bits";
    uint8_t *bytes = NEW_ARRAY(arena, uint8_t, bytes_for(bits));
    *value = (P4Value){bits, bytes};
    const char *problem = read_bytes(arena, text, bits, bytes);
    if (problem || bits % 8 == 0 || bytes[0] >> bits % 8 == 0)
        return problem;
    if (excess == SATURATE_EXCESS)
        memset(bytes, UINT8_MAX, bytes_for(bits));
    bytes[0] &= (1 << bits % 8) - 1;
    return excess == REFUSE_EXCESS ? too_wide(arena, bits) : NULL;
}

const char *p4_read_value(Arena *arena, const char *text, int bits, P4Value *value) {
    return read_value(arena, text, bits, REFUSE_EXCESS, value);
}

static bool is_above(P4Value a, P4Value b) {
    return memcmp(a.bytes, b.bytes, bytes_for(MIN(a.bits, b.bits))) > 0;
}

static const char *read_prefix_length(Arena *arena, const char *text, int bits, P4Match *match) {
    int64_t length;
    if (!p4_read_decimal(text, &length) || length > bits)
        return string_format(arena, "the prefix length must be from 0 to %d", bits);
    match->prefix_length = (int)length;
    return NULL;
}

const char *p4_read_match(Arena *arena, const char *text, int bits, P4Match *match) {
    static const struct {
        const char *separator, *form;
    } forms[] = {[P4_MATCH_EXACT] = {"", "an exact key is a single value"},
                 [P4_MATCH_LPM] = {"/", "an lpm key is written VALUE/LENGTH"},
                 [P4_MATCH_TERNARY] = {"&&&", "a ternary or optional key is written VALUE&&&MASK"},
                 [P4_MATCH_RANGE] = {"->", "a range key is written LOW->HIGH"}};
    if (match->kind == P4_MATCH_EXACT)
        return strpbrk(text, "/&>") ? forms[P4_MATCH_EXACT].form
                                    : p4_read_value(arena, text, bits, &match->value);
    const char *separator = strstr(text, forms[match->kind].separator);
    if (!separator)
        return forms[match->kind].form;
    const char *second = separator + strlen(forms[match->kind].separator);
    const char *problem =
        p4_read_value(arena, string_copy(arena, text, separator - text), bits, &match->value);
    if (problem || match->kind == P4_MATCH_LPM)
        return problem ? problem : read_prefix_length(arena, second, bits, match);
    bool is_range = match->kind == P4_MATCH_RANGE;
    problem =
        read_value(arena, second, bits, is_range ? SATURATE_EXCESS : DROP_EXCESS, &match->other);
    if (!problem && is_range && is_above(match->value, match->other))
        return "the range ends before it starts";
    return problem;
}
