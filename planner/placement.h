// Whole placements, as pieces by node: pricing them, completing them and thinning them out.
#pragma once

#include "planner/model.h"

typedef struct Placer Placer;

Placer *placer_create(Arena *arena, const Model *model);
// What the model minimises, or INFINITY if the placement is not valid.
double placement_cost(Placer *placer, const Bits *held);
// By waiver: whether the placement that was priced last needs it.
const bool *placement_waivers(const Placer *placer);
// These add what paths lack, each piece as early or as late as it fits. They return whether every
// path then finishes.
bool placement_complete_early(Placer *placer, Bits *held);
bool placement_complete_late(Placer *placer, Bits *held);
// Removes copies that no path needs, trying the nodes in the given order. Every path must finish.
// A switch goes back to what it held in a previous plan if that will do.
void placement_thin(Placer *placer, Bits *held, const Ints *order);
