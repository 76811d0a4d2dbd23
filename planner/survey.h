// The traffic's paths, searched from the end that has the fewer switches where that is the same.
#pragma once

#include "planner/duties.h"
#include "planner/watch.h"

typedef struct {
    const Problem *problem;
    Duties duties;
    bool backwards; // the searches start from the traffic's destinations
    RoutingPoll poll;
} Survey;

// The paths of one search.
typedef struct {
    const InOutPaths *paths;
    int duty;
    int failure; // 0 for the whole network; the failures to survive count from 1
} Batch;

Survey survey_create(Arena *arena, const Problem *problem);
// Visits every batch, a duty at a time. Returns false as soon as `visit` does, the poll stops it,
// or a source has too many paths to list.
MUST_CHECK bool survey_walk(Arena *arena, const Survey *survey, bool (*visit)(void *, Batch),
                            void *context);
// By node: whether the traffic names it as a source.
bool *survey_ingress(Arena *arena, const Problem *problem);
// The pairs that have no route, as far as they are found before the watch expires.
PairList survey_unrouted(Arena *arena, const Problem *problem, Watch *watch);

void pair_list_add(Arena *arena, PairList *list, Pair pair);
