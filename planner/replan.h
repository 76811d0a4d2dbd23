// Searches for the plan that reprograms the fewest switches, and of those for the cheapest.
#pragma once

#include "planner/search.h"

// Without a previous plan, this is the search for the cheapest. With one, it also sets the plan's
// figures on reprogramming. `start` is as for search_run.
Outcome replan_search(Arena *arena, const Problem *problem, const Automaton *automaton,
                      const Bits *start, Plan *plan, Watch *watch);
