#include "planner/district_search.h"

#include "planner/districts.h"
#include "planner/search.h"

enum { MOST_ROUNDS = 10, MOST_STALLS = 2 };
// What becomes of a district's stake in a copy that its plan does without.
static const double UNUSED = 1.0 / 64;
static const double LEAST_STAKE = 1e-9;
// A round stalls if it closes less than this share of the gap.
static const double STALL = 0.2;

// Arrays by copy are indexed [node * pieces.count + piece].
typedef struct {
    const Model *model;
    Districts districts;
    double **stakes; // by district and its own copy; it pays for one in proportion to its stake
    // The current round.
    double *all_stakes; // by copy
    Bits *held;         // pieces by node, of all the districts' plans
    bool is_binding; // a district must keep what earlier ones placed, so their plans fit together
} Sharing;

// At first, by the weight of the paths that cross the switch, and never nothing.
static double *first_stakes(Arena *arena, const Model *model, const Automaton *automaton) {
    size_t pieces = model->pieces.count;
    double *stakes = NEW_ARRAY(arena, double, (automaton->node_count * pieces));
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &automaton->states[index];
        EACH_BIT (piece, model->everything)
            stakes[state->node * pieces + piece] +=
                LEAST_STAKE + state->prefixes * (state->weight + state->onward) / automaton->volume;
    }
    return stakes;
}

static size_t whole_copy(const Sharing *sharing, const District *district, size_t own_copy) {
    size_t pieces = sharing->model->pieces.count;
    return district->nodes.at[own_copy / pieces] * pieces + own_copy % pieces;
}

// Returns a bound on its part of the cost, without the first hop.
static double solve_district(Arena *arena, Sharing *sharing, size_t index, const Bits *best,
                             Watch *watch) {
    const District *district = &sharing->districts.at[index];
    size_t count = district->nodes.count, pieces = sharing->model->pieces.count;
    double *stakes = sharing->stakes[index], *shares = NEW_ARRAY(arena, double, (count * pieces));
    for (size_t copy = 0; copy < count * pieces; copy++)
        shares[copy] = stakes[copy] / sharing->all_stakes[whole_copy(sharing, district, copy)];
    Model *model =
        model_derive(arena, sharing->model, district->automaton, &district->nodes, shares);
    Bits *start = NEW_ARRAY(arena, Bits, count);
    for (size_t own = 0; own < count; own++) {
        start[own] = model_segments(model, best[district->nodes.at[own]]);
        model->required[own] |= sharing->is_binding ? sharing->held[district->nodes.at[own]] : 0;
    }
    Outcome outcome = search_run(arena, model, GOAL_CHEAPEST_QUICKLY, start, watch);
    if (outcome.has_failed || isinf(outcome.cost))
        return 0;
    for (size_t own = 0; own < count; own++) {
        sharing->held[district->nodes.at[own]] |= outcome.held[own];
        EACH_BIT (piece, model->everything & ~outcome.held[own])
            stakes[own * pieces + piece] *= UNUSED;
    }
    return outcome.lower_bound - model->problem->weights.hops;
}

static double solve_round(Arena *arena, Sharing *sharing, Incumbent *incumbent, Watch *watch) {
    const Model *model = sharing->model;
    sharing->held = NEW_ARRAY(arena, Bits, model->node_count);
    sharing->all_stakes = NEW_ARRAY(arena, double, (model->node_count * model->pieces.count));
    EACH (district, sharing->districts)
        for (size_t copy = 0; copy < district->nodes.count * model->pieces.count; copy++)
            sharing->all_stakes[whole_copy(sharing, district, copy)] +=
                sharing->stakes[district - sharing->districts.at][copy];
    double bound = model->problem->weights.hops;
    for (size_t index = 0; index < sharing->districts.count; index++) {
        if (watch_expired(watch))
            return bound;
        Arena *scratch = arena_child(arena);
        bound += solve_district(scratch, sharing, index, incumbent->held, watch);
        arena_destroy(scratch);
    }
    incumbent_build_on(incumbent, model_placement(arena, model, sharing->held));
    return bound;
}

static double solve_rounds(Arena *arena, Incumbent *incumbent, Districts districts, Watch *watch) {
    const Model *model = incumbent->model;
    Sharing sharing = {model, districts, .stakes = NEW_ARRAY(arena, double *, districts.count)};
    for (size_t index = 0; index < districts.count; index++)
        sharing.stakes[index] = first_stakes(arena, model, districts.at[index].automaton);
    sharing.is_binding = true;
    solve_round(arena, &sharing, incumbent, watch); // for a plan; what it returns is no bound
    sharing.is_binding = false;
    double bound = 0;
    for (int round = 0, stalls = 0; round < MOST_ROUNDS && stalls < MOST_STALLS; round++) {
        double earlier_gap = incumbent->cost - bound;
        watch->progress.cost = incumbent->cost;
        watch->progress.lower_bound = fmax(watch->progress.lower_bound, bound);
        bound = fmax(bound, solve_round(arena, &sharing, incumbent, watch));
        double gap = incumbent->cost - bound;
        if (gap <= model->problem->gap * incumbent->cost)
            break;
        stalls += gap > (1 - STALL) * earlier_gap;
    }
    return bound;
}

double district_search(Arena *arena, Incumbent *incumbent, Watch *watch) {
    const Model *model = incumbent->model;
    // These rules span the districts.
    if (model->previous || model->sizes || model->limits_header || model->aim != AIM_COST)
        return 0;
    Arena *scratch = arena_child(arena);
    Districts districts =
        districts_find(scratch, model, &incumbent->quietest_first, incumbent->held);
    double bound = districts.count ? solve_rounds(scratch, incumbent, districts, watch) : 0;
    arena_destroy(scratch);
    return bound;
}
