#include "planner/hunt.h"

enum { NONE = -1, MOVES_BETWEEN_POLLS = 64, SWITCHES_SAMPLED = 40, TABU_MOVES = 2 };

// A path's visit to a switch.
typedef struct {
    Bits needed; // the path finishes exactly if the switch holds these, as the others stand
    int node, trail;
} Stop;

// A path, up to where it is first due.
typedef struct {
    Bits skipped;
    int first_stop, end_stop;
    double weight;
    int slot; // in `failing`, or NONE
} Trail;

struct Hunt {
    Arena *arena;
    const Model *model;
    Random random;
    double work, reward;
    double cost, best_cost; // of the copies; the second is INFINITY before there is a plan
    Bits *held;             // by node
    VEC(Trail) trails;
    VEC(Stop) stops;
    Map seen_trails;
    Ints *stops_at;  // by node
    Ints failing;    // trails, in any order
    Ints holders;    // every node that holds more than it must, and some that no longer do
    bool *is_listed; // by node: in `holders`
    // By copy, which is node * piece count + piece.
    double *losses;   // the weight of the finishing trails that need it
    long *changed_in; // the last move that added or dropped it
    long move;
    // Scratch, for finding trails and for following one.
    Bits *leaving; // by state
    Ints ends, nodes;
};

static int copy_of(const Hunt *hunt, int node, int piece) {
    return node * (int)hunt->model->pieces.count + piece;
}

static void count_losses(Hunt *hunt, const Stop *stop, double weight) {
    EACH_BIT (piece, stop->needed)
        hunt->losses[copy_of(hunt, stop->node, piece)] += weight;
}

static void set_failing(Hunt *hunt, Trail *trail, bool fails) {
    if (fails && trail->slot == NONE) {
        trail->slot = (int)hunt->failing.count;
        PUSH(hunt->arena, &hunt->failing, (int)(trail - hunt->trails.at));
    } else if (!fails && trail->slot != NONE) {
        int moved = hunt->failing.at[trail->slot] = hunt->failing.at[--hunt->failing.count];
        hunt->trails.at[moved].slot = trail->slot;
        trail->slot = NONE;
    }
}

static void follow(Hunt *hunt, Trail *trail) {
    const Model *model = hunt->model;
    Stop *stops = &hunt->stops.at[trail->first_stop];
    int length = trail->end_stop - trail->first_stop;
    Bits finished = trail->skipped, *arriving = hunt->leaving;
    for (int i = 0; i < length; i++) {
        arriving[i] = finished;
        finished = model_run(model, hunt->held[stops[i].node], finished);
    }
    bool failed = trail->slot != NONE, fails = finished != model->everything;
    Bits wanted = model->everything & ~trail->skipped;
    for (int i = length - 1; i >= 0; i--) {
        Bits needed = wanted & ~arriving[i];
        if (needed != stops[i].needed || fails != failed) {
            if (!failed)
                count_losses(hunt, &stops[i], -trail->weight);
            stops[i].needed = needed;
            if (!fails)
                count_losses(hunt, &stops[i], trail->weight);
        }
        wanted = model_wanted_before(model, hunt->held[stops[i].node], wanted) & ~trail->skipped;
    }
    set_failing(hunt, trail, fails);
    hunt->work += 1.5 * length;
}

static double holding_cost(const Model *model, int node, Bits held) {
    double cost = 0;
    EACH_BIT (piece, held)
        cost += model_copy_cost(model, node, piece);
    return cost;
}

static void set_held(Hunt *hunt, int node, Bits held) {
    const Model *model = hunt->model;
    Bits old = hunt->held[node];
    hunt->cost += holding_cost(model, node, held & ~old) - holding_cost(model, node, old & ~held);
    hunt->held[node] = held;
    EACH_BIT (piece, held ^ old)
        hunt->changed_in[copy_of(hunt, node, piece)] = hunt->move;
    if (!hunt->is_listed[node])
        PUSH(hunt->arena, &hunt->holders, node);
    hunt->is_listed[node] = true;
    EACH (index, hunt->stops_at[node])
        follow(hunt, &hunt->trails.at[hunt->stops.at[*index].trail]);
}

Hunt *hunt_create(Arena *arena, const Model *model, const Bits *plan) {
    size_t copies = model->node_count * model->pieces.count;
    Hunt *hunt = NEW(arena, Hunt);
    *hunt = (Hunt){.arena = arena,
                   .model = model,
                   .best_cost = INFINITY,
                   .held = NEW_ARRAY(arena, Bits, model->node_count),
                   .stops_at = NEW_ARRAY(arena, Ints, model->node_count),
                   .is_listed = NEW_ARRAY(arena, bool, model->node_count),
                   .losses = NEW_ARRAY(arena, double, copies),
                   .changed_in = NEW_ARRAY(arena, long, copies),
                   .leaving = NEW_ARRAY(arena, Bits, model->automaton->state_count)};
    for (int node = 0; node < model->node_count; node++)
        set_held(hunt, node, (plan ? plan : model->required)[node]);
    hunt->move = TABU_MOVES;
    return hunt;
}

