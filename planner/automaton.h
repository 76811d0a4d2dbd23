// All in-out paths at once, as a DAG in which paths that go on alike share their states. Each walk
// from a state that starts to one that ends is exactly one path.
#pragma once

#include "planner/watch.h"

typedef struct {
    int *at;
    int count;
} StateList;

typedef struct {
    int node;
    bool starts, ends;
    StateList before, after;
    double prefixes; // walks from a start up to here
    double onward;   // ways to go on from here to an end, by at least one link
} State;

typedef struct {
    State *states; // each after those before it
    int state_count, node_count;
    size_t arc_count;
    double paths;
    Ints *states_of;  // by node
    double *crossing; // by node: the paths through it
    bool *bypassed;   // by node: some pair has a path through it and another around it
} Automaton;

// Returns NULL if the watch expires.
const Automaton *automaton_build(Arena *arena, const Problem *problem, Watch *watch);
