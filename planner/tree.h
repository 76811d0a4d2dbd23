// The branches of the search: which is solved next, and on which copy it is split.
#pragma once

#include "planner/relaxation.h"

typedef struct {
    int column;
    bool is_held;
} Decision;

typedef struct Branch {
    const struct Branch *parent;
    VEC(Decision) decisions; // the first is the split that made it, unless it is the root
    double bound;            // no plan within it is cheaper
    double distance;         // how far that split moves its copy's share
    int serial;
} Branch;

typedef struct Tree Tree;

Tree *tree_create(Relaxation *relaxation, double bound);
// Replaces all open branches by a new root.
void tree_restart(Tree *tree, double bound);
// Takes an open branch and sets the LP's bounds to it. NULL if there is none.
Branch *tree_next(Tree *tree, double cutoff);
// Notes what the split that made a solved branch was worth.
void tree_learn(Tree *tree, const Branch *branch);
// Opens two branches that exclude the last solution, a fractional one, but no plan below `cost`.
void tree_split(Tree *tree, Branch *branch, double cost);
// Among the open branches; INFINITY if there is none.
double tree_least_bound(const Tree *tree);
