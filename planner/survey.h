// The traffic's paths, searched from the end that has the fewer switches where that is the same.
#pragma once

#include "planner/planner.h"

typedef struct {
    Routes *routes;
    bool backwards; // the routes' sources are the traffic's destinations
} Survey;

Survey survey_create(Arena *arena, const Problem *problem);
// By node: whether the traffic names it as a source.
bool *survey_ingress(Arena *arena, const Problem *problem);
// The pairs that have no route.
PairList survey_unrouted(Arena *arena, const Problem *problem);

void pair_list_add(Arena *arena, PairList *list, Pair pair);
