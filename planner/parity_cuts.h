// Zero-half cuts: half the sum of some rows, rounded up. They close the gap that the relaxation
// leaves by putting half a copy on each switch of an odd ring.
#pragma once

#include "planner/lp.h"

// Adds rows that the last solution breaks, and returns how many.
int parity_cuts_add(Arena *arena, Lp *lp);
