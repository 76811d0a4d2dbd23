// Folds a regular network, such as a fabric, so that switches which no path can tell apart are one.
//
// A random walk through alike states meets every switch of a class equally often. So the mean of a
// plan over each class meets every row of the folded relaxation, which is tiny.
#pragma once

#include "planner/model.h"

// A lower bound on the cost of the copies; 0 if the switches fall into too many classes.
double fold_bound(Arena *arena, const Model *model, int most_classes, Watch *watch);
