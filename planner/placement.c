#include "planner/placement.h"

#include <math.h>

#include "planner/header.h"
#include "planner/waivers.h"

// Prefixes that leave a state with the same pieces finished, and others not.
typedef struct {
    Bits finished;
    double prefixes;
} Tally;

// A switch's effect on the finished set distributes over intersection, so one set for each state
// speaks for all its paths.
struct Placer {
    Arena *arena;
    const Model *model;
    const State *states;
    int state_count;

    // By state: finished on every arrival; wanted by some path on leaving; held up to here.
    Bits *arriving, *wanted, *met;
    // Orders of the states in which each follows those before it, or those after it. Going level by
    // level lets a switch be filled first for the paths that have the fewest other chances.
    int *forwards, *backwards;
    int *first_tally; // by state, and one more
    VEC(Tally) tallies;
    bool *is_waived;
};

static int *order_by_level(Arena *arena, const Automaton *automaton, bool backwards) {
    int count = automaton->state_count;
    int *level = NEW_ARRAY(arena, int, count), *order = NEW_ARRAY(arena, int, count);
    int *next_slot = NEW_ARRAY(arena, int, count + 1);
    for (int step = 0; step < count; step++) {
        int index = backwards ? count - 1 - step : step;
        StateList earlier =
            backwards ? automaton->states[index].after : automaton->states[index].before;
        EACH (other, earlier)
            level[index] = MAX(level[index], level[*other] + 1);
        next_slot[level[index] + 1]++;
    }
    for (int i = 1; i < count; i++)
        next_slot[i] += next_slot[i - 1];
    for (int index = 0; index < count; index++)
        order[next_slot[level[index]]++] = index;
    return order;
}

Placer *placer_create(Arena *arena, const Model *model) {
    int count = model->automaton->state_count;
    Placer *placer = NEW(arena, Placer);
    *placer = (Placer){.arena = arena,
                       .model = model,
                       .states = model->automaton->states,
                       .state_count = count,
                       .arriving = NEW_ARRAY(arena, Bits, count),
                       .wanted = NEW_ARRAY(arena, Bits, count),
                       .met = NEW_ARRAY(arena, Bits, count),
                       .forwards = order_by_level(arena, model->automaton, false),
                       .backwards = order_by_level(arena, model->automaton, true),
                       .is_waived = NEW_ARRAY(arena, bool, model->automaton->waivers.count),
                       .first_tally = NEW_ARRAY(arena, int, count + 1)};

    return placer;
}

static bool meets_single_copies(Placer *placer, const Bits *held) {
    for (int index = 0; placer->model->per_pair && index < placer->state_count; index++) {
        const State *state = &placer->states[index];
        Bits met = 0, here = held[state->node] & placer->model->per_pair &
                             ~model_course(placer->model, state)->skipped;
        EACH (previous, state->before)
            met |= placer->met[*previous];
        if (met & here)
            return false;
        placer->met[index] = met | here;
    }
    return true;
}

static void add_tally(Placer *placer, int state, Bits held, Tally tally) {
    tally.finished = model_run(placer->model, held, tally.finished);
    if (tally.finished == placer->model->everything)
        return;
    for (size_t i = placer->first_tally[state]; i < placer->tallies.count; i++)
        if (placer->tallies.at[i].finished == tally.finished) {
            placer->tallies.at[i].prefixes += tally.prefixes;
            return;
        }
    PUSH(placer->arena, &placer->tallies, tally);
}

// INFINITY if a path ends unfinished.
static double mean_hops(Placer *placer, const Bits *held) {
    int *first = placer->first_tally;
    double further_hops = 0;
    placer->tallies.count = 0;
    for (int index = 0; index < placer->state_count; index++) {
        const State *state = &placer->states[index];
        if (state->starts)
            add_tally(placer, index, held[state->node],
                      (Tally){model_course(placer->model, state)->skipped, 1});
        EACH (previous, state->before)
            for (int i = first[*previous]; i < first[*previous + 1]; i++)
                add_tally(placer, index, held[state->node], placer->tallies.at[i]);
        first[index + 1] = (int)placer->tallies.count;
        if (state->is_due && first[index + 1] > first[index])
            return INFINITY;
        for (int i = first[index]; i < first[index + 1]; i++)
            further_hops += placer->tallies.at[i].prefixes * state->onward;
    }
    return 1 + further_hops / placer->model->automaton->volume;
}

