// Best effort: covers as much demand as can be, and then plans for the pairs that it covers.
#pragma once

#include "planner/search.h"

// The outcome's model is of the covered pairs. It has no plan if none of any demand can be covered.
// Sets the plan's figures on coverage, or its `reason` for too many pairs, in `kept`.
Outcome coverage_search(Arena *kept, Arena *arena, const Problem *problem,
                        const Automaton *automaton, Plan *plan, Watch *watch);
