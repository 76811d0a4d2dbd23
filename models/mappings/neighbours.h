// Proves that k-means or KNN gives one answer throughout a box.
#pragma once

#include "models/mappings/mappings.h"

typedef struct {
    const Model *model;
    Ints all; // the index of every point
    // Room to work in.
    double *low, *high, *distances;
    int *order;
} Neighbours;

Neighbours neighbours_create(Arena *arena, const Model *model);
// The class of every row in the box, or -1 if that cannot be shown. `candidates` has the points
// that may be among the nearest to such a row, and is replaced by as few of them as can be.
int neighbours_decide(Arena *arena, Neighbours *n, Box box, Ints *candidates);
