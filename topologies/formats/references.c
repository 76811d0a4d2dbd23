#include "topologies/formats/references.h"

#include <ctype.h>
#include <stdlib.h>

size_t reference_decode(Text *out, const char *start) {
    if (!string_starts_with(start, "&#"))
        return 0;
    bool is_hex = start[2] == 'x';
    const char *digits = start + 2 + is_hex;
    char *end;
    long code = isxdigit((unsigned char)*digits) ? strtol(digits, &end, is_hex ? 16 : 10) : 0;
    if (code <= 0 || *end != ';' || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
        return 0;
    text_append_character(out, (uint32_t)code);
    return (size_t)(end + 1 - start);
}

void reference_encode(Text *out, const char *string) {
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        bool is_c1_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        at += is_c1_control;
        if (is_c1_control || iscntrl(*at) || strchr("\"\\&<>", *at))
            text_printf(out, "&#%d;", *at);
        else
            text_append_bytes(out, (const char *)at, 1);
    }
}
