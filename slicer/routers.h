// What IP routers between the switches mean for a program. They forward only IP, and change it.
#pragma once

#include "slicer/wire.h"

// Finds the program's IP headers, and adds a step for the routers to the trace. Refuses a program
// whose packets p4span cannot wrap in IP.
MUST_CHECK const IpHeaders *routers_describe(Arena *arena, Trace *trace, const Wire *wire,
                                             Diagnostics *diagnostics);
