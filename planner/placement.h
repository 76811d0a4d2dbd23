// Whole placements, as pieces by node: pricing them, completing them and thinning them out.
#pragma once

#include "planner/model.h"

typedef struct Placer Placer;

Placer *placer_create(Arena *arena, const Model *model);
// The true cost, or INFINITY if the placement is not valid.
double placement_cost(Placer *placer, const Bits *held);
// These add what paths lack, each piece as early or as late as it fits. They return whether every
// path then finishes.
bool placement_complete_early(Placer *placer, Bits *held);
bool placement_complete_late(Placer *placer, Bits *held);
// Removes copies that no path needs, trying the nodes in the given order. Every path must finish.
void placement_thin(Placer *placer, Bits *held, const Ints *order);
