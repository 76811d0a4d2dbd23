#include "planner/hub_cuts.h"

#include "planner/hubs.h"

// The rows are long, so a round takes only a few for each piece.
enum { CUTS_PER_PIECE = 4 };
static const double MARGIN = 0.05;

struct HubCuts {
    Relaxation *relaxation;
    Hubs hubs;
    size_t next; // each round goes on where the last one stopped
};

static bool cut(Relaxation *relaxation, const Hub *hub, int piece) {
    EACH (term, hub->terms)
        if (bits_has(relaxation->model->allowed[term->node], piece))
            lp_draft_term(relaxation->lp, relaxation_column(relaxation, term->node, piece),
                          term->coefficient);
    return lp_cut_if_violated(relaxation->lp, hub->lower, MARGIN);
}

HubCuts *hub_cuts_create(Relaxation *relaxation, Watch *watch) {
    HubCuts *cuts = NEW(relaxation->arena, HubCuts);
    cuts->relaxation = relaxation;
    cuts->hubs = hubs_find(relaxation->arena, relaxation->model->automaton, watch);
    EACH_BIT (piece, relaxation->model->everything)
        cut(relaxation, &cuts->hubs.mean, piece);
    return cuts;
}

int hub_cuts_add(HubCuts *cuts) {
    size_t count = cuts->hubs.each.count;
    int total = 0;
    EACH_BIT (piece, cuts->relaxation->model->everything) {
        int added = 0;
        for (size_t tried = 0; tried < count && added < CUTS_PER_PIECE; tried++)
            added += cut(cuts->relaxation, &cuts->hubs.each.at[cuts->next++ % count], piece);
        total += added;
    }
    return total;
}
