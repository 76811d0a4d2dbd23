// The problem as the search sees it: pieces to place, and what each switch may and must hold.
// Sets of pieces are Bits.
#pragma once

#include "planner/automaton.h"

// What a switch runs for a packet is a union of flanks. On the first switch of its path those are
// heads, each a piece with all before it; on the last, tails, each a piece with all after it.
typedef enum { SIDE_HEAD, SIDE_TAIL, SIDE_MIDDLE, SIDE_COUNT } Side;

// A segment, or a group of segments that stay together.
typedef struct {
    Bits segments;
    Bits before;             // every piece that must finish first; they all have smaller indices
    Bits flanks[SIDE_COUNT]; // in the middle, it is alone
    double *needs;           // by resource
    double cost;             // of one copy, latency aside

    StateScope scope;
    bool first_switch_only;
} Piece;

// Milestones are the pieces, then "the packet has entered", then "the program is finished". A
// packet that reaches a switch short of milestone `first` leaves it past milestone `last` only if
// the switch holds all of `pieces`.
typedef struct {
    int first, last;
    Bits pieces;
    double *needs;           // by resource
    int flanks[SIDE_MIDDLE]; // the piece of which `pieces` is the head, or the tail; or -1
} Span;

enum { MAX_MILESTONES = MAX_SEGMENTS + 2 };

// A duty in terms of pieces.
typedef struct {
    Bits skipped;             // its paths start with these as good as finished
    Bits tied;                // its paths must finish these on their first switch
    int first_span, end_span; // its spans, smallest first
    int *own_spans;           // by piece: the span from it to itself
} Course;

// What the search minimises.
typedef enum { AIM_COST, AIM_CHANGES, AIM_WAIVED_DEMAND } Aim;

typedef struct {
    const Problem *problem;
    const Automaton *automaton;
    int node_count;
    VEC(Piece) pieces;
    Bits everything;
    Bits needed;           // by some path
    Bits global, per_pair; // those that have that scope
    // Those that segments need, and then each once more for every tenant that has a share of it.
    Strings resources;
    int priced_resources; // how many the former are
    VEC(Bits) users;      // by resource: the segments that take of it
    double *capacity;     // [node * resources.count + resource]
    // By node: what it may hold if it had the room; what it may hold; what it must.
    Bits *permitted, *allowed, *required;
    double *copy_costs; // [node * pieces.count + piece], only in a derived model
    bool limits_header;
    int entered, finished, milestone_count;
    VEC(Span) spans;
    Course *courses; // by duty
    Aim aim;
    // With a previous plan, by node: the pieces that it held, and whether holding others is a
    // change. It is not for a switch that is reprogrammed anyway.
    Bits *previous;
    bool *can_stay;
    int most_changes;    // INT_MAX for no limit
    const double *sizes; // by piece, in whole numbers; NULL if there is no budget
    double budget;       // for the sizes of all copies
} Model;

Model *model_create(Arena *arena, const Problem *problem, const Automaton *automaton);
// The same without the reduction that depends on capacity, for those who go on to change that.
const Model *model_create_plain(Arena *arena, const Problem *problem, const Automaton *automaton);

// The same for another aim than cost, which makes copies and hops free.
Model *model_create_for(Arena *arena, const Problem *problem, const Automaton *automaton, Aim aim);

// A model on another automaton. Each of its nodes is like one of `nodes`, and a copy there costs
// factors[node * pieces.count + piece] times as much.
Model *model_derive(Arena *arena, const Model *model, const Automaton *automaton, const Ints *nodes,
                    const double *factors);

static inline const Course *model_course(const Model *model, const State *state) {
    return &model->courses[state->duty];
}

// Whether every path must finish all the pieces, and they have a cost to measure them by.
bool model_has_one_volume(const Model *model);
// The sides on which paths meet the switch, as a set.
Bits model_sides(const Model *model, int node);
// Of one copy of each, latency aside.
double model_cost(const Model *model, Bits pieces);
double model_copy_cost(const Model *model, int node, int piece);
double model_need(const Model *model, Bits pieces, int resource);
double model_capacity(const Model *model, int node, int resource);
// A resource of which the switch has too little for the pieces, or -1.
int model_shortage(const Model *model, int node, Bits pieces);
// Whether the pieces are allowed on the switch and fit there beside its required ones.
bool model_can_hold(const Model *model, int node, Bits pieces);
// The same for a span, in less time.
bool model_can_hold_span(const Model *model, int node, const Span *span);
// The pieces finished on leaving a switch that holds `held`.
Bits model_run(const Model *model, Bits held, Bits finished);
// What must be finished on arrival there for `wanted`, a union of heads, to be finished on leaving.
Bits model_wanted_before(const Model *model, Bits held, Bits wanted);
Bits model_segments(const Model *model, Bits pieces);
// The pieces that have all their segments in the set.
Bits model_pieces(const Model *model, Bits segments);
// Whether the header has room for what those finished pieces leave to carry.
bool model_may_cross(const Model *model, Bits finished);
// The segments that each switch holds, from its pieces.
Bits *model_placement(Arena *arena, const Model *model, const Bits *held);
