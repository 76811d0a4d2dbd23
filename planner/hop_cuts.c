#include "planner/hop_cuts.h"

// Merging strands weakens a row but leaves it true, so fractional solutions get only so many.
enum { NONE = -1, MAX_FRACTIONAL_STRANDS = 6, MANY_STRANDS = 50000, MOST_SUMS = 3 };
static const double UNFINISHED = 1 - 1e-4;

// The prefixes that reach one state with the same progress.
typedef struct {
    int state;
    int model_parent; // the strand whose progress they arrive with, or NONE where paths start
    int last_link;
    double prefixes;
    uint64_t progress; // a hash of the lengths on leaving
    bool is_unfinished, is_listed;
} Strand;

typedef struct {
    int parent, next;
} StrandLink;

struct HopCuts {
    Relaxation *relaxation;
    const Model *model;
    double *departures; // by node: the paths that go on from it
    int *columns;       // by node; 0 until it has one
    int *first_strand;  // by state, and one more
    VEC(Strand) strands;
    VEC(StrandLink) links;
    // [strand * milestone_count + milestone]
    VEC(double) lengths, weights;
    Ints spans;
    int sums_tried;
    Ints listed; // the strands of the row being drafted, parents first
};

HopCuts *hop_cuts_create(Relaxation *relaxation) {
    Arena *arena = relaxation->arena;
    const Automaton *automaton = relaxation->model->automaton;
    HopCuts *cuts = NEW(arena, HopCuts);
    *cuts = (HopCuts){.relaxation = relaxation,
                      .model = relaxation->model,
                      .departures = NEW_ARRAY(arena, double, automaton->node_count),
                      .columns = NEW_ARRAY(arena, int, automaton->node_count),
                      .first_strand = NEW_ARRAY(arena, int, automaton->state_count + 1)};
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &automaton->states[index];
        cuts->departures[state->node] += state->prefixes * state->onward;
    }
    return cuts;
}

static int add_strand(HopCuts *cuts, int state, int parent) {
    static const double at_start[MAX_MILESTONES];
    Arena *arena = cuts->relaxation->arena;
    int width = cuts->model->milestone_count, index = (int)cuts->strands.count;
    while (cuts->spans.count < (size_t)(index + 1) * width) {
        PUSH(arena, &cuts->lengths, 0);
        PUSH(arena, &cuts->weights, 0);
        PUSH(arena, &cuts->spans, 0);
    }
    double *leaving = &cuts->lengths.at[index * width];
    int *spans = &cuts->spans.at[index * width];
    relaxation_step(cuts->relaxation, &cuts->model->automaton->states[state],
                    parent == NONE ? at_start : &cuts->lengths.at[parent * width], leaving, spans);
    Strand strand = {.state = state,
                     .model_parent = parent,
                     .last_link = NONE,
                     .prefixes = parent == NONE,
                     .is_unfinished = leaving[cuts->model->finished] < UNFINISHED};
    for (int piece = 0; piece < cuts->model->entered; piece++)
        strand.progress = random_mix(strand.progress + (uint64_t)(leaving[piece] * 256 + 1.5));
    PUSH(arena, &cuts->strands, strand);
    return index;
}

static void extend_strand(HopCuts *cuts, int parent, int state) {
    int first = cuts->first_strand[state] + cuts->model->automaton->states[state].starts;
    int index = first, end = (int)cuts->strands.count;
    while (index < end && cuts->strands.at[cuts->strands.at[index].model_parent].progress !=
                              cuts->strands.at[parent].progress)
        index++;
    if (index == end) {
        bool crowded = !cuts->relaxation->is_integral && end - first >= MAX_FRACTIONAL_STRANDS;
        index = crowded ? end - 1 : add_strand(cuts, state, parent);
    }
    Strand *strand = &cuts->strands.at[index];
    strand->prefixes += cuts->strands.at[parent].prefixes;
    PUSH(cuts->relaxation->arena, &cuts->links, (StrandLink){parent, strand->last_link});
    strand->last_link = (int)cuts->links.count - 1;
}

static void find_strands(HopCuts *cuts) {
    const Automaton *automaton = cuts->model->automaton;
    cuts->strands.count = cuts->links.count = 0;
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &automaton->states[index];
        if (state->after.count) {
            if (state->starts)
                add_strand(cuts, index, NONE);
            EACH (previous, state->before)
                for (int i = cuts->first_strand[*previous]; i < cuts->first_strand[*previous + 1];
                     i++)
                    if (cuts->strands.at[i].is_unfinished)
                        extend_strand(cuts, i, index);
        }
        cuts->first_strand[index + 1] = (int)cuts->strands.count;
    }
}

// The share of the switch's departures that each prefix of the strand stands for.
static double prefix_weight(const HopCuts *cuts, const Strand *strand) {
    const State *state = &cuts->model->automaton->states[strand->state];
    return strand->is_unfinished ? state->onward / cuts->departures[state->node] : 0;
}

static double unfinished_share(const HopCuts *cuts, int node) {
    const Model *model = cuts->model;
    double share = 0;
    EACH (state, model->automaton->states_of[node])
        for (int i = cuts->first_strand[*state]; i < cuts->first_strand[*state + 1]; i++) {
            double length = cuts->lengths.at[i * model->milestone_count + model->finished];
            share += prefix_weight(cuts, &cuts->strands.at[i]) * cuts->strands.at[i].prefixes *
                     (length < 1 - UNFINISHED ? 1 : 1 - length);
        }
    return share;
}

