// Looks for any valid plan, whatever it costs, by annealing on what paths leave unfinished.
#pragma once

#include "planner/model.h"

typedef struct Hunt Hunt;

Hunt *hunt_create(Arena *arena, const Model *model);
// Goes on until its work in all is in proportion to `lp_work`. Returns pieces by node with which
// every path finishes, or NULL. They may break a scope or the header's limit.
const Bits *hunt_continue(Hunt *hunt, double lp_work, Watch *watch);
