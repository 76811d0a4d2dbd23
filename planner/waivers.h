// Where pairs may be waived, so may the rules on their first switch and on per-pair state.
#pragma once

#include "planner/relaxation.h"

// Sets the flag, by waiver, of each pair for which the placement breaks one of those rules.
void waivers_for_rules(Arena *arena, const Model *model, const Bits *held, bool *is_waived);
// Adds rows for those rules that the last solution breaks, and returns how many.
int waiver_cuts_add(Relaxation *relaxation);
