// Rows against switches that, one after another, leave more to carry than the header has room for.
#pragma once

#include "planner/relaxation.h"

// Adds rows that the last solution breaks, if it is integral, and returns how many.
int header_cuts_add(Relaxation *relaxation);
