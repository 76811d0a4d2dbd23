#include "planner/header_cuts.h"

#include "planner/header.h"

static bool could_go_on(const Model *model, int piece, Bits finished) {
    EACH_BIT (index, model->pieces.at[piece].segments & ~finished)
        if (bits_include(finished, model->problem->segments.at[index].after))
            return true;
    return false;
}

// Drafts "the switch drops a piece that it ran, or gains one that it could run next". Returns how
// many it ran.
static int draft_change(Relaxation *relaxation, HeaderStep step) {
    const Model *model = relaxation->model;
    int ran = 0;
    EACH_BIT (piece, model->allowed[step.node]) {
        bool has_run = model->pieces.at[piece].segments & step.after & ~step.before;
        bool is_held = bits_has(relaxation->sites[step.node].whole, piece);
        if (has_run || (!is_held && could_go_on(model, piece, step.after)))
            lp_draft_term(relaxation->lp, relaxation_column(relaxation, step.node, piece),
                          has_run ? -1 : 1);
        ran += has_run;
    }
    return ran;
}

int header_cuts_add(Relaxation *relaxation) {
    const Model *model = relaxation->model;
    if (!model->limits_header || !relaxation->is_integral)
        return 0;
    Arena *scratch = arena_child(relaxation->arena);
    const Bits *admitted = model->automaton->admitted;
    Bits *held = NEW_ARRAY(scratch, Bits, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        held[node] = model_segments(model, relaxation->sites[node].whole);
    HeaderTrail trail = header_find_overflow(scratch, model->problem, admitted, held);
    int added = 0;
    // Every switch that holds the same as the trail's last could take its place.
    for (int node = 0; trail.count && node < model->node_count; node++) {
        int last = trail.at[0].node;
        if (held[node] != held[last] || (trail.count == 1 && admitted[node] != admitted[last]))
            continue;
        trail.at[0].node = node;
        int ran = 0;
        EACH (step, trail)
            ran += draft_change(relaxation, *step);
        lp_add_row(relaxation->lp, 1 - ran, false);
        added++;
    }
    arena_destroy(scratch);
    return added;
}
