#include "web/encode.h"

#include "job/to_json.h"

File encode_json(Arena *arena, const char *name, json_t *value) {
    Text text = {.arena = arena};
    text_append_json(&text, value, JSON_COMPACT);
    return (File){name, text.bytes, text.length};
}

static const char *base64(Arena *arena, File file) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = arena_allocate(arena, file.length / 3 + 2, 4), *end = text;
    for (size_t at = 0; at < file.length; at += 3) {
        size_t count = MIN(file.length - at, 3);
        uint8_t group[3] = {0};
        memcpy(group, file.bytes + at, count);
        uint32_t bits = group[0] << 16 | group[1] << 8 | group[2];
        for (size_t i = 0; i < 4; i++)
            *end++ = i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

json_t *encode_file(Arena *arena, File file) {
    json_t *text =
        memchr(file.bytes, '\0', file.length) ? NULL : json_stringn(file.bytes, file.length);
    return text ? text : json_pack("{ss}", "base64", base64(arena, file));
}
