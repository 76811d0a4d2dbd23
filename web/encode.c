#include "web/encode.h"

#include "base/base64.h"
#include "job/to_json.h"

File encode_json(Arena *arena, const char *name, json_t *value) {
    Text text = {.arena = arena};
    text_append_json(&text, value, JSON_COMPACT);
    return (File){name, text.bytes, text.length};
}

json_t *encode_file(Arena *arena, File file) {
    json_t *text =
        memchr(file.bytes, '\0', file.length) ? NULL : json_stringn(file.bytes, file.length);
    return text ? text : json_pack("{ss}", "base64", base64_encode(arena, file));
}
