// All in-out paths at once, as a DAG in which paths that go on alike share their states. Each walk
// from a state that starts to one that ends is exactly one path.
//
// A path that begins with another is finished where that one ends. Unless state has a scope, it may
// have no walk of its own, and then adds its weight to the shorter one. The paths around failures
// weigh nothing, and may repeat others.
#pragma once

#include "planner/duties.h"
#include "planner/watch.h"

typedef struct {
    int *at;
    int count;
} StateList;

typedef struct {
    int node;
    int duty;   // the same along a walk
    int waiver; // of the paths that start here, if the automaton has waivers
    bool starts, ends;
    bool is_due; // the program must be finished on leaving: a path ends, or reaches `max_hops`
    StateList before, after;
    double prefixes; // walks from a start up to here
    double weight;   // in a mean, of each path that ends here
    double onward;   // the weights of the ways to go on from here to an end, by at least one link
} State;

// Leave for one pair not to finish one tenant's program.
typedef struct {
    int tenant;
    Pair pair;
    double demand;
} Waiver;

typedef VEC(Waiver) Waivers;

typedef struct {
    State *states; // each after those before it
    int state_count, node_count;
    size_t arc_count;
    double paths, volume; // their number, and their weights in all
    Ints *states_of;      // by node
    double *crossing;     // by node: the paths through it
    double *load;         // by node: the weights of those
    Bits *admitted;       // by node: the segments of the tenants whose traffic names it as a source
    Bits *unsuited;       // by node: the segments whose scope rules it out, as paths go around it
    Duties duties;
    ProgramSet routed; // the tenants that have paths
    Waivers waivers;
} Automaton;

// Returns NULL if the watch expires, or if a source has too many paths to list.
const Automaton *automaton_build(Arena *arena, const Problem *problem, Watch *watch);
// The same with a waiver for each pair, whose paths start at states that nothing leads to. It rules
// out no switch, and its weights mean nothing.
const Automaton *automaton_build_waivable(Arena *arena, const Problem *problem, Watch *watch);
// Derives `states_of`, `arc_count` and each state's `prefixes` and `onward` from the rest.
void automaton_index(Arena *arena, Automaton *automaton);
