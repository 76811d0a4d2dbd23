// The answer to a tiny problem, found by listing every path and trying every placement.
#pragma once

#include "planner/planner.h"

enum { TINY_SWITCHES = 7 };

typedef struct Exhaustive Exhaustive;

// Link costs must add up exactly.
Exhaustive *exhaustive_create(Arena *arena, const Problem *problem);
size_t exhaustive_paths(const Exhaustive *exhaustive);
// INFINITY for a placement that is not valid.
double exhaustive_cost(const Exhaustive *exhaustive, const Bits *held);
double exhaustive_best_cost(const Exhaustive *exhaustive);
// Whether some cheapest path of the pair leaves segments unfinished.
bool exhaustive_is_exposed(const Exhaustive *exhaustive, const Bits *held, Pair pair);
