// The mean_hops term. It is 1, plus a variable for each switch: the share of the paths going on
// from there that are still unfinished.
//
// A path cut that stops at that switch bounds one prefix's part in it, and a row adds up such cuts
// over all prefixes. Prefixes are told apart just as far as the current solution treats them
// differently, so the rows are true everywhere and exact at an integral solution.
#pragma once

#include "planner/relaxation.h"

typedef struct HopCuts HopCuts;

HopCuts *hop_cuts_create(Relaxation *relaxation);
// Adds rows that the last solution breaks, and returns how many. It may leave out rows that
// together understate the cost by no more than `slack`.
int hop_cuts_add(HopCuts *cuts, double slack);
