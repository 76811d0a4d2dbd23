#include "planner/hub_cuts.h"

#include <stdlib.h>

#include "planner/hubs.h"

// The rows are long, so a round takes only a few for each piece.
enum { CUTS_PER_PIECE = 4 };
static const double MARGIN = 0.05;

struct HubCuts {
    Relaxation *relaxation;
    Watch *watch;
    bool is_grown;
    Hubs hubs;
    double bound;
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
    *cuts = (HubCuts){.relaxation = relaxation, .watch = watch};
    return cuts;
}

// A copy's part in a row, and what each unit of that costs.
typedef struct {
    double amount, price;
} Offer;

static int compare_prices(const void *left, const void *right) {
    const Offer *a = left, *b = right;
    return (a->price > b->price) - (a->price < b->price);
}

static double cheapest_way_to_meet(Arena *arena, const Model *model, const Hub *hub, int piece) {
    VEC(Offer) offers = {0};
    EACH (term, hub->terms)
        if (bits_has(model->allowed[term->node], piece))
            PUSH(arena, &offers,
                 (Offer){term->coefficient,
                         model_copy_cost(model, term->node, piece) / term->coefficient});
    if (offers.count)
        qsort(offers.at, offers.count, sizeof(Offer), compare_prices);
    double cost = 0, left = hub->lower;
    EACH (offer, offers) {
        cost += MIN(left, offer->amount) * offer->price;
        left -= MIN(left, offer->amount);
    }
    return cost;
}

static void grow_once(HubCuts *cuts) {
    if (cuts->is_grown)
        return;
    Arena *arena = cuts->relaxation->arena;
    const Model *model = cuts->relaxation->model;
    cuts->is_grown = true;
    cuts->hubs = hubs_find(arena, model->automaton, cuts->watch);
    EACH_BIT (piece, model->everything)
        cuts->bound += cheapest_way_to_meet(arena, model, &cuts->hubs.mean, piece);
}

double hub_cuts_bound(HubCuts *cuts) {
    grow_once(cuts);
    return cuts->bound;
}

int hub_cuts_add(HubCuts *cuts) {
    grow_once(cuts);
    size_t count = cuts->hubs.each.count;
    int total = 0;
    EACH_BIT (piece, cuts->relaxation->model->everything) {
        int added = cut(cuts->relaxation, &cuts->hubs.mean, piece);
        for (size_t tried = 0; tried < count && added < CUTS_PER_PIECE; tried++)
            added += cut(cuts->relaxation, &cuts->hubs.each.at[cuts->next++ % count], piece);
        total += added;
    }
    return total;
}
