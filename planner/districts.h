// Parts a layered network into districts, such as metro rings, whose paths meet only at a backbone.
#pragma once

#include "planner/model.h"

// The paths that start in one, or those that end there, and the switches that they cross.
typedef struct {
    // It has the whole's `volume`, so its hops after the first are its part of the whole mean.
    const Automaton *automaton;
    Ints nodes; // by its own node: the whole's
} District;

typedef VEC(District) Districts;

// None unless there are several, and the backbone has little of the cost of `held`, a plan.
// `quietest_first` has the nodes on paths.
Districts districts_find(Arena *arena, const Model *model, const Ints *quietest_first,
                         const Bits *held);
