#include "base/json_size.h"

bool json_check_size(const Source *source, int most, Diagnostics *diagnostics) {
    enum { STRIDE = 256 }; // a loop of fixed length is vectorised
    int count = 0;
    for (size_t start = 0; start + STRIDE <= source->length; start += STRIDE) {
        const char *text = source->text + start;
        for (int i = 0; i < STRIDE; i++)
            count += (text[i] == ',') + (text[i] == '[') + (text[i] == '{');
        if (count > most)
            return FAIL(diagnostics, ((Place){source, start}),
                        "this JSON is past the limit of %d values", most);
    }
    return true;
}
