// The best plan so far, and the heuristics that propose better ones.
#pragma once

#include "planner/placement.h"
#include "planner/relaxation.h"

typedef struct {
    const Model *model;
    Placer *placer;
    Bits *held;  // pieces by node
    double cost; // INFINITY before there is a plan
    Bits *trial;
    Ints quietest_first; // the nodes on paths, by how many cross them
} Incumbent;

Incumbent *incumbent_create(Arena *arena, const Model *model);
// Tries a plan built from nothing.
void incumbent_construct(Incumbent *incumbent);
// Tries plans near the relaxation's last solution, and that solution itself if it is integral.
void incumbent_round(Incumbent *incumbent, const Relaxation *relaxation);
