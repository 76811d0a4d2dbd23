// Random marked v1model programs that p4c compiles and whose behaviour P4 defines.
#pragma once

#include "base/base.h"

typedef struct {
    const char *text;
    const char *entries; // for its tables, but not for `route`, which forwards by MAC address
} RandomProgram;

// Each segment needs one stage.
RandomProgram random_program(Arena *arena, Random *random);