// One of the pieces, of which there must be some.
static int random_piece(Hunt *hunt, Bits pieces) {
    int chosen = 0, seen = 0;
    EACH_BIT (piece, pieces)
        chosen = random_below(&hunt->random, ++seen) ? chosen : piece;
    return chosen;
}

// Adds a random path that leaves the state unfinished, unless it is known.
static void add_trail(Hunt *hunt, int index, Ints *nodes) {
    const Model *model = hunt->model;
    const State *states = model->automaton->states;
    Bits skipped = model_course(model, &states[index])->skipped, suspects = model->everything;
    nodes->count = 0;
    PUSH(hunt->arena, nodes, states[index].duty);
    PUSH(hunt->arena, nodes, states[index].node);
    while (!states[index].starts) {
        int piece =
            random_piece(hunt, suspects & ~hunt->leaving[index] & ~hunt->held[LAST(*nodes)]);
        int lacking = 0, next = NONE;
        EACH (previous, states[index].before)
            if (!states[*previous].is_due && !bits_has(hunt->leaving[*previous], piece) &&
                !random_below(&hunt->random, ++lacking))
                next = *previous;
        hunt->work += states[index].before.count / 4.0 + 2;
        index = next;
        suspects = model->pieces.at[piece].flanks[SIDE_HEAD];
        PUSH(hunt->arena, nodes, states[index].node);
    }
    int fresh = (int)hunt->trails.count, first_stop = (int)hunt->stops.count;
    if (map_intern(hunt->arena, &hunt->seen_trails, nodes->at, nodes->count * sizeof(int), fresh) !=
        fresh)
        return;
    for (size_t i = nodes->count - 1; i > 0; i--) {
        PUSH(hunt->arena, &hunt->stops_at[nodes->at[i]], (int)hunt->stops.count);
        PUSH(hunt->arena, &hunt->stops, (Stop){.node = nodes->at[i], .trail = fresh});
    }
    PUSH(hunt->arena, &hunt->trails, (Trail){skipped, first_stop, (int)hunt->stops.count, 1, NONE});
}

// Adds about as many failing paths as there are switches, if any path fails.
static void find_trails(Hunt *hunt) {
    const Model *model = hunt->model;
    const Automaton *automaton = model->automaton;
    Ints *ends = &hunt->ends;
    ends->count = 0;
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &automaton->states[index];
        Bits arriving = state->starts ? model_course(model, state)->skipped : model->everything;
        EACH (previous, state->before)
            arriving &= automaton->states[*previous].is_due ? arriving : hunt->leaving[*previous];
        hunt->leaving[index] = model_run(model, hunt->held[state->node], arriving);
        if (state->is_due && hunt->leaving[index] != model->everything)
            PUSH(hunt->arena, ends, index);
    }
    hunt->work += (double)automaton->state_count / 2 + (double)automaton->arc_count / 8;
    size_t known = hunt->trails.count;
    for (int i = 0; ends->count && i < model->node_count; i++)
        add_trail(hunt, ends->at[random_below(&hunt->random, (int)ends->count)], &hunt->nodes);
    for (; known < hunt->trails.count; known++)
        follow(hunt, &hunt->trails.at[known]);
}

static bool is_tabu(const Hunt *hunt, int copy) {
    return hunt->changed_in[copy] > hunt->move - TABU_MOVES;
}

// The pieces, which must fit, and of its old ones those that fit too, most missed first.
static Bits make_room(const Hunt *hunt, int node, Bits pieces) {
    const Model *model = hunt->model;
    const double *losses = &hunt->losses[copy_of(hunt, node, 0)];
    if (model_can_hold(model, node, pieces | hunt->held[node]))
        return pieces | hunt->held[node];
    pieces |= model->required[node];
    Bits old = hunt->held[node] & ~pieces;
    for (int dearest; (dearest = bits_next(old, 0)) >= 0;) {
        EACH_BIT (piece, old)
            dearest = losses[piece] > losses[dearest] ? piece : dearest;
        old &= ~bit(dearest);
        pieces |= model_can_hold(model, node, pieces | bit(dearest)) ? bit(dearest) : 0;
    }
    return pieces;
}

typedef struct {
    int node;
    Bits held;
    double score;
    long age;
} Move;

static void keep_better(Move *best, Move move) {
    if (best->node == NONE || move.score > best->score ||
        (move.score == best->score && move.age > best->age))
        *best = move;
}

