// The best plan so far, and the heuristics that propose better ones.
#pragma once

#include "planner/hunt.h"
#include "planner/placement.h"
#include "planner/relaxation.h"

typedef struct {
    Arena *arena;
    const Model *model;
    Placer *placer;
    Bits *held;  // pieces by node
    double cost; // INFINITY before there is a plan
    Bits *trial;
    Hunt *hunt; // NULL until it is needed
    // The local search: where it stands, how much it has done, and its order of thinning.
    Bits *current;
    double current_cost, work;
    Ints shuffled;
    Random random;
    Ints quietest_first; // the nodes on paths, by how many cross them
} Incumbent;

Incumbent *incumbent_create(Arena *arena, const Model *model);
// Tries plans built from `start`, which is segments by node or NULL, from the previous plan, and
// from nothing.
void incumbent_construct(Incumbent *incumbent, const Bits *start);
// Tries plans that complete `start`, which is the same. Returns whether one is valid with no copy
// taken away.
bool incumbent_build_on(Incumbent *incumbent, const Bits *start);
// Tries plans near the relaxation's last solution, and that solution itself if it is integral.
void incumbent_round(Incumbent *incumbent, const Relaxation *relaxation);
// Searches near the best plan, or for a first one, until its work in all is in proportion to
// `lp_work`.
void incumbent_improve(Incumbent *incumbent, double lp_work, Watch *watch);
