#include "planner/floors.h"

enum { HALVINGS = 60 };

typedef struct {
    double most[SIDE_COUNT];  // that it can run, by cost
    double paths[SIDE_COUNT]; // that meet it there, up to where they are first due
    double least;             // that it holds
} Room;

static Room *measure_rooms(Arena *arena, const Model *model, Packer *packer) {
    Room *rooms = NEW_ARRAY(arena, Room, model->node_count);
    for (int node = 0; node < model->node_count; node++) {
        Bits sides = model->allowed[node] ? model_sides(model, node) : 0;
        // A path may finish before it is due.
        EACH_BIT (side, sides | (bits_has(sides, SIDE_MIDDLE) ? bit(SIDE_TAIL) : 0))
            rooms[node].most[side] = packer_fullest(packer, node, side, 0).most;
        rooms[node].least = model_cost(model, model->required[node]);
    }
    return rooms;
}

// Prefixes that cannot have finished yet, whatever the switches hold.
typedef struct {
    double prefixes, most_run;
} Laggards;

double floor_of_hops(Arena *arena, const Model *model, Packer *packer) {
    const Automaton *automaton = model->automaton;
    const Room *rooms = measure_rooms(arena, model, packer);
    double nearly_whole = model_cost(model, model->everything) * (1 - 1e-9), further_hops = 0;
    Laggards *laggards = NEW_ARRAY(arena, Laggards, automaton->state_count);
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &automaton->states[index];
        const double *most = rooms[state->node].most;
        Laggards *here = &laggards[index];
        if (state->is_due)
            continue;
        if (state->starts && most[SIDE_HEAD] < nearly_whole)
            *here = (Laggards){1, most[SIDE_HEAD]};
        EACH (previous, state->before) {
            Laggards arriving = laggards[*previous];
            if (arriving.prefixes > 0 && arriving.most_run + most[SIDE_TAIL] < nearly_whole)
                *here = (Laggards){here->prefixes + arriving.prefixes,
                                   MAX(here->most_run, arriving.most_run + most[SIDE_MIDDLE])};
        }
        further_hops += here->prefixes * state->onward;
    }
    return model->problem->weights.hops * (1 + further_hops / automaton->volume);
}

// Returns their number in all.
static double count_paths(Arena *arena, const Automaton *automaton, Room *rooms) {
    const State *states = automaton->states;
    double *onward = NEW_ARRAY(arena, double, automaton->state_count);
    double *leaving = NEW_ARRAY(arena, double, automaton->state_count), total = 0;
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        EACH (next, states[index].after)
            onward[index] += onward[*next];
        onward[index] = states[index].is_due ? 1 : onward[index];
    }
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &states[index];
        double arriving = 0, *paths = rooms[state->node].paths;
        EACH (previous, state->before)
            arriving += leaving[*previous];
        leaving[index] = state->is_due ? 0 : arriving + state->starts;
        paths[state->is_due ? SIDE_TAIL : SIDE_MIDDLE] += arriving * onward[index];
        paths[SIDE_HEAD] += state->starts * onward[index];
        total += state->starts * onward[index];
    }
    return total;
}

// What a switch does best to hold at some price.
typedef struct {
    double held, sold; // the second adds up what it runs for each path
    Side side;         // that it fills, or SIDE_COUNT
} Bid;

static Bid bid_for(const Room *room, double held, Side side) {
    Bid bid = {held, 0, side};
    for (int each = 0; each < SIDE_COUNT; each++)
        bid.sold += room->paths[each] * MIN(held, room->most[each]);
    return bid;
}

static Bid best_bid(const Room *room, double price) {
    Bid best = bid_for(room, room->least, SIDE_COUNT);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (room->most[side] <= room->least || room->paths[side] == 0)
            continue;
        Bid bid = bid_for(room, room->most[side], side);
        best = price * (bid.sold - best.sold) > bid.held - best.held ? bid : best;
    }
    return best;
}

static Bid all_bids(const Room *rooms, int count, double price) {
    Bid sum = {0};
    for (const Room *room = rooms; room < rooms + count; room++) {
        Bid bid = best_bid(room, price);
        sum.held += bid.held;
        sum.sold += bid.sold;
    }
    return sum;
}

// Any price gives a bound. The best is the one at which the switches run just what the paths need.
double floor_of_copies(Arena *arena, const Model *model, Packer *packer, Bits *busy) {
    Room *rooms = measure_rooms(arena, model, packer);
    double paths = count_paths(arena, model->automaton, rooms);
    double needed = paths * model_cost(model, model->everything), low = 1 / paths / 2, high = 1;
    for (int i = 0; i < HALVINGS && high > low * (1 + 1e-11); i++) {
        double price = sqrt(low * high);
        *(all_bids(rooms, model->node_count, price).sold < needed * (1 - 1e-12) ? &low : &high) =
            price;
    }
    for (int node = 0; node < model->node_count; node++) {
        Side side = best_bid(&rooms[node], low).side;
        if (side < SIDE_MIDDLE)
            busy[node] = model_segments(model, packer_fullest(packer, node, side, 0).pieces);
    }
    Bid sum = all_bids(rooms, model->node_count, low);
    return sum.held + low * (needed - sum.sold);
}
