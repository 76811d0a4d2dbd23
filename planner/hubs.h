// Trees of switches whose leaves all talk to one another along the tree.
//
// The copies of any one piece must part every two leaves, and a copy on a switch with d branches
// makes d - 1 more parts (a leaf counts as having two). So
//
//     sum over the switches of (branches - 1) * holds(switch, piece) >= leaves - 1
//
// Path cuts alone are met by half a copy on each leaf, which is half the truth in a fabric.
#pragma once

#include "planner/automaton.h"

typedef struct {
    int node;
    double coefficient;
} HubTerm;

typedef struct {
    VEC(HubTerm) terms;
    double lower;
} Hub;

typedef struct {
    VEC(Hub) each;
    Hub mean; // of the first few, as many as spread most evenly over the switches
} Hubs;

Hubs hubs_find(Arena *arena, const Automaton *automaton, Watch *watch);
