#include "planner/hunt.h"

enum { NONE = -1, MOVES_BETWEEN_POLLS = 64, STATES_PER_WORK = 4 };
// The share by which each move shifts the penalty, and how far that may go from where it starts.
static const double PENALTY_STEP = 0.01, PENALTY_RANGE = 1e4;

typedef struct {
    int state;
    Bits leaving;
} Change;

struct Hunt {
    Arena *arena;
    const Model *model;
    const State *states;
    Random random;
    double work;
    double cost, best_cost;        // of the copies; the second is INFINITY before there is a plan
    double penalty, first_penalty; // what one failing state is worth, in units of cost
    Bits *held;                    // by node
    Bits *leaving;                 // by state: finished by every path
    Ints failing;                  // the states that are due and unfinished, in any order
    int *slot;                     // by state: its index in `failing`, or NONE
    // The current move: the states to look at again, as a bitmap, and what to undo.
    uint64_t *is_stale;
    VEC(Change) changes;
};

static void set_leaving(Hunt *hunt, int index, Bits leaving) {
    hunt->leaving[index] = leaving;
    bool fails = hunt->states[index].is_due && leaving != hunt->model->everything;
    if (fails && hunt->slot[index] == NONE) {
        hunt->slot[index] = (int)hunt->failing.count;
        PUSH(hunt->arena, &hunt->failing, index);
    } else if (!fails && hunt->slot[index] != NONE) {
        int moved = hunt->failing.at[hunt->slot[index]] = hunt->failing.at[--hunt->failing.count];
        hunt->slot[moved] = hunt->slot[index];
        hunt->slot[index] = NONE;
    }
}

static void mark_stale(Hunt *hunt, int index) {
    hunt->is_stale[index / 64] |= (uint64_t)1 << index % 64;
}

static void refresh_state(Hunt *hunt, int index) {
    const State *state = &hunt->states[index];
    Bits arriving =
        state->starts ? model_course(hunt->model, state)->skipped : hunt->model->everything;
    for (int i = 0; arriving && i < state->before.count; i++)
        arriving &= hunt->leaving[state->before.at[i]];
    Bits leaving = model_run(hunt->model, hunt->held[state->node], arriving);
    hunt->work += (4.0 + state->before.count) / STATES_PER_WORK;
    if (leaving == hunt->leaving[index])
        return;
    PUSH(hunt->arena, &hunt->changes, (Change){index, hunt->leaving[index]});
    set_leaving(hunt, index, leaving);
    EACH (next, state->after)
        mark_stale(hunt, *next);
}

// States come after those before them, so one pass in order settles all.
static void refresh(Hunt *hunt) {
    hunt->changes.count = 0;
    for (int word = 0; word <= hunt->model->automaton->state_count / 64; word++)
        while (hunt->is_stale[word]) {
            int index = word * 64 + __builtin_ctzll(hunt->is_stale[word]);
            hunt->is_stale[word] &= hunt->is_stale[word] - 1;
            refresh_state(hunt, index);
        }
}

// One of the pieces, or none if there are none.
static Bits random_piece(Hunt *hunt, Bits pieces) {
    for (int skipped = random_below(&hunt->random, bits_count(pieces)); skipped; skipped--)
        pieces &= pieces - 1;
    return pieces & -pieces;
}

// Adds the wishes that fit, in random order.
static Bits add_pieces(Hunt *hunt, int node, Bits held, Bits wishes) {
    for (wishes &= hunt->model->allowed[node] & ~held; wishes;) {
        Bits piece = random_piece(hunt, wishes);
        wishes &= ~piece;
        held |= model_can_hold(hunt->model, node, held | piece) ? piece : 0;
    }
    return held;
}

static double holding_cost(const Model *model, int node, Bits held) {
    double cost = 0;
    EACH_BIT (piece, held)
        cost += model_copy_cost(model, node, piece);
    return cost;
}

Hunt *hunt_create(Arena *arena, const Model *model, const Bits *plan) {
    int count = model->automaton->state_count;
    Hunt *hunt = NEW(arena, Hunt);
    *hunt = (Hunt){.arena = arena,
                   .model = model,
                   .best_cost = INFINITY,
                   .states = model->automaton->states,
                   .held = NEW_ARRAY(arena, Bits, model->node_count),
                   .leaving = NEW_ARRAY(arena, Bits, count),
                   .slot = ints_filled(arena, count, NONE),
                   .is_stale = NEW_ARRAY(arena, uint64_t, count / 64 + 1)};
    double mean_cost = 0;
    EACH (piece, model->pieces)
        mean_cost += piece->cost / (double)model->pieces.count;
    hunt->penalty = hunt->first_penalty = mean_cost > 0 ? mean_cost : 1;
    for (int node = 0; node < model->node_count; node++) {
        hunt->held[node] =
            plan ? plan[node] : add_pieces(hunt, node, model->required[node], model->everything);
        hunt->cost += holding_cost(model, node, hunt->held[node]);
    }
    for (int index = 0; index < count; index++) {
        set_leaving(hunt, index, 0);
        mark_stale(hunt, index);
    }
    refresh(hunt);
    return hunt;
}