static bool fits_header(Placer *placer, const Bits *held) {
    const Model *model = placer->model;
    Arena *scratch = arena_child(placer->arena);
    bool fits = !header_find_overflow(scratch, model->problem, model->automaton->admitted,
                                      model_placement(scratch, model, held))
                     .count;
    arena_destroy(scratch);
    return fits;
}

static Bits wanted_on_arrival(const Model *model, const State *state, Bits held, Bits wanted) {
    return model_wanted_before(model, held, wanted) & ~model_course(model, state)->skipped;
}

// Finds what is wanted of each state. With `fills`, which needs `arriving`, adds on the way what
// does not arrive and fits. Returns whether nothing is wanted before a path starts.
static bool sweep_backwards(Placer *placer, Bits *held, bool fills) {
    const Model *model = placer->model;
    bool finishes = true;
    for (int index = 0; index < placer->state_count; index++)
        placer->wanted[index] =
            placer->states[index].is_due
                ? model->everything & ~model_course(model, &placer->states[index])->skipped
                : 0;
    for (int step = 0; step < placer->state_count; step++) {
        int index = placer->backwards[step];
        const State *state = &placer->states[index];
        Bits *here = &held[state->node], wanted = placer->wanted[index];
        Bits lacking = fills ? wanted & ~*here & ~placer->arriving[index] : 0;
        for (int piece = (int)model->pieces.count - 1; lacking && piece >= 0; piece--) {
            if (!bits_has(lacking, piece))
                continue;
            if (model_can_hold(model, state->node, *here | bit(piece)))
                *here |= bit(piece);
            else
                lacking &= ~model->pieces.at[piece].before;
        }
        Bits earlier = wanted_on_arrival(model, state, *here, wanted);
        finishes &= !(state->starts && earlier);
        EACH (previous, state->before)
            placer->wanted[*previous] |= earlier;
    }
    return finishes;
}

// Adds what is wanted and fits, up to the last point that the header allows. Returns what is then
// finished.
static Bits fill_early(const Model *model, int node, Bits *held, Bits finished, Bits wanted) {
    Bits trial = *held, reached = finished;
    EACH_BIT (piece, wanted & ~reached) {
        if (!bits_include(reached, model->pieces.at[piece].before) ||
            !model_can_hold(model, node, trial | bit(piece)))
            continue;
        trial |= bit(piece);
        reached |= bit(piece);
        if (model_may_cross(model, reached)) {
            *held = trial;
            finished = reached;
        }
    }
    return finished;
}

// Finds what arrives at each state. With `fills`, which needs `wanted`, adds on the way what is
// wanted and fits. Returns whether every path finishes.
static bool sweep_forwards(Placer *placer, Bits *held, bool fills) {
    const Model *model = placer->model;
    bool finishes = true;
    for (int index = 0; index < placer->state_count; index++)
        placer->arriving[index] = placer->states[index].starts
                                      ? model_course(model, &placer->states[index])->skipped
                                      : model->everything;
    for (int step = 0; step < placer->state_count; step++) {
        int index = placer->forwards[step];
        const State *state = &placer->states[index];
        Bits *here = &held[state->node];
        Bits leaving = model_run(model, *here, placer->arriving[index]);
        if (fills)
            leaving = fill_early(model, state->node, here, leaving, placer->wanted[index]);
        if (leaving == model->everything)
            continue;
        finishes &= !state->is_due;
        EACH (next, state->after)
            placer->arriving[*next] &= leaving;
    }
    return finishes;
}

bool placement_complete_early(Placer *placer, Bits *held) {
    return sweep_backwards(placer, held, false) || sweep_forwards(placer, held, true);
}

