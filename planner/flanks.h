// For switches whose bundles are too many to list. Its shares let a switch hold a little less than
// the whole of each piece, which no plan can. So one where paths start gets a variable for each
// head, one where they are due a variable for each tail, and a row keeps those to what really fits.
#pragma once

#include "planner/relaxation.h"

typedef struct Flanks Flanks;

Flanks *flanks_create(Relaxation *relaxation);
// Does so for the switches that the last solution crowds, and returns how many.
int flanks_add(Flanks *flanks);
