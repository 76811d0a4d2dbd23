// The linear relaxation: a variable for each piece on each switch, made when a row first needs it.
#pragma once

#include "planner/lp.h"
#include "planner/model.h"

// What a span's term adds to the length of a cut beyond its value, so that short cuts win ties.
#define TERM_LENGTH 1e-7

// One copy that may be placed.
typedef struct {
    int node, piece, column;
} Copy;

// A variable for "the switch holds exactly these pieces", two or more.
typedef struct {
    Bits pieces;
    int column;
} Bundle;

typedef struct {
    int *columns; // by piece; 0 until it has one
    bool *fits;   // by span
    // By span, at the last solution: how far the switch holds all of it, plus TERM_LENGTH.
    double *lengths;
    Bits support, whole; // the pieces that the last solution holds in part, and in full
    VEC(Bundle) bundles;
    bool bundles_tried;
    int *
        flank_columns[SIDE_MIDDLE]; // by piece, 0 if it does not fit; NULL until flanks.h adds them
} Site;

typedef struct {
    Arena *arena;
    const Model *model;
    Lp *lp;
    const Bits *guide; // by node: the best plan so far. Cuts that it only just meets win ties.
    Site *sites;       // by node
    VEC(Copy) copies;
    int *waiver_columns;  // by waiver; 0 until it has one
    Ints leading_columns; // of waivers and changes, which are branched on before copies
    bool is_integral;     // the last solution
} Relaxation;

Relaxation *relaxation_create(Arena *arena, const Model *model, const Bits *guide, Lp *lp);
// Takes in the solution that the LP has just found.
void relaxation_read(Relaxation *relaxation);
double relaxation_share(const Relaxation *relaxation, int node, int piece);
int relaxation_column(Relaxation *relaxation, int node, int piece);
// How far the last solution waives the paths that start at the state.
double relaxation_waived(const Relaxation *relaxation, const State *start);
// Drafts a term that is 1 if they are waived, where the model has waivers.
void relaxation_draft_waiver(Relaxation *relaxation, const State *start);
// Drafts a term that is at least 1 when the switch holds the span, and least at the last solution.
void relaxation_draft_span(Relaxation *relaxation, int node, int span, double coefficient);

// These add rows that the last solution breaks, and return how many.
int relaxation_cut_capacity(Relaxation *relaxation);
// Whether the switch has few enough bundles for each to get a variable.
bool relaxation_has_few_bundles(const Relaxation *relaxation, int node);
// Describes switches that hold fractions exactly, by their bundles, where those are few.
int relaxation_add_bundles(Relaxation *relaxation);

// One switch's step along a path, by milestone: the shortest cuts on `leaving` from those on
// `arriving`, and the span that each takes. No length passes 1.
void relaxation_step(const Relaxation *relaxation, const State *state, const double *arriving,
                     double *leaving, int *spans);
