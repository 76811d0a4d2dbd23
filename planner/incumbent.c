#include "planner/incumbent.h"

#include <math.h>
#include <stdlib.h>

static int compare_crossings(const void *left, const void *right, void *context) {
    const double *crossing = context;
    int a = *(const int *)left, b = *(const int *)right;
    return crossing[a] == crossing[b] ? a - b : crossing[a] < crossing[b] ? -1 : 1;
}

Incumbent *incumbent_create(Arena *arena, const Model *model) {
    Incumbent *incumbent = NEW(arena, Incumbent);
    *incumbent = (Incumbent){.model = model,
                             .placer = placer_create(arena, model),
                             .held = NEW_ARRAY(arena, Bits, model->node_count),
                             .cost = INFINITY,
                             .trial = NEW_ARRAY(arena, Bits, model->node_count)};
    Ints *order = &incumbent->quietest_first;
    for (int node = 0; node < model->node_count; node++)
        if (model->automaton->states_of[node].count)
            PUSH(arena, order, node);
    if (order->count)
        qsort_r(order->at, order->count, sizeof(int), compare_crossings,
                model->automaton->crossing);
    return incumbent;
}

// Fewer switches, then fewer copies, break ties in cost.
static long spread(const Model *model, const Bits *held) {
    long switches = 0, copies = 0;
    for (int node = 0; node < model->node_count; node++) {
        switches += held[node] != 0;
        copies += bits_count(held[node]);
    }
    return switches * model->node_count * MAX_SEGMENTS + copies;
}

static void offer_trial(Incumbent *incumbent) {
    const Model *model = incumbent->model;
    double cost = placement_cost(incumbent->placer, incumbent->trial);
    if (isinf(cost) || cost > incumbent->cost)
        return;
    if (cost == incumbent->cost &&
        spread(model, incumbent->trial) >= spread(model, incumbent->held))
        return;
    incumbent->cost = cost;
    memcpy(incumbent->held, incumbent->trial, model->node_count * sizeof(Bits));
}

// Spare copies can pay for themselves in hops, so the trial is offered with and without them.
static void complete_and_offer(Incumbent *incumbent) {
    if (!placement_complete(incumbent->placer, incumbent->trial))
        return;
    offer_trial(incumbent);
    placement_thin(incumbent->placer, incumbent->trial, &incumbent->quietest_first);
    offer_trial(incumbent);
}

void incumbent_construct(Incumbent *incumbent) {
    const Model *model = incumbent->model;
    memcpy(incumbent->trial, model->required, model->node_count * sizeof(Bits));
    complete_and_offer(incumbent);
}

// The pieces whose share reaches the threshold, largest shares first, as far as they fit.
static Bits round_node(const Relaxation *relaxation, int node, double threshold) {
    Bits held = relaxation->model->required[node];
    for (Bits untried = relaxation->sites[node].support; untried;) {
        int largest = bits_next(untried, 0);
        EACH_BIT (piece, untried)
            if (relaxation_share(relaxation, node, piece) >
                relaxation_share(relaxation, node, largest))
                largest = piece;
        if (relaxation_share(relaxation, node, largest) < threshold)
            break;
        untried &= ~bit(largest);
        if (model_can_hold(relaxation->model, node, held | bit(largest)))
            held |= bit(largest);
    }
    return held;
}

void incumbent_round(Incumbent *incumbent, const Relaxation *relaxation) {
    static const double thresholds[] = {0.51, 0.01};
    for (size_t i = 0; i < (relaxation->is_integral ? 1 : COUNT_OF(thresholds)); i++) {
        EACH (node, incumbent->quietest_first)
            incumbent->trial[*node] = round_node(relaxation, *node, thresholds[i]);
        complete_and_offer(incumbent);
    }
}
