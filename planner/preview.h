// What can be known of the cheapest plan before the search sets up its LP.
#pragma once

#include "planner/volume.h"

// Tries ever slower bounds for as long as the incumbent is not proved, and offers it plans.
Narrowing preview_run(Arena *arena, Incumbent *incumbent, Watch *watch);
