// An emulator made of p4c and BMv2's simple_switch.
#pragma once

#include <signal.h>

#include "verify/emulator.h"

// NULL, or the first of the tools that is not on PATH.
const char *bmv2_missing_tool(Arena *arena);
// Its processes and files go with the arena. It gives up once `*is_cancelled` (optional) is set.
MUST_CHECK const Emulator *bmv2_create(Arena *arena, const volatile sig_atomic_t *is_cancelled,
                                       Diagnostics *diagnostics);