// A random state on a random path that leaves the state without the piece.
static int random_step_back(Hunt *hunt, int index, Bits piece) {
    int chosen = index;
    for (int length = 2; !hunt->states[index].starts; length++) {
        int lacking = 0, next = NONE;
        EACH (previous, hunt->states[index].before)
            if (!(hunt->leaving[*previous] & piece) && !random_below(&hunt->random, ++lacking))
                next = *previous;
        if (next == NONE)
            break;
        index = next;
        chosen = random_below(&hunt->random, length) ? chosen : index;
    }
    return chosen;
}

// Takes the change or undoes it, by the Metropolis rule.
static void try_holding(Hunt *hunt, int node, Bits held) {
    const Model *model = hunt->model;
    Bits old = hunt->held[node];
    hunt->work += 10.0 * (double)model->pieces.count;
    if (held == old)
        return;
    int failures = (int)hunt->failing.count;
    hunt->held[node] = held;
    EACH (state, model->automaton->states_of[node])
        mark_stale(hunt, *state);
    refresh(hunt);
    int more_failures = (int)hunt->failing.count - failures;
    double dearer = holding_cost(model, node, held) - holding_cost(model, node, old);
    double chance = exp(-more_failures - (isinf(hunt->best_cost) ? 0 : dearer / hunt->penalty));
    if (random_below(&hunt->random, 1 << 30) < chance * (1 << 30)) {
        hunt->cost += dearer;
        return;
    }
    hunt->held[node] = old;
    EACH (change, hunt->changes)
        set_leaving(hunt, change->state, change->leaving);
}

// Gives a switch on a failing path a piece that the path lacks there.
static void try_repair(Hunt *hunt) {
    const Model *model = hunt->model;
    int end = hunt->failing.at[random_below(&hunt->random, (int)hunt->failing.count)];
    int index =
        random_step_back(hunt, end, random_piece(hunt, model->everything & ~hunt->leaving[end]));
    int node = hunt->states[index].node;
    Bits old = hunt->held[node], lacking = model->everything & ~hunt->leaving[index] & ~old;
    Bits held = add_pieces(hunt, node, model->required[node], random_piece(hunt, lacking));
    held = add_pieces(hunt, node, held, old);
    bool fills = isinf(hunt->best_cost) || !random_below(&hunt->random, 4);
    try_holding(hunt, node, add_pieces(hunt, node, held, fills ? model->everything : 0));
}

// Takes from a switch one piece, or now and then all that it need not hold.
static void try_saving(Hunt *hunt) {
    const Model *model = hunt->model;
    int node = random_below(&hunt->random, model->node_count);
    for (int tries = 0; tries < model->node_count && hunt->held[node] == model->required[node];
         tries++)
        node = random_below(&hunt->random, model->node_count);
    Bits spare = hunt->held[node] & ~model->required[node];
    if (random_below(&hunt->random, 4))
        spare = random_piece(hunt, spare);
    try_holding(hunt, node, hunt->held[node] & ~spare);
}

static bool is_cheapest_yet(const Hunt *hunt) {
    return hunt->cost < hunt->best_cost - 1e-6 * hunt->first_penalty;
}

// Keeps the cost just below the best: there failures are worth mending, and above it they are not.
static void adjust_penalty(Hunt *hunt) {
    double penalty = hunt->penalty * (is_cheapest_yet(hunt) ? 1 + PENALTY_STEP : 1 - PENALTY_STEP);
    hunt->penalty =
        MAX(MIN(penalty, hunt->first_penalty * PENALTY_RANGE), hunt->first_penalty / PENALTY_RANGE);
}

const Bits *hunt_continue(Hunt *hunt, double lp_work, Watch *watch) {
    for (int moves = 0; hunt->work < lp_work; moves++) {
        if (moves % MOVES_BETWEEN_POLLS == 0 && watch_expired(watch))
            break;
        if (!hunt->failing.count && is_cheapest_yet(hunt)) {
            hunt->best_cost = hunt->cost;
            hunt->work += (double)hunt->model->automaton->arc_count; // for the caller to price it
            return hunt->held;
        }
        bool has_plan = isfinite(hunt->best_cost);
        if (!hunt->failing.count || (has_plan && random_below(&hunt->random, 2)))
            try_saving(hunt);
        else
            try_repair(hunt);
        if (has_plan)
            adjust_penalty(hunt);
    }
    return NULL;
}