static void list_with_ancestors(HopCuts *cuts, int index) {
    Strand *strand = &cuts->strands.at[index];
    if (strand->is_listed)
        return;
    strand->is_listed = true;
    for (int link = strand->last_link; link != NONE; link = cuts->links.at[link].next)
        list_with_ancestors(cuts, cuts->links.at[link].parent);
    PUSH(cuts->relaxation->arena, &cuts->listed, index);
}

// Drafts the strand's terms and hands its weights on to its parents.
static void draft_strand(HopCuts *cuts, int index) {
    const Model *model = cuts->model;
    int width = model->milestone_count;
    Strand *strand = &cuts->strands.at[index];
    const State *state = &model->automaton->states[strand->state];
    strand->is_listed = false;
    for (int cell = index * width; cell < (index + 1) * width; cell++) {
        double weight = cuts->weights.at[cell];
        if (weight == 0)
            continue;
        cuts->weights.at[cell] = 0;
        // After merging, a milestone may have no short cut; its own piece is always a true one.
        int span = cuts->lengths.at[cell] < 1 ? cuts->spans.at[cell]
                                              : model_course(model, state)->own_spans[cell % width];
        relaxation_draft_span(cuts->relaxation, state->node, span, weight * strand->prefixes);
        for (int link = strand->last_link; link != NONE; link = cuts->links.at[link].next)
            cuts->weights.at[cuts->links.at[link].parent * width + model->spans.at[span].first] +=
                weight;
    }
}

// Lists the switch's strands for the next row, in which its unfinished share has this coefficient.
// Returns that share without the terms that are taken off it.
static double list_strands(HopCuts *cuts, int node, double coefficient) {
    const Model *model = cuts->model;
    double share = 0;
    EACH (state, model->automaton->states_of[node])
        for (int i = cuts->first_strand[*state]; i < cuts->first_strand[*state + 1]; i++) {
            double weight = prefix_weight(cuts, &cuts->strands.at[i]);
            if (weight == 0)
                continue;
            cuts->weights.at[i * model->milestone_count + model->finished] = coefficient * weight;
            share += weight * cuts->strands.at[i].prefixes;
            list_with_ancestors(cuts, i);
        }
    return MIN(share, 1);
}

static void draft_listed(HopCuts *cuts) {
    while (cuts->listed.count)
        draft_strand(cuts, cuts->listed.at[--cuts->listed.count]);
}

// What the switch's unfinished share adds to mean_hops, at the most.
static double hops_at(const HopCuts *cuts, int node) {
    return cuts->departures[node] / cuts->model->automaton->volume;
}

static int column_of(HopCuts *cuts, int node) {
    if (!cuts->columns[node])
        cuts->columns[node] =
            lp_add_column(cuts->relaxation->lp, COLUMN_FRACTION,
                          cuts->model->problem->weights.hops * hops_at(cuts, node));
    return cuts->columns[node];
}

static bool cut_node(HopCuts *cuts, int node, double slack) {
    Lp *lp = cuts->relaxation->lp;
    double price = cuts->model->problem->weights.hops * hops_at(cuts, node);
    double margin = MAX(slack / price, 3e-7);
    if (unfinished_share(cuts, node) <= lp_value(lp, cuts->columns[node]) + margin)
        return false;
    int column = column_of(cuts, node);
    double share = list_strands(cuts, node, 1);
    draft_listed(cuts);
    if (lp_draft_norm(lp) == 0) {
        lp_set_bounds(lp, column, share, 1);
        return true;
    }
    lp_draft_clip(lp, share);
    lp_draft_term(lp, column, 1);
    return lp_cut_if_violated(lp, share, margin);
}

// The sum of all the switches' rows, which takes one pass where they take one each.
static bool cut_all_at_once(HopCuts *cuts) {
    Lp *lp = cuts->relaxation->lp;
    double hops = 0;
    for (int node = 0; node < cuts->model->node_count; node++)
        if (cuts->departures[node] > 0)
            hops += hops_at(cuts, node) * list_strands(cuts, node, hops_at(cuts, node));
    draft_listed(cuts);
    lp_draft_clip(lp, hops);
    for (int node = 0; node < cuts->model->node_count; node++)
        if (cuts->departures[node] > 0)
            lp_draft_term(lp, column_of(cuts, node), hops_at(cuts, node));
    return lp_cut_if_violated(lp, hops, 1e-3);
}

int hop_cuts_add(HopCuts *cuts, double slack) {
    if (cuts->model->problem->weights.hops == 0)
        return 0;
    find_strands(cuts);
    // Where copies cost far more than hops, that is often enough for a proof.
    if (cuts->strands.count > MANY_STRANDS && cuts->relaxation->is_integral &&
        cuts->sums_tried++ < MOST_SUMS && cut_all_at_once(cuts))
        return 1;
    int added = 0;
    for (int node = 0; node < cuts->model->node_count; node++)
        if (cuts->departures[node] > 0)
            added += cut_node(cuts, node, slack / cuts->model->node_count);
    return added;
}
