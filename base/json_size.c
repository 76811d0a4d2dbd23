#include "base/json_size.h"

bool json_check_size(const Source *source, int most, Diagnostics *diagnostics) {
    if (source->length <= (size_t)most)
        return true;
    int count = 0;
    bool is_in_string = false;
    for (size_t at = 0; at < source->length; at++) {
        char byte = source->text[at];
        if (byte == '"')
            is_in_string = !is_in_string;
        else if (byte == '\\')
            at++;
        else if (!is_in_string && (byte == ',' || byte == '[' || byte == '{') && ++count > most)
            return FAIL(diagnostics, ((Place){source, at}),
                        "this JSON is past the limit of %d values", most);
    }
    return true;
}
