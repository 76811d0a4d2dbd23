#include "planner/path_cuts.h"

#include <stdlib.h>

#include "planner/waivers.h"

// Most violated cuts say much the same, so a round takes only a few through each switch.
enum { NONE = -1, CUTS_PER_SWITCH = 8 };
enum { STEPS_BETWEEN_POLLS = 100000 };
static const double VIOLATED = 1 - 2e-2;

// The shortest way to or from one milestone on leaving one state.
typedef struct {
    int span;  // taken at the state (backwards) or at `state` (forwards)
    int state; // the neighbour, or NONE at the path's end
} Step;

typedef struct {
    double length;
    int cell;
} Candidate;

typedef struct {
    int node, span;
} Term;

struct PathCuts {
    Relaxation *relaxation;
    const Model *model;
    Watch *watch;
    int since_poll; // steps traced
    // By cell, which is state * milestone_count + milestone.
    double *length_before, *length_after;
    Step *back, *ahead;
    bool *is_traced; // its shortest cut, in this round
    VEC(Candidate) candidates;
    VEC(Term) terms;
    const State *start; // of the path that those are on
    int *uses;          // [node * piece count + a span's first piece], in this round
};

PathCuts *path_cuts_create(Relaxation *relaxation, Watch *watch) {
    Arena *arena = relaxation->arena;
    const Model *model = relaxation->model;
    size_t cells = (size_t)model->automaton->state_count * model->milestone_count;
    PathCuts *cuts = NEW(arena, PathCuts);
    *cuts = (PathCuts){.relaxation = relaxation,
                       .model = model,
                       .watch = watch,
                       .length_before = NEW_ARRAY(arena, double, cells),
                       .length_after = NEW_ARRAY(arena, double, cells),
                       .back = NEW_ARRAY(arena, Step, cells),
                       .ahead = NEW_ARRAY(arena, Step, cells),
                       .is_traced = NEW_ARRAY(arena, bool, cells),
                       .uses = NEW_ARRAY(arena, int, model->node_count * model->pieces.count)};
    return cuts;
}

// Returns whether any cut is violated.
static bool measure_from_starts(PathCuts *cuts) {
    const Model *model = cuts->model;
    int width = model->milestone_count;
    bool violated = false;
    double arriving[MAX_MILESTONES] = {0};
    int from[MAX_MILESTONES] = {0}, spans[MAX_MILESTONES] = {0};
    for (int index = 0; index < model->automaton->state_count; index++) {
        const State *state = &model->automaton->states[index];
        double at_first = state->starts ? relaxation_waived(cuts->relaxation, state) : 1;
        for (int milestone = 0; milestone < width; milestone++) {
            arriving[milestone] = at_first;
            from[milestone] = NONE;
        }
        EACH (previous, state->before)
            for (int piece = 0; piece < model->entered; piece++)
                if (cuts->length_before[*previous * width + piece] < arriving[piece]) {
                    arriving[piece] = cuts->length_before[*previous * width + piece];
                    from[piece] = *previous;
                }
        double *leaving = &cuts->length_before[index * width];
        relaxation_step(cuts->relaxation, state, arriving, leaving, spans);
        for (int milestone = 0; milestone < width; milestone++)
            cuts->back[index * width + milestone] =
                (Step){spans[milestone], from[model->spans.at[spans[milestone]].first]};
        violated |= state->is_due && leaving[model->finished] < VIOLATED;
    }
    return violated;
}

static void pass_lengths_back(PathCuts *cuts, int index) {
    const Model *model = cuts->model;
    const State *state = &model->automaton->states[index];
    int width = model->milestone_count;
    const double *lengths = cuts->relaxation->sites[state->node].lengths;
    double arriving[MAX_MILESTONES];
    int spans[MAX_MILESTONES];
    for (int milestone = 0; milestone < width; milestone++)
        arriving[milestone] = 1;
    const Course *course = model_course(model, state);
    for (int i = course->first_span, end = course->end_span; i < end; i++) {
        const Span *span = &model->spans.at[i];
        double length = lengths[i] + cuts->length_after[index * width + span->last];
        if (length < arriving[span->first]) {
            arriving[span->first] = length;
            spans[span->first] = i;
        }
    }
    for (int piece = 0; piece < width; piece++) {
        if (piece == model->entered || arriving[piece] >= VIOLATED)
            continue;
        EACH (previous, state->before)
            if (arriving[piece] < cuts->length_after[*previous * width + piece]) {
                cuts->length_after[*previous * width + piece] = arriving[piece];
                cuts->ahead[*previous * width + piece] = (Step){spans[piece], index};
            }
    }
}

