// Says why a problem has no plan, and what would give it one.
#pragma once

#include "planner/model.h"

// For a problem that is proved infeasible. A remedy is named only after a plan was found with it.
const char *explain_infeasible(Arena *arena, const Problem *problem, const Automaton *automaton,
                               Conflict *conflict, Watch *watch);
