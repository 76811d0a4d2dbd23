#include "topologies/values.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

json_t *value_of(const json_t *record, const char *name) {
    json_t *found = NULL, *value;
    const char *key;
    json_object_foreach ((json_t *)record, key, value)
        if (!strcasecmp(key, name) && (!found || string_equal(key, name)))
            found = value;
    return json_is_null(found) ? NULL : found;
}

const char *value_text(Arena *arena, const json_t *value) {
    if (json_is_integer(value))
        return string_format(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return string_format(arena, "%.15g", json_real_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return json_string_length(value) ? json_string_value(value) : NULL;
}

double value_number(const json_t *value, bool may_be_text) {
    if (json_is_number(value))
        return json_number_value(value);
    char digits[400], *end;
    size_t length = json_string_length(value);
    if (!may_be_text || !length || length >= sizeof digits)
        return NAN;
    memcpy(digits, json_string_value(value), length + 1);
    char *comma = strchr(digits, ',');
    if (comma && strlen(comma + 1) != 3)
        *comma = '.';
    double number = strtod(digits, &end);
    return *end ? NAN : number;
}

const char *value_aside(Arena *arena, const json_t *value) {
    if (!json_is_string(value))
        return "";
    const char *text = json_string_value(value);
    return string_format(arena, " (not '%.40s'%s)", text,
                         strchr(text, ',') ? ": write it with no thousands separator" : "");
}

Truth text_truth(const char *text) {
    static const char *const words[][2] = {{"false", "true"}, {"no", "yes"}, {"n", "y"},
                                           {"off", "on"},     {"0", "1"},    {"0.0", "1.0"}};
    for (size_t i = 0; text && i < COUNT_OF(words); i++)
        for (Truth truth = TRUTH_FALSE; truth <= TRUTH_TRUE; truth++)
            if (!strcasecmp(text, words[i][truth]))
                return truth;
    return TRUTH_UNCLEAR;
}

bool is_slip_for(const char *typed, const char *name) {
    size_t same = 0;
    while (typed[same] && tolower((unsigned char)typed[same]) == tolower((unsigned char)name[same]))
        same++;
    if (same < 2 || strlen(typed) < 4 || !strcasecmp(typed, name))
        return false;
    const char *a = typed + same, *b = name + same;
    return (*a && !strcasecmp(a + 1, b)) || (*b && !strcasecmp(a, b + 1)) ||
           (*a && *b && !strcasecmp(a + 1, b + 1)) ||
           (*a && *b && a[1] == *b && *a == b[1] && !strcasecmp(a + 2, b + 2));
}
