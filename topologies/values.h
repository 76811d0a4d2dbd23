// The values of attributes, which many formats give only as text.
#pragma once

#include "base/json.h"

// The attribute in any letter case, or NULL if it is missing or null.
json_t *value_of(const json_t *record, const char *name);
// NULL for a list, an object, null and the empty string. It may point into the value.
const char *value_text(Arena *arena, const json_t *value);
// NaN unless the value is a number. Text may have a decimal comma, where that cannot be taken for
// a thousands separator.
double value_number(const json_t *value, bool may_be_text);
// For a message: " (not '1,000')", or "" if the value is not text.
const char *value_aside(Arena *arena, const json_t *value);

typedef enum { TRUTH_UNCLEAR = -1, TRUTH_FALSE, TRUTH_TRUE } Truth;

// Reads true, yes, y, on, 1 and their opposites, in any letter case. Accepts NULL.
Truth text_truth(const char *text);

// Whether, after their first two, one letter is added, lost, changed or swapped with the next.
bool is_slip_for(const char *typed, const char *name);
