// Each mapping lays a family of models out as tables.
#pragma once

#include "models/sums.h"

// These leave the scores in the sums.
MUST_CHECK bool map_trees_by_codes(Pipeline *p, Sums *sums);
MUST_CHECK bool map_trees_by_depth(Pipeline *p, Sums *sums);
MUST_CHECK bool map_terms(Pipeline *p, Sums *sums);
MUST_CHECK bool map_network(Pipeline *p, Sums *sums);
// This one sets the verdict, or leaves it UNDECIDED.
MUST_CHECK bool map_quadtree(Pipeline *p, Sums *sums);

// 8, 16 or 32: the least that holds each of the variables.
int container_bits(const Variable *variables, size_t count);
// In hardware, moves each narrower feature to a variable of that many bits. Returns the statements
// that do so, which need a stage.
Strings widen_features(Pipeline *p, int bits);
// The box of all the values that the features can take.
Box whole_space(const Pipeline *p);
// The largest value from `low` to `high` that the model scales to at most `limit`, or `low` - 1.
int64_t last_at_most(const Model *model, int feature, double limit, int64_t low, int64_t high);
