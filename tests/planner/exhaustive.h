// The answer to a tiny problem, found by listing every path and trying every placement.
#pragma once

#include "planner/planner.h"

enum { TINY_SWITCHES = 7 };

typedef struct {
    int nodes[TINY_SWITCHES], length;
    double cost;
} Path;

typedef VEC(Path) PathList;

typedef struct Exhaustive Exhaustive;

// Link costs must add up exactly, and for k shortest paths no two paths may cost the same.
Exhaustive *exhaustive_create(Arena *arena, const Problem *problem);
size_t exhaustive_paths(const Exhaustive *exhaustive);
// The weights of the paths in all.
double exhaustive_volume(const Exhaustive *exhaustive);
// INFINITY for a placement that is not valid.
double exhaustive_cost(const Exhaustive *exhaustive, const Bits *held);
double exhaustive_best_cost(const Exhaustive *exhaustive);
// Whether some path of the pair leaves segments unfinished.
bool exhaustive_is_exposed(const Exhaustive *exhaustive, const Bits *held, Pair pair);

// The pairs of the traffic that have paths.
Pairs exhaustive_pairs(const Exhaustive *exhaustive);
PathList exhaustive_pair_paths(const Exhaustive *exhaustive, Pair pair);
// Of each of the pair's paths.
double exhaustive_path_weight(const Exhaustive *exhaustive, Pair pair);
// INFINITY if the switch cannot hold that.
double exhaustive_switch_cost(const Exhaustive *exhaustive, int node, Bits held);
bool exhaustive_header_fits(const Problem *problem, const Bits *held);
