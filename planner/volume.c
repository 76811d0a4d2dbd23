#include "planner/volume.h"

#include "planner/floors.h"

enum { NONE = -1, MOST_ROUNDS = 40, MOST_WORK = 10000000 };
// Probes may do this many times the work of the first solution, and end with the first that fails.
enum { PROBING_WORK = 10 };
static const double MARGIN = 1e-6;

// One switch's columns, each a share of the whole volume; 0 until a row needs it.
typedef struct {
    int held;
    int run[SIDE_COUNT]; // where the switch has one side, that is `held`
    bool is_in_round;
} Tank;

// The leanest way from a start to a state, or from it to one that is due.
typedef struct {
    double length;
    int state; // the neighbour, or NONE
} Way;

typedef struct {
    Arena *arena;
    const Model *model;
    Model *narrowed;
    Incumbent *incumbent;
    Watch *watch;
    Packer *packer;
    Lp *lp;
    double whole;        // the cost of one copy of each piece
    double copies;       // a bound on the cost of all copies
    Tank *tanks;         // by node
    Way *before, *after; // by state; the lengths leave the state itself out
    Ints terms;          // the columns of the row being made
} Pourer;

// A switch, and the side on which it runs all that it can.
typedef struct {
    int node;
    Side side;
} Brim;

typedef VEC(Brim) Brims;

static double most_share(Pourer *pourer, int node, Side side) {
    return packer_fullest(pourer->packer, node, side, 0).most / pourer->whole;
}

static int held_column(Pourer *pourer, int node) {
    int *column = &pourer->tanks[node].held;
    if (!*column)
        *column = lp_add_column(pourer->lp, COLUMN_FRACTION, pourer->whole);
    return *column;
}

static double least_share(const Pourer *pourer, int node) {
    return model_cost(pourer->model, pourer->model->required[node]) / pourer->whole;
}

static void limit_run(Pourer *pourer, int node, Side side, double most) {
    const Tank *tank = &pourer->tanks[node];
    double least = tank->run[side] == tank->held ? least_share(pourer, node) : 0;
    lp_set_bounds(pourer->lp, tank->run[side], MIN(least, most), most);
}

// It may add a row, so no draft may be under way.
static int run_column(Pourer *pourer, int node, Side side) {
    int *column = &pourer->tanks[node].run[side];
    if (*column)
        return *column;
    int held = *column = held_column(pourer, node);
    if (model_sides(pourer->model, node) != bit(side)) {
        *column = lp_add_column(pourer->lp, COLUMN_FRACTION, 0);
        lp_draft_term(pourer->lp, held, 1);
        lp_draft_term(pourer->lp, *column, -1);
        lp_add_row(pourer->lp, 0, false);
    }
    limit_run(pourer, node, side, most_share(pourer, node, side));
    return *column;
}

static Side side_of(const State *state, bool is_first) {
    return is_first ? SIDE_HEAD : state->is_due ? SIDE_TAIL : SIDE_MIDDLE;
}

static double poured(const Pourer *pourer, int index, bool is_first) {
    const State *state = &pourer->model->automaton->states[index];
    int column = pourer->tanks[state->node].run[side_of(state, is_first)];
    return MAX(lp_value(pourer->lp, column), 0) + MARGIN / 100; // short rows win ties
}

// The least poured by the time that a path leaves the state, and whether that path starts there.
static double poured_up_to(const Pourer *pourer, int index, bool *is_first) {
    double later = pourer->before[index].length + poured(pourer, index, false);
    *is_first =
        pourer->model->automaton->states[index].starts && poured(pourer, index, true) <= later;
    return *is_first ? poured(pourer, index, true) : later;
}

static void find_ways(Pourer *pourer) {
    const Automaton *automaton = pourer->model->automaton;
    const State *states = automaton->states;
    for (int index = 0; index < automaton->state_count; index++)
        pourer->before[index] = pourer->after[index] = (Way){INFINITY, NONE};
    for (int index = 0; index < automaton->state_count; index++) {
        bool is_first;
        double length = states[index].is_due ? INFINITY : poured_up_to(pourer, index, &is_first);
        EACH (next, states[index].after)
            if (length < pourer->before[*next].length)
                pourer->before[*next] = (Way){length, index};
    }
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        if (states[index].is_due)
            pourer->after[index] = (Way){0, NONE};
        double length = pourer->after[index].length + poured(pourer, index, false);
        EACH (previous, states[index].before)
            if (length < pourer->after[*previous].length)
                pourer->after[*previous] = (Way){length, index};
    }
}

static void take_term(Pourer *pourer, int index, bool is_first) {
    const State *state = &pourer->model->automaton->states[index];
    pourer->tanks[state->node].is_in_round = true;
    int column = run_column(pourer, state->node, side_of(state, is_first));
    PUSH(pourer->arena, &pourer->terms, column);
}

static void add_row_through(Pourer *pourer, int through) {
    pourer->terms.count = 0;
    bool is_first = false;
    for (int index = through; !is_first; index = pourer->before[index].state) {
        poured_up_to(pourer, index, &is_first);
        take_term(pourer, index, is_first);
    }
    for (int index = through; (index = pourer->after[index].state) != NONE;)
        take_term(pourer, index, false);
    EACH (column, pourer->terms)
        lp_draft_term(pourer->lp, *column, 1);
    lp_add_row(pourer->lp, 1, true);
}

// A row through each switch, for the first path there that passes too little.
static int add_rows(Pourer *pourer) {
    const Automaton *automaton = pourer->model->automaton;
    find_ways(pourer);
    for (int node = 0; node < automaton->node_count; node++)
        pourer->tanks[node].is_in_round = false;
    int added = 0;
    for (int index = 0; index < automaton->state_count; index++) {
        bool is_first;
        if (pourer->tanks[automaton->states[index].node].is_in_round ||
            poured_up_to(pourer, index, &is_first) + pourer->after[index].length >= 1 - MARGIN)
            continue;
        add_row_through(pourer, index);
        added++;
    }
    return added;
}

