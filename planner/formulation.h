// The problem written out whole as a mixed-integer program, for solvers that add no rows.
#pragma once

#include "planner/model.h"

MUST_CHECK bool formulation_export(Arena *arena, const Problem *problem, const Automaton *automaton,
                                   const char *path, Diagnostics *diagnostics);
// For a small problem: the least capacity to add, by node, for it to have a plan. Of equal amounts
// it prefers those on switches of greater `merit`, which is by node and from 0 to 1. NULL if no
// capacity would do, or none was found in time.
Resources *formulation_mend(Arena *arena, const Problem *problem, const double *merit,
                            Watch *watch);
