// Amounts of named resources: what a segment needs, or what a switch has free.
#pragma once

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
