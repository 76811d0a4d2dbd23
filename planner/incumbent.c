#include "planner/incumbent.h"

#include <math.h>
#include <stdlib.h>

// A search that has a plan and ends sooner than this does better without the hunt.
enum { WORK_BEFORE_HUNT = 2000000 };

static int compare_crossings(const void *left, const void *right, void *context) {
    const double *crossing = context;
    int a = *(const int *)left, b = *(const int *)right;
    return crossing[a] == crossing[b] ? a - b : crossing[a] < crossing[b] ? -1 : 1;
}

Incumbent *incumbent_create(Arena *arena, const Model *model) {
    Incumbent *incumbent = NEW(arena, Incumbent);
    *incumbent = (Incumbent){.arena = arena,
                             .model = model,
                             .placer = placer_create(arena, model),
                             .held = NEW_ARRAY(arena, Bits, model->node_count),
                             .cost = INFINITY,
                             .current = NEW_ARRAY(arena, Bits, model->node_count),
                             .trial = NEW_ARRAY(arena, Bits, model->node_count)};
    Ints *order = &incumbent->quietest_first;
    for (int node = 0; node < model->node_count; node++)
        if (model->automaton->states_of[node].count || model->allowed[node])
            PUSH(arena, order, node);
    if (order->count)
        qsort_r(order->at, order->count, sizeof(int), compare_crossings,
                model->automaton->crossing);
    EACH (node, *order)
        PUSH(arena, &incumbent->shuffled, *node);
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

static void move_to_trial(Incumbent *incumbent, double cost) {
    incumbent->current_cost = cost;
    memcpy(incumbent->current, incumbent->trial, incumbent->model->node_count * sizeof(Bits));
}

// Returns its cost.
static double offer_trial(Incumbent *incumbent) {
    const Model *model = incumbent->model;
    double cost = placement_cost(incumbent->placer, incumbent->trial);
    if (isinf(cost) || cost > incumbent->cost)
        return cost;
    if (cost == incumbent->cost && (model->aim != AIM_COST || spread(model, incumbent->trial) >=
                                                                  spread(model, incumbent->held)))
        return cost;
    incumbent->cost = cost;
    memcpy(incumbent->held, incumbent->trial, model->node_count * sizeof(Bits));
    move_to_trial(incumbent, cost);
    return cost;
}

static bool complete_trial(Incumbent *incumbent, bool early) {
    return early ? placement_complete_early(incumbent->placer, incumbent->trial)
                 : placement_complete_late(incumbent->placer, incumbent->trial);
}

// Spare copies can pay for themselves in hops, so the trial is offered with and without them.
// Returns whether it is valid with them.
static bool complete_and_offer(Incumbent *incumbent, bool early) {
    bool may_waive = incumbent->model->aim == AIM_WAIVED_DEMAND;
    if (may_waive)
        offer_trial(incumbent);
    if (!complete_trial(incumbent, early) && !may_waive)
        return false;
    bool is_valid = isfinite(offer_trial(incumbent));
    if (may_waive)
        return is_valid;
    placement_thin(incumbent->placer, incumbent->trial, &incumbent->quietest_first);
    offer_trial(incumbent);
    return is_valid;
}

// Gives the switch the pieces, and as many of its old ones as still fit.
static void impose(Incumbent *incumbent, int node, Bits pieces) {
    const Model *model = incumbent->model;
    Bits old = incumbent->trial[node], held = model->required[node];
    Bits wishes[] = {pieces, old};
    for (size_t i = 0; i < COUNT_OF(wishes); i++)
        EACH_BIT (piece, wishes[i] & ~held)
            if (model_can_hold(model, node, held | bit(piece)))
                held |= bit(piece);
    incumbent->trial[node] = held;
}

bool incumbent_build_on(Incumbent *incumbent, const Bits *start) {
    const Model *model = incumbent->model;
    bool is_valid = false;
    for (int early = 0; early < 2; early++) {
        memcpy(incumbent->trial, model->required, model->node_count * sizeof(Bits));
        for (int node = 0; start && node < model->node_count; node++)
            impose(incumbent, node, model_pieces(model, start[node]));
        is_valid |= complete_and_offer(incumbent, early);
    }
    return is_valid;
}

void incumbent_construct(Incumbent *incumbent, const Bits *start) {
    const Previous *previous = incumbent->model->problem->previous;
    if (previous)
        incumbent_build_on(incumbent, previous->held);
    if (start)
        incumbent_build_on(incumbent, start);
    if (!previous || isinf(incumbent->cost))
        incumbent_build_on(incumbent, NULL);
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
    // Rounding up would break a budget.
    bool only_whole = relaxation->is_integral || incumbent->model->sizes;
    const double thresholds[] = {only_whole ? 0.999 : 0.51, 0.01};
    for (size_t i = 0; i < (only_whole ? 1 : COUNT_OF(thresholds)) * 2; i++) {
        EACH (node, incumbent->quietest_first)
            incumbent->trial[*node] = round_node(relaxation, *node, thresholds[i / 2]);
        complete_and_offer(incumbent, i % 2);
    }
}

static int random_member(Random *random, const int *members, size_t count) {
    return members[random_below(random, (int)count)];
}

// A switch next to this one on some path, or itself.
static int random_neighbour(Incumbent *incumbent, int node) {
    const Automaton *automaton = incumbent->model->automaton;
    Random *random = &incumbent->random;
    const Ints *states = &automaton->states_of[node];
    if (!states->count)
        return node;
    const State *state = &automaton->states[random_member(random, states->at, states->count)];
    bool goes_back = !state->after.count || (state->before.count && random_below(random, 2));
    StateList list = goes_back ? state->before : state->after;
    return list.count ? automaton->states[random_member(random, list.at, list.count)].node : node;
}

// Spreads some of one switch's pieces to switches near it, which may let it or others drop theirs.
static void perturb(Incumbent *incumbent) {
    Random *random = &incumbent->random;
    Ints *nodes = &incumbent->shuffled;
    int from = random_member(random, nodes->at, nodes->count);
    for (size_t tries = 0; !incumbent->trial[from] && tries < nodes->count; tries++)
        from = random_member(random, nodes->at, nodes->count);
    Bits pieces = incumbent->trial[from];
    if (random_below(random, 2))
        pieces &= ~bits_below(random_below(random, (int)incumbent->model->pieces.count));
    else if (random_below(random, 2))
        pieces &= bits_below(1 + random_below(random, (int)incumbent->model->pieces.count));
    for (int count = 1 + random_below(random, 3); count; count--) {
        int near = random_neighbour(incumbent, from);
        impose(incumbent, random_below(random, 3) ? near : random_neighbour(incumbent, near),
               pieces);
    }
    if (random_below(random, 2))
        incumbent->trial[from] &= ~pieces | incumbent->model->required[from];
}

// In random order, but the switches that have just changed last, so that a move is not undone.
static void shuffle_for_thinning(Incumbent *incumbent) {
    int *nodes = incumbent->shuffled.at;
    int count = (int)incumbent->shuffled.count;
    for (int left = count, unchanged = count; left > 0; left--) {
        int pick = random_below(&incumbent->random, left), node = nodes[pick];
        nodes[pick] = nodes[left - 1];
        nodes[left - 1] = node;
        if (incumbent->trial[node] != incumbent->current[node]) {
            nodes[left - 1] = nodes[--unchanged];
            nodes[unchanged] = node;
        }
    }
}

static void try_move(Incumbent *incumbent) {
    const Model *model = incumbent->model;
    memcpy(incumbent->trial, incumbent->current, model->node_count * sizeof(Bits));
    perturb(incumbent);
    if (complete_trial(incumbent, random_below(&incumbent->random, 2))) {
        shuffle_for_thinning(incumbent);
        placement_thin(incumbent->placer, incumbent->trial, &incumbent->shuffled);
    } else if (model->aim != AIM_WAIVED_DEMAND) {
        return;
    }
    double cost = offer_trial(incumbent);
    // Small steps uphill, the larger the rarer, lead out of local minima.
    const Piece *piece =
        &model->pieces.at[random_below(&incumbent->random, (int)model->pieces.count)];
    double tolerance = piece->cost / (1 + random_below(&incumbent->random, 30));
    if (cost <= incumbent->current_cost + tolerance)
        move_to_trial(incumbent, cost);
}

static void go_hunting(Incumbent *incumbent, double lp_work, Watch *watch) {
    const Model *model = incumbent->model;
    if (!incumbent->hunt)
        incumbent->hunt = hunt_create(incumbent->arena, model,
                                      isfinite(incumbent->cost) ? incumbent->held : NULL);
    for (const Bits *held; (held = hunt_continue(incumbent->hunt, lp_work, watch));) {
        memcpy(incumbent->trial, held, model->node_count * sizeof(Bits));
        double cost = incumbent->cost;
        complete_and_offer(incumbent, true);
        if (incumbent->cost < cost)
            hunt_reward(incumbent->hunt);
    }
}

void incumbent_improve(Incumbent *incumbent, double lp_work, Watch *watch) {
    const Model *model = incumbent->model;
    if (model->sizes) // these moves save copies, which is no use under a budget
        return;
    // The hunt knows nothing of changes and waivers.
    bool hunts_for_cost = !model->previous && model->aim == AIM_COST && lp_work > WORK_BEFORE_HUNT;
    if (isinf(incumbent->cost) || hunts_for_cost)
        go_hunting(incumbent, lp_work, watch);
    const Automaton *automaton = model->automaton;
    while (isfinite(incumbent->cost) && incumbent->work < lp_work && !watch_expired(watch)) {
        try_move(incumbent);
        incumbent->work += 8.0 * automaton->state_count + 2.0 * (double)automaton->arc_count;
    }
}
