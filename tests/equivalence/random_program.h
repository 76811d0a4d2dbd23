// Random marked programs whose behaviour P4 defines. p4c compiles those for v1model.
#pragma once

#include "slicer/slicer.h"

typedef struct {
    const char *text;
    const char *entries; // for its tables, but not for `route`, which forwards by MAC address
} RandomProgram;

// Each segment needs one stage.
RandomProgram random_program(Arena *arena, Random *random, ArchitectureKind architecture);
