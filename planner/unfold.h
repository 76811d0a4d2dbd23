// Automata with the same paths, whose states know more of the way that led to them.
#pragma once

#include "planner/automaton.h"

// Each path's switch number `max_hops` gets a state that is due.
const Automaton *unfold_to_depth(Arena *arena, const Automaton *automaton, int max_hops);
// A state for each prefix of a path. NULL if there would be more than `most`.
const Automaton *unfold_to_prefixes(Arena *arena, const Automaton *automaton, double most);