// The weight that it would mend, less what it would break, for each unit that it would cost.
static void weigh_mending(Hunt *hunt, const Stop *stop, Move *best) {
    const Model *model = hunt->model;
    int node = stop->node;
    if (!model_can_hold(model, node, stop->needed))
        return;
    Bits old = hunt->held[node];
    Move move = {node, make_room(hunt, node, stop->needed), 0, hunt->move};
    EACH_BIT (piece, move.held ^ old) {
        int copy = copy_of(hunt, node, piece);
        if (is_tabu(hunt, copy))
            return;
        move.score -= bits_has(old, piece) ? hunt->losses[copy] : 0;
        move.age = MIN(move.age, hunt->move - hunt->changed_in[copy]);
    }
    EACH (index, hunt->stops_at[node]) {
        const Stop *other = &hunt->stops.at[*index];
        if (!bits_include(old, other->needed) && bits_include(move.held, other->needed))
            move.score += hunt->trails.at[other->trail].weight;
    }
    hunt->work += 2.0 * (double)model->pieces.count + (double)hunt->stops_at[node].count / 8;
    double price = holding_cost(model, node, move.held & ~old);
    if (move.score > 0 && price > 0 && isfinite(hunt->best_cost))
        move.score /= price;
    keep_better(best, move);
}

// Where no one switch can mend the trail, a random one gets a piece that it lacks.
static Move random_step(Hunt *hunt, const Trail *trail) {
    int length = trail->end_stop - trail->first_stop;
    const Stop *stop = &hunt->stops.at[trail->first_stop + random_below(&hunt->random, length)];
    Bits lacking = stop->needed & ~hunt->held[stop->node];
    Bits piece = bit(random_piece(hunt, lacking));
    if (!model_can_hold(hunt->model, stop->node, piece))
        return (Move){.node = NONE};
    return (Move){.node = stop->node, .held = make_room(hunt, stop->node, piece)};
}

static void mend_a_trail(Hunt *hunt) {
    const Trail *trail =
        &hunt->trails.at[hunt->failing.at[random_below(&hunt->random, (int)hunt->failing.count)]];
    for (int tries = trail->end_stop - trail->first_stop; tries && trail->slot != NONE; tries--) {
        Move best = {.node = NONE};
        for (int i = trail->first_stop; i < trail->end_stop; i++)
            weigh_mending(hunt, &hunt->stops.at[i], &best);
        best = best.node == NONE ? random_step(hunt, trail) : best;
        if (best.node != NONE)
            set_held(hunt, best.node, best.held);
    }
}

// Of some switches' copies, drops the one that is missed least for its cost.
static bool drop_a_copy(Hunt *hunt) {
    const Model *model = hunt->model;
    Ints *holders = &hunt->holders;
    Move best = {.node = NONE};
    for (int sampled = 0; sampled < SWITCHES_SAMPLED && holders->count; sampled++) {
        int *slot = &holders->at[random_below(&hunt->random, (int)holders->count)], node = *slot;
        Bits spare = hunt->held[node] & ~model->required[node];
        if (!spare) {
            hunt->is_listed[node] = false;
            *slot = holders->at[--holders->count];
        }
        EACH_BIT (piece, spare) {
            int copy = copy_of(hunt, node, piece);
            double cost = model_copy_cost(model, node, piece);
            if (cost > 0 && (!is_tabu(hunt, copy) || !hunt->failing.count))
                keep_better(&best,
                            (Move){node, hunt->held[node] & ~bit(piece), -hunt->losses[copy] / cost,
                                   hunt->move - hunt->changed_in[copy]});
        }
        hunt->work += 0.5 + bits_count(spare) / 2.0;
    }
    if (best.node != NONE)
        set_held(hunt, best.node, best.held);
    return best.node != NONE;
}

static bool is_cheapest_yet(const Hunt *hunt) {
    return hunt->cost < hunt->best_cost * (1 - 1e-7);
}

const Bits *hunt_continue(Hunt *hunt, double lp_work, Watch *watch) {
    while (hunt->work < lp_work + hunt->reward && hunt->best_cost > 0) {
        if (hunt->move++ % MOVES_BETWEEN_POLLS == 0 && watch_expired(watch))
            break;
        hunt->work += 10 + (double)hunt->failing.count / 16;
        while (!is_cheapest_yet(hunt) && drop_a_copy(hunt))
            continue;
        if (!hunt->failing.count && is_cheapest_yet(hunt)) {
            find_trails(hunt);
            if (!hunt->failing.count) {
                hunt->best_cost = hunt->cost;
                hunt->work +=
                    (double)hunt->model->automaton->arc_count; // for the caller to price it
                return hunt->held;
            }
        }
        EACH (index, hunt->failing)
            hunt->trails.at[*index].weight++;
        if (hunt->failing.count)
            mend_a_trail(hunt);
    }
    return NULL;
}

void hunt_reward(Hunt *hunt) {
    hunt->reward = hunt->work;
}
