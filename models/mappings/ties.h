// When a forest's classes tie exactly, as 1/3 + 2/3 does with 1, the rounding of each addition in
// floating point picks the library's answer. Fixed point cannot follow that, so the combinations of
// leaves where it matters are found beforehand and corrected by one table.
#pragma once

#include "models/mappings/forest.h"

// Further sums, of a random number for each leaf, which together identify the leaves.
enum { SIGNATURE_WORDS = 2, SIGNATURE_BITS = 32 };

// Whether the model is a forest that averages fractions which the sums do not hold exactly.
bool ties_are_possible(const Pipeline *p, const Sums *sums);
void ties_sign_leaf(const Model *model, const Tree *tree, const TreeNode *leaf, Wide *signature);
// `forest` has every tree of the model, with signatures. Finds all corrections or none.
void ties_find(Pipeline *p, const Sums *sums, Forest *forest);
// Takes the signature off the sums, and adds the table.
void ties_correct(Pipeline *p, Sums *sums, const Forest *forest);