static LpResult pour(Pourer *pourer, double limit) {
    for (int round = 1;; round++) {
        LpResult result = lp_solve(pourer->lp, limit, pourer->watch);
        if (result != LP_SOLVED || round == MOST_ROUNDS || lp_work(pourer->lp) > MOST_WORK ||
            !add_rows(pourer))
            return result;
    }
}

// The switches that the solution fills to the brim, with less than the whole program.
static Brims list_brims(Pourer *pourer) {
    Brims brims = {0};
    for (int node = 0; node < pourer->model->node_count; node++)
        for (Side side = SIDE_HEAD; side <= SIDE_TAIL; side++) {
            double share = lp_value(pourer->lp, pourer->tanks[node].run[side]);
            if (share > MARGIN && share < 1 - MARGIN &&
                share > most_share(pourer, node, side) - MARGIN)
                PUSH(pourer->arena, &brims, (Brim){node, side});
        }
    return brims;
}

static void offer_brims(Pourer *pourer, const Brims *brims) {
    const Model *model = pourer->model;
    Bits *start = NEW_ARRAY(pourer->arena, Bits, model->node_count);
    EACH (brim, *brims)
        start[brim->node] =
            model_segments(model, packer_fullest(pourer->packer, brim->node, brim->side, 0).pieces);
    if (brims->count)
        incumbent_build_on(pourer->incumbent, start);
}

// By reduced costs. A copy that never runs does not count, but the best plan needs none.
static void rule_out_copies(Pourer *pourer, double limit) {
    const Model *model = pourer->model;
    for (int node = 0; node < model->node_count; node++) {
        int column = pourer->tanks[node].held;
        double price = column ? lp_reduced_cost(pourer->lp, column) / pourer->whole : 1;
        EACH_BIT (piece, model->allowed[node] & ~pourer->incumbent->held[node])
            if (pourer->copies + price * model->pieces.at[piece].cost > limit)
                pourer->narrowed->allowed[node] &= ~bit(piece);
    }
}

// Requires the pieces that are in each of the switch's fullest packings, if any other is too dear.
static bool probe(Pourer *pourer, Brim brim, double limit) {
    Packing fullest = packer_fullest(pourer->packer, brim.node, brim.side, 0);
    Bits essential = 0;
    double runner_up = 0;
    EACH_BIT (piece, fullest.pieces & pourer->incumbent->held[brim.node]) {
        double most = packer_fullest(pourer->packer, brim.node, brim.side, bit(piece)).most;
        if (most < fullest.most * (1 - MARGIN)) {
            essential |= bit(piece);
            runner_up = MAX(runner_up, most);
        }
    }
    if (!essential)
        return false;
    limit_run(pourer, brim.node, brim.side, runner_up / pourer->whole);
    LpResult result = pour(pourer, limit);
    limit_run(pourer, brim.node, brim.side, fullest.most / pourer->whole);
    bool is_too_dear = result == LP_OVER_LIMIT || result == LP_INFEASIBLE;
    pourer->narrowed->required[brim.node] |= is_too_dear ? essential : 0;
    return is_too_dear;
}

static void narrow(Lp *lp, void *context) {
    Pourer *pourer = context;
    const Model *model = pourer->model;
    pourer->lp = lp;
    lp_expect_cost(lp, pourer->whole);
    for (int node = 0; node < model->node_count; node++)
        if (model->required[node])
            lp_set_bounds(lp, held_column(pourer, node), least_share(pourer, node), 1);
    if (pour(pourer, INFINITY) != LP_SOLVED)
        return;
    pourer->copies = lp_objective(lp);
    Brims brims = list_brims(pourer);
    offer_brims(pourer, &brims);
    double limit = pourer->incumbent->cost * (1 + MARGIN) -
                   floor_of_hops(pourer->arena, model, pourer->packer);
    rule_out_copies(pourer, limit);
    double most_work = PROBING_WORK * lp_work(lp);
    EACH (brim, brims)
        if (isinf(limit) || lp_work(lp) > most_work || !probe(pourer, *brim, limit))
            break;
}

Narrowing volume_narrow(Arena *arena, Incumbent *incumbent, Packer *packer, Watch *watch) {
    const Model *model = incumbent->model;
    Narrowing narrowing = {0, model};
    // A previous plan and the header's limit can call for copies that never run.
    if (model->previous || model->limits_header)
        return narrowing;
    Model *narrowed = arena_copy(arena, model, sizeof *model);
    narrowed->allowed = arena_copy(arena, model->allowed, model->node_count * sizeof(Bits));
    narrowed->required = arena_copy(arena, model->required, model->node_count * sizeof(Bits));
    Arena *scratch = arena_child(arena);
    Pourer pourer = {.arena = scratch,
                     .model = model,
                     .narrowed = narrowed,
                     .incumbent = incumbent,
                     .watch = watch,
                     .packer = packer,
                     .whole = model_cost(model, model->everything),
                     .tanks = NEW_ARRAY(scratch, Tank, model->node_count),
                     .before = NEW_ARRAY(scratch, Way, model->automaton->state_count),
                     .after = NEW_ARRAY(scratch, Way, model->automaton->state_count)};
    if (lp_with(scratch, 0, narrow, &pourer)) {
        double hops = floor_of_hops(scratch, narrowed, packer_create(scratch, narrowed));
        narrowing = (Narrowing){pourer.copies + hops, narrowed};
    }
    arena_destroy(scratch);
    return narrowing;
}
