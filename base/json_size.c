#include "base/json_size.h"

// Counts commas and opening brackets, and stops at the one that makes them more than `most`.
static size_t count_up_to(const char *text, size_t length, size_t most, size_t *stop) {
    size_t count = 0, at = 0;
    for (bool is_in_string = false; at < length; at++) {
        char byte = text[at];
        if (byte == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            at += byte == '\\';
        else if ((byte == ',' || byte == '[' || byte == '{') && ++count > most)
            break;
    }
    *stop = at;
    return count;
}

size_t json_count_values(const char *text, size_t length) {
    return 1 + count_up_to(text, length, SIZE_MAX, &(size_t){0});
}

bool json_check_size(const Source *source, int most, Diagnostics *diagnostics) {
    size_t at;
    return source->length <= (size_t)most ||
           count_up_to(source->text, source->length, most, &at) <= (size_t)most ||
           FAIL(diagnostics, ((Place){source, at}), "this JSON is past the limit of %d values",
                most);
}
