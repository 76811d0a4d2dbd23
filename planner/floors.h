// Lower bounds that take no LP, from how much of the program each switch can run. They are for a
// model with one volume.
#pragma once

#include "planner/packing.h"

// On the part of the cost that hops make.
double floor_of_hops(Arena *arena, const Model *model, Packer *packer);
// On the part that copies make. Every path pays the same price for each
// unit of the program, and a switch on many paths takes all that it can. That is exact in a regular
// fabric. `busy` is by node, and gets the segments that such switches take.
double floor_of_copies(Arena *arena, const Model *model, Packer *packer, Bits *busy);
