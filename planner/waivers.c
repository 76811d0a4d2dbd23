#include "planner/waivers.h"

enum { NONE = -1 };
static const double MARGIN = 0.02;

// Up to two of the switches that hold a piece on the paths onward from a state.
typedef struct {
    int first, second;
} Holders;

static void add_holder(Holders *holders, int node) {
    if (holders->first == NONE)
        holders->first = node;
    else if (holders->second == NONE && node != holders->first)
        holders->second = node;
}

// By state.
static Holders *find_holders(Arena *arena, const Model *model, const Bits *held, int piece) {
    const Automaton *automaton = model->automaton;
    Holders *holders = NEW_ARRAY(arena, Holders, automaton->state_count);
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        const State *state = &automaton->states[index];
        bool holds = bits_has(held[state->node] & ~model_course(model, state)->skipped, piece);
        holders[index] = (Holders){holds ? state->node : NONE, NONE};
        EACH (next, state->after) {
            add_holder(&holders[index], holders[*next].first);
            add_holder(&holders[index], holders[*next].second);
        }
    }
    return holders;
}

void waivers_for_rules(Arena *arena, const Model *model, const Bits *held, bool *is_waived) {
    const Automaton *automaton = model->automaton;
    const State *states = automaton->states;
    for (const State *state = states; state < states + automaton->state_count; state++)
        if (state->starts && !bits_include(held[state->node], model_course(model, state)->tied))
            is_waived[state->waiver] = true;
    Arena *scratch = arena_child(arena);
    EACH_BIT (piece, model->per_pair) {
        const Holders *holders = find_holders(scratch, model, held, piece);
        for (int index = 0; index < automaton->state_count; index++)
            if (states[index].starts && holders[index].second != NONE)
                is_waived[states[index].waiver] = true;
    }
    arena_destroy(scratch);
}

static int cut_tied(Relaxation *relaxation, const State *start) {
    const Model *model = relaxation->model;
    EACH_BIT (piece, model_course(model, start)->tied) {
        if (relaxation_share(relaxation, start->node, piece) +
                relaxation_waived(relaxation, start) >=
            1 - MARGIN)
            continue;
        if (bits_has(model->allowed[start->node], piece))
            lp_draft_term(relaxation->lp, relaxation_column(relaxation, start->node, piece), 1);
        relaxation_draft_waiver(relaxation, start);
        lp_add_row(relaxation->lp, 1, true);
        return 1;
    }
    return 0;
}

static int cut_per_pair(Arena *scratch, Relaxation *relaxation, int piece) {
    const Model *model = relaxation->model;
    Bits *support = NEW_ARRAY(scratch, Bits, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        support[node] = relaxation->sites[node].support;
    const Holders *holders = find_holders(scratch, model, support, piece);
    int added = 0;
    for (int index = 0; index < model->automaton->state_count; index++) {
        const State *state = &model->automaton->states[index];
        if (!state->starts || holders[index].second == NONE)
            continue;
        lp_draft_term(relaxation->lp, relaxation_column(relaxation, holders[index].first, piece),
                      -1);
        lp_draft_term(relaxation->lp, relaxation_column(relaxation, holders[index].second, piece),
                      -1);
        relaxation_draft_waiver(relaxation, state);
        added += lp_cut_if_violated(relaxation->lp, -1, MARGIN);
    }
    return added;
}

int waiver_cuts_add(Relaxation *relaxation) {
    const Model *model = relaxation->model;
    int added = 0;
    for (int index = 0; index < model->automaton->state_count; index++)
        if (model->automaton->states[index].starts)
            added += cut_tied(relaxation, &model->automaton->states[index]);

    Arena *scratch = arena_child(relaxation->arena);
    EACH_BIT (piece, model->per_pair)
        added += cut_per_pair(scratch, relaxation, piece);
    arena_destroy(scratch);
    return added;
}
