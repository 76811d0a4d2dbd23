// One packet's way through one of the two networks.
#pragma once

#include "verify/lab.h"

// Where packets enter and how they find their way.
typedef struct {
    Ints nodes;       // the switches to steer them along; only the first, if they are not steered
    int last_port;    // on which they leave the last of those, or UNSTEERED
    bool is_admitted; // they enter where the program applies to them
    bool is_unloaded; // the first switch has none of its entries
    const Crossing *last_crossing; // by which they reach the last switch; NULL for the cheapest
} Course;

// The course along those switches to a host of the last.
Course course_to_host(const Lab *lab, Ints nodes);

// A write or a table lookup.
typedef struct {
    int visit;
    int owner; // as in an Outline
    bool is_lookup, is_in_condition;
    bool is_load; // added code that gives a segment a carried value
    const char *name;
    P4Value value;
    const char *entry; // what the lookup matched
    Place place;
} Note;

typedef enum {
    COUNTER_FORGED,
    COUNTER_MISMATCHED,
    COUNTER_EARLY,
    COUNTER_UNFINISHED,
    COUNTERS
} Counter;

extern const char *const COUNTER_NAMES[COUNTERS];

typedef struct {
    int node;
    int parent; // the visit before, or -1
    int step;   // in the course, or -1 once off it
    P4Packet in;
    P4Packets out;
    bool is_counted[COUNTERS];
    Bits finished; // once this switch has seen it, going by the segments that switches have
    Bits ran;      // the segments that were seen to run here
} Visit;

// A frame that leaves on a host port or to the CPU.
typedef struct {
    int visit;
    P4Packet frame;
} Delivery;

typedef struct {
    VEC(Visit) visits; // each after its parent
    VEC(Delivery) deliveries;
    VEC(Note) notes;
    // It loops for ever, or steering overruled unmarked code that sent it to the CPU, or the
    // original program hands a router what is no longer sound IP.
    bool is_void;
} Journey;

typedef struct {
    const Course *course;
    P4Packet packet;
    uint64_t serial; // sets the clocks and the random numbers
    Bits skipped;    // the segments that the reference's first switch leaves out
} Departure;

MUST_CHECK bool journey_make(Arena *arena, Lab *lab, Side side, const Departure *departure,
                             Journey *journey);