static void measure_to_ends(PathCuts *cuts) {
    const Automaton *automaton = cuts->model->automaton;
    int width = cuts->model->milestone_count;
    for (int cell = 0; cell < automaton->state_count * width; cell++) {
        cuts->length_after[cell] = automaton->states[cell / width].is_due ? 0 : 1;
        cuts->ahead[cell].state = NONE;
        cuts->is_traced[cell] = false;
    }
    for (int index = automaton->state_count - 1; index >= 0; index--)
        if (automaton->states[index].before.count)
            pass_lengths_back(cuts, index);
}

static int cell_before(const PathCuts *cuts, int cell) {
    const Model *model = cuts->model;
    Step step = cuts->back[cell];
    return step.state == NONE
               ? NONE
               : step.state * model->milestone_count + model->spans.at[step.span].first;
}

static int cell_after(const PathCuts *cuts, int cell) {
    const Model *model = cuts->model;
    Step step = cuts->ahead[cell];
    return step.state == NONE
               ? NONE
               : step.state * model->milestone_count + model->spans.at[step.span].last;
}

static bool share_their_cut(const PathCuts *cuts, int earlier, int later) {
    return earlier != NONE && later != NONE && cell_after(cuts, earlier) == later &&
           cell_before(cuts, later) == earlier &&
           cuts->ahead[earlier].span == cuts->back[later].span;
}

// Without this, a long path's cut would be traced again from each of its cells.
static void mark_traced(PathCuts *cuts, int cell) {
    for (int at = cell; share_their_cut(cuts, cell_before(cuts, at), at);)
        cuts->is_traced[at = cell_before(cuts, at)] = true;
    for (int at = cell; share_their_cut(cuts, at, cell_after(cuts, at));)
        cuts->is_traced[at = cell_after(cuts, at)] = true;
}

static int *uses_of(PathCuts *cuts, const Term *term) {
    int piece = bits_next(cuts->model->spans.at[term->span].pieces, 0);
    return &cuts->uses[term->node * cuts->model->pieces.count + piece];
}

// Returns false if this round has had enough cuts with the term.
static bool add_term(PathCuts *cuts, int state, int span) {
    const Automaton *automaton = cuts->model->automaton;
    Term term = {automaton->states[state].node, span};
    cuts->since_poll++;
    if (!cuts->relaxation->sites[term.node].fits[span])
        return true;
    PUSH(cuts->relaxation->arena, &cuts->terms, term);
    return automaton->waivers.count || *uses_of(cuts, &term) < CUTS_PER_SWITCH;
}

// Collects the terms of the shortest cut through the cell, unless one of them is used up.
static bool trace(PathCuts *cuts, int cell) {
    int width = cuts->model->milestone_count;
    cuts->terms.count = 0;
    mark_traced(cuts, cell);
    for (int here = cell; here != NONE; here = cell_before(cuts, here)) {
        if (!add_term(cuts, here / width, cuts->back[here].span))
            return false;
        cuts->start = &cuts->model->automaton->states[here / width];
    }
    for (int here = cell; cuts->ahead[here].state != NONE; here = cell_after(cuts, here))
        if (!add_term(cuts, cuts->ahead[here].state, cuts->ahead[here].span))
            return false;
    return true;
}

