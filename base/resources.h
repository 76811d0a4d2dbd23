// Amounts of named resources: what a segment needs, or what a switch has free.
#pragma once

#include "base/json.h"
#include "base/vec.h"

typedef struct {
    const char *name;
    double amount;
} Resource;

typedef VEC(Resource) Resources;

// The entry of that name, or NULL.
Resource *resources_find(const Resources *resources, const char *name);
// 0 for a resource that is not listed.
double resources_amount(const Resources *resources, const char *name);
void resources_add(Arena *arena, Resources *resources, const char *name, double amount);

// NULL, or why a user may not state that amount. NaN stands for a value that is no number.
const char *resources_amount_fault(Arena *arena, const char *name, double amount);
// Adds the amounts of `owner[key]`, an object such as {"stage": 5}, if `owner` has that key.
MUST_CHECK bool resources_from_json(Arena *arena, const JsonDocument *document, const json_t *owner,
                                    const char *key, Resources *resources,
                                    Diagnostics *diagnostics);
