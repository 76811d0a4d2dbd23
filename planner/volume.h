// A relaxation that pours all pieces together. A switch holds some volume of the program, measured
// in cost and no more than can be packed into it, and each path must pass the whole volume.
//
// Its LP is no larger for a long program than for one piece, and where switches are alike its
// bound is often the cost of the best plan.
#pragma once

#include "planner/incumbent.h"
#include "planner/packing.h"

typedef struct {
    double bound;
    const Model *model; // without choices that no plan as cheap as the incumbent makes
} Narrowing;

// For a model with one volume. It also offers the incumbent plans that its solution suggests.
Narrowing volume_narrow(Arena *arena, Incumbent *incumbent, Packer *packer, Watch *watch);