static bool add_if_fresh(PathCuts *cuts, Arena *scratch, Map *seen) {
    // Each pair that may be waived needs a cut of its own, and one a round is enough.
    bool has_waiver = cuts->model->automaton->waivers.count;
    uint64_t hash = has_waiver ? cuts->start->waiver : 0;
    for (size_t i = 0; !has_waiver && i < cuts->terms.count; i++) {
        const Term *term = &cuts->terms.at[i];
        Bits pieces = cuts->model->spans.at[term->span].pieces;
        hash += random_mix(random_mix(term->node + 1) + (uint64_t)pieces +
                           3 * (uint64_t)(pieces >> 64));
    }
    int fresh = (int)seen->count;
    if (map_intern(scratch, seen, &hash, sizeof hash, fresh) != fresh)
        return false;
    EACH (term, cuts->terms) {
        ++*uses_of(cuts, term);
        relaxation_draft_span(cuts->relaxation, term->node, term->span, 1);
    }
    relaxation_draft_waiver(cuts->relaxation, cuts->start);
    lp_add_row(cuts->relaxation->lp, 1, true);
    return true;
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return a->cell - b->cell;
}

static bool must_stop(PathCuts *cuts) {
    if (cuts->since_poll < STEPS_BETWEEN_POLLS)
        return false;
    cuts->since_poll = 0;
    return watch_expired(cuts->watch);
}

int path_cuts_add(PathCuts *cuts) {
    const Model *model = cuts->model;
    if (!measure_from_starts(cuts))
        return 0;
    measure_to_ends(cuts);
    cuts->candidates.count = 0;
    for (int cell = 0; cell < model->automaton->state_count * model->milestone_count; cell++) {
        double length = cuts->length_before[cell] + cuts->length_after[cell];
        if (length < VIOLATED)
            PUSH(cuts->relaxation->arena, &cuts->candidates, (Candidate){length, cell});
    }
    qsort(cuts->candidates.at, cuts->candidates.count, sizeof(Candidate), compare_candidates);
    memset(cuts->uses, 0, model->node_count * model->pieces.count * sizeof *cuts->uses);
    Arena *scratch = arena_child(cuts->relaxation->arena);
    Map seen = {0};
    int added = 0;
    EACH (candidate, cuts->candidates) {
        if (cuts->is_traced[candidate->cell])
            continue;
        added += trace(cuts, candidate->cell) && add_if_fresh(cuts, scratch, &seen);
        if (added && must_stop(cuts)) // adding no row would call the solution valid
            break;
    }
    arena_destroy(scratch);
    return added;
}

// Adds "one copy at most" along the walk that `back` leads from the state.
static void add_scope_row(PathCuts *cuts, int piece, int last) {
    for (int index = last; index != NONE; index = cuts->back[index].state) {
        int node = cuts->model->automaton->states[index].node;
        if (bits_has(cuts->model->allowed[node], piece))
            lp_draft_term(cuts->relaxation->lp, relaxation_column(cuts->relaxation, node, piece),
                          -1);
    }
    lp_add_row(cuts->relaxation->lp, -1, true);
}

static int cut_scope(PathCuts *cuts, int piece) {
    const Automaton *automaton = cuts->model->automaton;
    double *most_met = cuts->length_before;
    int added = 0;
    memset(cuts->uses, 0, automaton->node_count * sizeof *cuts->uses);
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &automaton->states[index];
        int fullest = NONE;
        EACH (previous, state->before)
            if (fullest == NONE || most_met[*previous] > most_met[fullest])
                fullest = *previous;
        double share = bits_has(model_course(cuts->model, state)->skipped, piece)
                           ? 0
                           : relaxation_share(cuts->relaxation, state->node, piece);
        most_met[index] = share + (fullest == NONE ? 0 : most_met[fullest]);
        cuts->back[index].state = fullest;
        if (share > 0 && most_met[index] > 2 - VIOLATED && !cuts->uses[state->node]++) {
            add_scope_row(cuts, piece, index);
            added++;
        }
    }
    return added;
}

static bool cut_global(Relaxation *relaxation, int piece) {
    EACH (copy, relaxation->copies)
        if (copy->piece == piece)
            lp_draft_term(relaxation->lp, copy->column, -1);
    return lp_cut_if_violated(relaxation->lp, -1, 1 - VIOLATED);
}

int path_cuts_add_scopes(PathCuts *cuts) {
    const Model *model = cuts->model;
    int added = 0;
    EACH_BIT (piece, model->global)
        added += cut_global(cuts->relaxation, piece);
    if (model->automaton->waivers.count)
        return added + waiver_cuts_add(cuts->relaxation);
    EACH_BIT (piece, model->per_pair)
        added += cut_scope(cuts, piece);
    return added;
}
