// A model's trees as a switch sees them: whole thresholds, no branch that a packet cannot take, and
// leaves in fixed point.
#pragma once

#include "models/mappings/mappings.h"

typedef struct Branch {
    int feature;
    uint32_t most; // the largest value that goes left
    const struct Branch *left, *right;
    Wide *values; // of a leaf, by sum; NULL in a split
    int depth;    // the levels of splits from here down
} Branch;

typedef struct {
    // Each tree's commonest leaf has moved into `base`, so those leaves add 0 and need no entry.
    VEC(const Branch *) trees;
    Wide *base;
    Bounds bounds; // with nothing left at 0 if they are declared, and then a tree for each
} Forest;

MUST_CHECK bool forest_prepare(Pipeline *p, Forest *forest, Sums *sums);
// By sum, whether the table of this tree needs a parameter for it; NULL for all.
const bool *tree_touches(const Pipeline *p, const Sums *sums, const Branch *tree);
