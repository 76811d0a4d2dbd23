// A model's trees as a switch sees them: whole thresholds, no branch that a packet cannot take, and
// leaves in fixed point.
#pragma once

#include "models/mappings/mappings.h"

typedef struct Branch {
    int feature;
    uint32_t most; // the largest value that goes left
    const struct Branch *left, *right;
    Wide *values;         // of a leaf, by sum; NULL in a split
    const double *scores; // of a leaf, as the model has them
    int depth;            // the levels of splits from here down
} Branch;

typedef struct {
    // Each tree's commonest leaf has moved into `base`, so those leaves add 0 and need no entry.
    VEC(const Branch *) trees;
    Wide *base;
    Bounds bounds;  // with nothing left at 0 if they are declared, and then a tree for each
    bool is_signed; // the sums end with a signature: see ties.h
    VEC(Wide *) corrections; // by sum, what to add and then the signature that calls for it
} Forest;

MUST_CHECK bool forest_prepare(Pipeline *p, Forest *forest, Sums *sums);
// Call this once every tree has added to the sums.
void forest_finish(Pipeline *p, const Forest *forest, Sums *sums);
// By sum, whether the table of this tree needs a parameter for it; NULL for all.
const bool *tree_touches(const Pipeline *p, const Sums *sums, const Branch *tree);
