// A variable for each switch that could stay as the previous plan has it: 1 if it holds anything
// else. They are what the search minimises, or their sum has a limit.
#pragma once

#include "planner/relaxation.h"

typedef struct ChangeRows ChangeRows;

ChangeRows *change_rows_create(Relaxation *relaxation);
// Ties in the copies and bundles that have been made since the last call. Do so before each solve.
void change_rows_update(ChangeRows *rows);