bool placement_complete_late(Placer *placer, Bits *held) {
    return sweep_forwards(placer, held, false) || sweep_backwards(placer, held, true);
}

static double waived_demand(Placer *placer, const Bits *held) {
    const Model *model = placer->model;
    const Waivers *waivers = &model->automaton->waivers;
    memset(placer->is_waived, 0, waivers->count * sizeof(bool));
    waivers_for_rules(placer->arena, model, held, placer->is_waived);
    sweep_backwards(placer, (Bits *)held, false);
    for (int index = 0; index < placer->state_count; index++) {
        const State *state = &placer->states[index];
        if (state->starts &&
            wanted_on_arrival(model, state, held[state->node], placer->wanted[index]))
            placer->is_waived[state->waiver] = true;
    }
    double demand = 0;
    EACH (waiver, *waivers)
        demand += placer->is_waived[waiver - waivers->at] ? waiver->demand : 0;
    return demand;
}

double placement_cost(Placer *placer, const Bits *held) {
    const Model *model = placer->model;
    double cost = 0, size = 0;
    int changes = 0;
    Bits placed = 0;
    for (int node = 0; node < model->node_count; node++) {
        if (!bits_include(held[node], model->required[node]) ||
            held[node] & placed & model->global ||
            (held[node] && !model_can_hold(model, node, held[node])))
            return INFINITY;
        EACH_BIT (piece, held[node]) {
            cost += model_copy_cost(model, node, piece);
            size += model->sizes ? model->sizes[piece] : 0;
        }
        placed |= held[node];
        changes += model->previous && model->can_stay[node] && held[node] != model->previous[node];
    }
    if (changes > model->most_changes || size > model->budget ||
        (model->limits_header && !fits_header(placer, held)))
        return INFINITY;
    if (model->aim == AIM_WAIVED_DEMAND)
        return waived_demand(placer, held);
    double hops = meets_single_copies(placer, held) ? mean_hops(placer, held) : INFINITY;
    if (isinf(hops))
        return INFINITY;
    return model->aim == AIM_CHANGES ? changes : cost + model->problem->weights.hops * hops;
}

const bool *placement_waivers(const Placer *placer) {
    return placer->is_waived;
}

static void spread_losses(Placer *placer, const Bits *held, int index) {
    const State *state = &placer->states[index];
    Bits leaving = model_run(placer->model, held[state->node], placer->arriving[index]);
    EACH (next, state->after)
        if (!bits_include(leaving, placer->arriving[*next])) {
            placer->arriving[*next] &= leaving;
            spread_losses(placer, held, *next);
        }
}

static void spread_wants(Placer *placer, const Bits *held, int index) {
    const State *state = &placer->states[index];
    Bits earlier =
        wanted_on_arrival(placer->model, state, held[state->node], placer->wanted[index]);
    EACH (previous, state->before)
        if (!bits_include(placer->wanted[*previous], earlier)) {
            placer->wanted[*previous] |= earlier;
            spread_wants(placer, held, *previous);
        }
}

// No path crosses a switch twice, so what its states need of it does not depend on it.
static Bits needed_at(const Placer *placer, int node) {
    Bits needed = placer->model->required[node];
    EACH (index, placer->model->automaton->states_of[node])
        needed |= placer->wanted[*index] & ~placer->arriving[*index];
    return needed;
}

void placement_thin(Placer *placer, Bits *held, const Ints *order) {
    const Model *model = placer->model;
    sweep_forwards(placer, held, false);
    sweep_backwards(placer, held, false);
    EACH (node, *order) {
        Bits needed = held[*node] ? needed_at(placer, *node) : 0;
        if (model->previous && model->can_stay[*node] &&
            bits_include(model->previous[*node], needed))
            needed = model->previous[*node];
        if (needed == held[*node])
            continue;
        held[*node] = needed;
        EACH (index, placer->model->automaton->states_of[*node]) {
            spread_losses(placer, held, *index);
            spread_wants(placer, held, *index);
        }
    }
}
