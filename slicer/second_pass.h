// TNA's egress, which parses the packet again. It holds no segments, so the analysis needs to know
// only whether it looks at the packet or changes it.
#pragma once

#include "slicer/wire.h"

// Adds one step for all of it to the first pass's trace. Refuses an egress that leaves no place for
// the header.
MUST_CHECK const SecondPass *second_pass_describe(Arena *arena, const Trace *second, Trace *first,
                                                  Wire *first_wire, Diagnostics *diagnostics);
