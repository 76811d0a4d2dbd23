// Solves each district of a layered network as a problem of its own. The simplex method takes time
// by the square of its program's size, so that is far quicker than one program for all.
//
// Districts share the cost of each copy on a switch that several cross. However they share it, the
// costs of any plan's parts add up to the plan's, and so their bounds add up to a bound.
#pragma once

#include "planner/incumbent.h"

// Returns a lower bound, 0 if the network has no districts, and offers their plans put together.
double district_search(Arena *arena, Incumbent *incumbent, Watch *watch);
