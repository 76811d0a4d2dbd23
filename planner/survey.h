// The traffic's paths, searched from the end that has the fewer switches where that is the same.
#pragma once

#include "planner/watch.h"

typedef struct {
    Routes *routes;
    bool backwards; // the routes' sources are the traffic's destinations
} Survey;

Survey survey_create(Arena *arena, const Problem *problem);
// By node: whether the traffic names it as a source.
bool *survey_ingress(Arena *arena, const Problem *problem);
// The pairs that have no route, as far as they are found before the watch expires.
PairList survey_unrouted(Arena *arena, const Problem *problem, Watch *watch);

void pair_list_add(Arena *arena, PairList *list, Pair pair);
