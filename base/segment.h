// A piece of a program, as the slicer describes it and the planner places it.
#pragma once

#include "base/bits.h"
#include "base/resources.h"
#include "base/source.h"

enum { MAX_SEGMENTS = BITS_CAPACITY, MAX_PROGRAMS = 8 };

// Some of a job's programs: bit i stands for the one at index i, whatever its id.
typedef uint8_t ProgramSet;

// How many instances a segment's registers and meters may have.
typedef enum {
    SCOPE_LOCAL,    // any number; also the scope of a segment without state
    SCOPE_PER_PAIR, // the paths of a pair, in both directions, meet exactly one copy in all
    SCOPE_GLOBAL,   // exactly one copy in the network
} StateScope;

// Sets of segments hold indices into the list of segments, which is in order of id.
typedef struct {
    int id;      // the user's number
    int program; // an index into the job's programs
    Place place;
    Bits after;
    Resources needs;
    StateScope scope;
    bool first_switch_only; // it must finish on the first switch of every path
    // The other segments that a switch holds if and only if it holds this one. They all have the
    // same scope and the same predecessors outside the group, so they run on the same switch.
    Bits together;
} Segment;

typedef VEC(Segment) Segments;

// The segments that are finished after a switch that holds `held` has seen the packet.
Bits segments_run(const Segments *segments, Bits held, Bits finished);
// Every segment that must finish before the one at `index`. It includes that one on a cycle.
Bits segments_before(const Segments *segments, int index);
// The indices along a shortest dependency cycle, each after the next; empty if there is none.
Ints segments_find_cycle(Arena *arena, const Segments *segments);
// The index of the segment with that id, or -1.
int segments_find(const Segments *segments, int id);
// "local", "per-pair" or "global".
const char *scope_name(StateScope scope);
